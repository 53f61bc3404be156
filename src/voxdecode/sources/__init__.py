"""Data that the user does not supply: public archives and simulations."""
