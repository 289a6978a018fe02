"""What a file's name says of it, where nothing was observed."""

from __future__ import annotations

import re
from collections.abc import Sequence

#: What editors and Python leave beside a file.
is_litter = re.compile(
    r"(^|/)(\.DS_Store|\.#[^/]*|#[^/]*#|[^/]*~|\.[^/]*\.sw[a-px]|\.idea|\.vscode|__pycache__)(/|$)"
).search
#: What programs keep writing while a person works.
is_log = re.compile(r"\.(log|tmp|pid)$|(^|/)(nohup\.out$|\.claude(/|$))").search

_TOOL_SETTINGS = (
    r"\.(toml|ini|cfg|xml|gradle|kts|properties|props|targets|rsp|work|config|editorconfig)$"
    r"|(^|/)(\.\w+rc(\.\w+)?|config|global\.json|\.sqlfluff)$"
)
#: Settings that tools also look for above a project, and in the user's folders.
is_inherited_settings = re.compile(_TOOL_SETTINGS).search
#: Settings that can send a tool to other files.
is_tool_settings = re.compile(
    rf"{_TOOL_SETTINGS}|\.(\w\wproj|slnx?|mod|config\.\w+)$|(^|/)(package|\w+config[^/]*)\.json$"
).search
_is_other_settings = re.compile(r"(^|/)\.env|\.(env|conf|ya?ml)$").search


def is_code(path: str, suffixes: Sequence[str]) -> bool:
    """Whether it is settings, or source with one of `suffixes`."""
    return bool(
        path.endswith(tuple(suffixes)) or is_tool_settings(path) or _is_other_settings(path)
    )
