"""The definitions of the tools that need the model of a Python project, and their quirks."""
