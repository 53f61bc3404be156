"""Decode conditions from regions of interest (Zhang et al. 2017)."""
