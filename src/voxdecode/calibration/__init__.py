"""Measure how often each test rejects on simulated data whose truth is known."""
