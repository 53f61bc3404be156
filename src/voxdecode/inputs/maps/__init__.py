"""The samples, labels, maps and features of a multilabel analysis."""
