"""How to read Python source code."""
