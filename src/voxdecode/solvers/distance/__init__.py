"""Compiled loops of the cross-validated distance."""
