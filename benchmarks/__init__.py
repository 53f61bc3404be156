"""Time each stage beside its baseline: ``python -m benchmarks [CASE ...]``."""
