"""The report of an ROI analysis, drawn from its tidy files."""
