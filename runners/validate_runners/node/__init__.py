"""Node packages and workspaces."""
