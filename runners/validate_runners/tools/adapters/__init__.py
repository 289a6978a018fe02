"""The quirks of the tools that belong to no one stack."""
