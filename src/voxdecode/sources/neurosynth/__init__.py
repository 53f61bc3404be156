"""The peaks and topics of the 14,371 papers in Neurosynth (Yarkoni et al., 2011)."""
