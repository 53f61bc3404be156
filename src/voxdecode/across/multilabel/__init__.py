"""Predict the set of processes behind a contrast map (Koyejo & Poldrack 2013)."""
