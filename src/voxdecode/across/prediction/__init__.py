"""Predict one class or one number per sample, beyond what covariates and sites explain."""
