"""The host. Plugins import `validate_core.api`; all else here is private."""
