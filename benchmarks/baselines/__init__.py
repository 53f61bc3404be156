"""The analyses in plain scikit-learn: what the tests expect, and what the benchmarks race."""
