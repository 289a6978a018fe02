"""Production builds and browser checks."""
