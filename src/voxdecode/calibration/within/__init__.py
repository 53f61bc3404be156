"""Calibration of the tests within a person, from drawn designs and time series to verdicts."""
