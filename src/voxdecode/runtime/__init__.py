"""What the workflow needs around its jobs: logs, rerun triggers, locks and progress."""
