"""The report of distances, and of the models fitted to them."""
