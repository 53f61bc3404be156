"""The types that every analysis works on."""
