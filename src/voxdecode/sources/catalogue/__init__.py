"""What each source holds, known without fetching it."""
