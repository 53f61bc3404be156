"""Decode fMRI, and find out whether the result is real."""
