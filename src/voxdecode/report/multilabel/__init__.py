"""The report of a multilabel analysis."""
