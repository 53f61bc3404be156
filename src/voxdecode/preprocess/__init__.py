"""Raw fMRI to MNI space: realign, coregister, normalise, resample."""
