"""SQL linting and migrations."""
