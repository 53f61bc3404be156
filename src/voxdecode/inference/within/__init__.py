"""The tests and tidy tables of an ROI analysis."""
