"""The quirks of the tools that need the model of a Node package."""
