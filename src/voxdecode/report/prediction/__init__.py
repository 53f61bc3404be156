"""The report of a classification or regression."""
