"""The definition of a tool, and the loader of its TOML file."""
