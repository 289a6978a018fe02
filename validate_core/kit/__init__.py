"""The code behind `validate_core.testing`."""
