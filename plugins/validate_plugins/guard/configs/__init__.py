"""Tools' settings on both sides of the change, in one shape whatever their format."""

from validate_plugins.guard.configs.changes import ConfigEdit, config_edits, settings_in
from validate_plugins.guard.configs.files import BASELINE, GITIGNORE, Setting, is_config, owners_of

__all__ = [
    "BASELINE",
    "GITIGNORE",
    "ConfigEdit",
    "Setting",
    "config_edits",
    "is_config",
    "owners_of",
    "settings_in",
]
