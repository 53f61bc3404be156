"""Solvers that choose one class of several, for many labellings at once."""
