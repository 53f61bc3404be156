"""Decode from a sphere around every voxel."""
