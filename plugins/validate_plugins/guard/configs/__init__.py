"""Tools' settings on both sides of the change, in one shape whatever their format."""

from validate_plugins.guard.configs.changes import ConfigEdit, config_edits, settings_in
from validate_plugins.guard.configs.files import Setting, is_config

__all__ = ["ConfigEdit", "Setting", "config_edits", "is_config", "settings_in"]
