"""What `check` says of each analysis's test, from the design alone."""
