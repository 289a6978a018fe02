"""The plan stage: which checks run, and why."""
