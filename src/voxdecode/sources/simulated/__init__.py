"""Maps and runs with a planted truth."""
