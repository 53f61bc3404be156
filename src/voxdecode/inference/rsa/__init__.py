"""Representational similarity: how well models predict the distances between conditions."""
