"""Decode within a person: regions, parcels and spheres."""
