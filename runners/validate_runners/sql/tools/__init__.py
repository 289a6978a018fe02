"""The quirks of the SQL linter."""
