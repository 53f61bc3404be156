"""Solvers that fit each label against the rest, for many labels and strengths at once."""
