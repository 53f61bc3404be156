"""What the workflow needs around its jobs: logs, records, locks and progress."""
