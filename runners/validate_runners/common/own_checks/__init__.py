"""The checks that a project has written down for itself. Start at `reader`."""
