"""Tables, figures and pages, drawn from the tidy files."""
