"""One TOML file for each tool, and beside it a module for any quirks. See docs/api/tools.md."""
