"""The definitions of the tools that need the model of a Node package, and their quirks."""
