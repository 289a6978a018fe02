"""The definition of the SQL linter, and its quirks."""
