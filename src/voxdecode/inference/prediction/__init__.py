"""Tests, findings and tidy tables of classification and regression."""
