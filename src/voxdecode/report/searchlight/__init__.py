"""The report of a searchlight analysis."""
