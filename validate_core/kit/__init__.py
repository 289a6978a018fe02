"""The parts of `validate_core.testing` that are written for pytest."""
