"""From the file that the user writes to checked, complete settings."""
