"""Batched linear classifiers. They see arrays only."""
