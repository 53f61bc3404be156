"""Clusters of a map at every height, for permutation tests that need them a thousand times."""
