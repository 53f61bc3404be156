"""The tests, maps and tidy tables of a searchlight."""
