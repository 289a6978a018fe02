"""How to read Java source code."""
