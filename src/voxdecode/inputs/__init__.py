"""Read users' tables, images and BIDS folders as they really come."""
