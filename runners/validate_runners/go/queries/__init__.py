"""How to read Go source code."""
