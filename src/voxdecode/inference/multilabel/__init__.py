"""The tests and tidy tables of a multilabel analysis."""
