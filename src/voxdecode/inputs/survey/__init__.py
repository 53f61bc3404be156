"""Check and size an analysis's data before any job, from headers and tables."""
