"""What a file's name says about it, for checks whose reads were not observed."""

from __future__ import annotations

import re
from collections.abc import Sequence

from validate_core.host.language_lookup import (
    all_languages,
    any_of,
    any_word,
    cache_folders,
    combined_pattern,
)

_EDITOR_FILES = r"\.DS_Store|\.#[^/]*|#[^/]*#|[^/]*~|\.[^/]*\.sw[a-px]|\.idea|\.vscode"
_LOG = re.compile(r"\.(log|tmp|pid)$|(^|/)(nohup\.out$|\.claude(/|$))")
_INHERITED_SETTINGS = (
    r"\.(toml|ini|cfg|xml|properties|config|editorconfig)$|(^|/)(\.\w+rc(\.\w+)?|config)$"
)
_PROJECT_SETTINGS = r"\.config\.\w+$|(^|/)\w+config[^/]*\.json$"
_OTHER_SETTINGS = re.compile(r"(^|/)\.env|\.(env|conf|ya?ml)$")


def is_junk_file(path: str) -> bool:
    """Return whether an editor or an interpreter left the path beside a source file."""
    return bool(_junk_file().search(path))


def is_log(path: str) -> bool:
    """Return whether the path is one that programs keep writing while a person works."""
    return bool(_LOG.search(path))


def is_inherited_settings(path: str) -> bool:
    """Return whether tools also look for such settings above a project or in the user's folders."""
    return bool(_inherited_settings().search(path))


def is_tool_settings(path: str) -> bool:
    """Return whether the path is of settings that can send a tool to other files."""
    return bool(_tool_settings().search(path))


def is_code(path: str, suffixes: Sequence[str]) -> bool:
    """Return whether the path is of settings, or of source with one of `suffixes`."""
    if path.endswith(tuple(suffixes)):
        return True
    return is_tool_settings(path) or bool(_OTHER_SETTINGS.search(path))


@combined_pattern
def _junk_file() -> str:
    return rf"(^|/)({_EDITOR_FILES}|{any_word(cache_folders())})(/|$)"


@combined_pattern
def _inherited_settings() -> str:
    of_languages = (language.layout.inherited_settings for language in all_languages())
    return any_of([_INHERITED_SETTINGS, *of_languages])


@combined_pattern
def _tool_settings() -> str:
    of_languages = (language.layout.settings for language in all_languages())
    return any_of([_inherited_settings().pattern, _PROJECT_SETTINGS, *of_languages])
