"""Decode between people: folds, nulls and models for one map per row."""
