"""How to read C# source code."""
