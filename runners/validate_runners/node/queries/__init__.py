"""How to read JavaScript and TypeScript source code."""
