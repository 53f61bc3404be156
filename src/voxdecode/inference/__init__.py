"""From scores and their nulls to p values and verdicts."""
