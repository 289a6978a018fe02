"""Python: pytest and coverage.py, type checkers, and pip-audit."""
