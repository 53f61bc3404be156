"""Verified downloads, with a cache and mirrors."""
