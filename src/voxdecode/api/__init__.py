"""The public API: thin wrappers, for arrays in memory, over the code that the workflow runs."""
