"""Reads tools' definitions from TOML files, and refuses a bad one at its line."""

from __future__ import annotations

import os
import re
import shlex
import tomllib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from validate_core.errors import InputError
from validate_core.lazy import lazy_imports
from validate_core.tools.definition import GuardHints, SuppressionMarker, Tool, ToolThreshold

with lazy_imports():
    from validate_core.inputs import text

# Many tools would take a plain `NAME.toml` for their own settings.
_SUFFIX = ".tool.toml"
_CHOICES = {
    "class": ("lint", "scan", "audit", "build", "tests", "coverage"),
    "settings_format": ("ini", "toml", "yaml", "json", "xml"),
    "detect": ("settings", "files", "never"),
    "formatter": ("diff", "list"),
    "scope": ("line", "next", "block", "file"),
    "kind": ("floor", "ceiling", "switch", "escape"),
}
_MEASURES_BY_CLASS = {
    "lint": ("findings_total", "lint_errors", "lint_warnings"),
    "scan": ("findings_total", "security_findings"),
    "audit": ("findings_total", "vulnerabilities"),
}
#: Each key with its default, which gives its type.
_TOOL_KEYS = {
    "class" if key == "check_class" else key: default
    for key, default in Tool._field_defaults.items()
    if key != "path"
}
_PLACEHOLDERS = ("{files}", "{options}", "{report}", "{out}")
_QUOTING = re.compile(r"""['"\\]""")
_TYPE_NAMES = {str: "a string", int: "a whole number", bool: "true or false", dict: "a table"}


def load_tools(folder: Path | str) -> list[Tool]:
    """Return the tool of each `NAME.tool.toml` in `folder`. Raise InputError for a bad one."""
    names = sorted(name for name in os.listdir(folder) if name.endswith(_SUFFIX))
    if not names:
        raise InputError(f"holds no tool definition: each is a file `NAME{_SUFFIX}`", str(folder))
    return [_load(Path(folder, name)) for name in names]


def _load(path: Path) -> Tool:
    tool = Tool(path.name.removesuffix(_SUFFIX), path)
    try:
        table = tomllib.loads(path.read_bytes().decode("utf-8-sig"))
    except ValueError as error:
        line = re.search(r"at line (\d+)", str(error))
        cause = f"is not valid TOML: {error}"
        raise InputError(cause, str(path), int(line[1]) if line else None) from None
    fields = _fields(tool, table, _TOOL_KEYS)
    if "class" in fields:
        fields["check_class"] = fields.pop("class")
    tool = tool._replace(**fields)
    if tool.command or tool.adapter:
        default_measures = _MEASURES_BY_CLASS.get(tool.check_class, ())
        if tool.formatter:
            default_measures = ("findings_total", "format_errors")
        tool = tool._replace(provides=tool.provides or default_measures)
    _require_consistent(tool)
    return tool


def _fields(tool: Tool, table: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Any]:
    _require_known(tool, table, defaults)
    return {key: _value(tool, key, value, defaults[key]) for key, value in table.items()}


def _value(tool: Tool, key: str, value: Any, default: Any) -> Any:
    """Return `value` in the type of its field."""
    if key in _CHOICES and value not in _CHOICES[key]:
        hint = text.did_you_mean(str(value), _CHOICES[key])
        raise _error(tool, key, f"`{key}` can't be `{value}`; {hint}", str(value))
    if key == "suppressions":
        return tuple(_marker(tool, each) for each in _list(tool, key, value, dict))
    if key == "thresholds":
        return tuple(_threshold(tool, each) for each in _list(tool, key, value, dict))
    if key in ("command", "print_command") and isinstance(value, str):
        try:
            # Every run loads every definition, and shlex is slow.
            return tuple(shlex.split(value) if _QUOTING.search(value) else value.split())
        except ValueError as error:
            raise _error(tool, key, f"`{key}` can't be split into words: {error}") from None
    if key in ("value_options", "dropped_options") and isinstance(value, str):
        return tuple(value.split())
    if key == "default":
        if not isinstance(value, int | float):
            raise _error(tool, key, "`default` must be a number, true or false")
        return value
    if key == "guard":
        table = _typed(tool, key, value, dict)
        return GuardHints(**_fields(tool, table, GuardHints._field_defaults))
    if isinstance(default, Mapping):
        return _table(tool, key, _typed(tool, key, value, dict))
    if isinstance(default, tuple):
        return _list(tool, key, value, int if key.endswith("exit_codes") else str)
    return _typed(tool, key, value, type(default))


def _table(tool: Tool, key: str, table: Mapping[str, Any]) -> dict[str, Any]:
    """Return a table of strings. In `env`, `false` removes a variable."""
    return {
        name: None if key == "env" and value is False else _typed(tool, name, value, str)
        for name, value in table.items()
    }


def _typed(tool: Tool, key: str, value: Any, kind: type) -> Any:
    if type(value) is not kind:
        raise _error(tool, key, f"`{key}` must be {_TYPE_NAMES[kind]}")
    return value


def _list(tool: Tool, key: str, value: Any, kind: type) -> tuple[Any, ...]:
    """Return the items of a list. A single item may stand for a list of one."""
    items = value if isinstance(value, list) else [value]
    if any(type(item) is not kind for item in items):
        raise _error(tool, key, f"`{key}` must be a list, each item {_TYPE_NAMES[kind]}")
    return tuple(items)


def _marker(tool: Tool, table: Mapping[str, Any]) -> SuppressionMarker:
    marker = SuppressionMarker(**_fields(tool, table, SuppressionMarker._field_defaults))
    if not (marker.pattern or marker.annotations):
        raise _error(tool, "suppressions", "a suppression needs `pattern` or `annotations`")
    if misnamed := set(re.findall(r"\(\?P<(\w+)>", marker.pattern)) - {"rules"}:
        name = min(misnamed)
        raise tool.error(f"a suppression's group is named `rules`, not `{name}`", f"(?P<{name}>")
    if len(marker.directive) not in (0, 2):
        raise _error(tool, "directive", "`directive` is a word and the word that undoes it")
    return marker


def _threshold(tool: Tool, table: Mapping[str, Any]) -> ToolThreshold:
    threshold = ToolThreshold(**_fields(tool, table, ToolThreshold._field_defaults))
    if "kind" not in table:
        kinds = ", ".join(_CHOICES["kind"])
        raise _error(tool, "thresholds", f"a threshold needs a `kind`: one of {kinds}")
    if sum(map(bool, (threshold.key, threshold.pattern, threshold.option))) != 1:
        raise _error(tool, "thresholds", "a threshold needs one of `key`, `pattern` and `option`")
    return threshold


def _require_known(tool: Tool, table: Mapping[str, Any], known: Collection[str]) -> None:
    for key in table:
        if key in known:
            continue
        hint = text.did_you_mean(key, known)
        if known is not _TOOL_KEYS and key in _TOOL_KEYS:
            hint = "move it above the first `[table]` of the file"
        raise _error(tool, key, f"unknown key `{key}`; {hint}")


def _require_consistent(tool: Tool) -> None:
    """Refuse a definition that would load, and then silently check or guard nothing."""
    if tool.suppressions and not (tool.files or tool.guard.languages):
        raise _error(tool, "suppressions", "`suppressions` needs `files`, to say where they count")
    if tool.pattern and not tool.command:
        raise _error(tool, "pattern", "`pattern` needs a `command`")
    if tool.exclusions and not (tool.settings or tool.ignore_files):
        raise _error(tool, "exclusions", "`exclusions` needs `settings`, to say where they are")
    if tool.package and not re.fullmatch(r"(pypi|npm):[\w@][\w@/.-]*", tool.package):
        raise _error(tool, "package", '`package` must be "pypi:NAME" or "npm:NAME"')
    if tool.formatter:
        _require_formatter(tool)
    if tool.command and not tool.adapter:
        _require_runnable(tool)


def _require_formatter(tool: Tool) -> None:
    if not tool.command or any("{report}" in word for word in tool.command):
        raise _error(tool, "formatter", "a formatter needs a `command` that prints its answer")
    if tool.formatter == "list" and not tool.print_command:
        raise _error(tool, "formatter", 'a formatter of the kind "list" needs a `print_command`')
    for placeholder in re.findall(r"\{\w+\}", " ".join(tool.print_command)):
        if placeholder not in ("{file}", "{options}"):
            cause = f"`print_command` takes `{{file}}` and `{{options}}`, not `{placeholder}`"
            raise _error(tool, "print_command", cause)


def _require_runnable(tool: Tool) -> None:
    if not tool.files:
        raise _error(tool, "command", "a tool with a `command` needs `files`")
    if tool.check_class in ("tests", "coverage"):
        raise _error(tool, "class", "tests are run by a runner, and not by a tool's `command`")
    if tool.pattern and not all(f"(?P<{group}>" in tool.pattern for group in ("file", "message")):
        cause = "`pattern` needs the groups `(?P<file>...)` and `(?P<message>...)`"
        raise _error(tool, "pattern", cause)
    for placeholder in re.findall(r"\{\w+\}", " ".join(tool.command)):
        if placeholder not in _PLACEHOLDERS:
            hint = text.did_you_mean(placeholder, _PLACEHOLDERS)
            raise tool.error(f"unknown placeholder `{placeholder}`; {hint}", placeholder)
    for several in ("{files}", "{options}"):
        if any(several in word and word != several for word in tool.command):
            raise _error(tool, "command", f"`{several}` must be a word of its own")
    if tool.detect == "settings" and not tool.settings:
        cause = 'it would never be planned: give `settings`, or `detect = "files"` or `"never"`'
        raise _error(tool, "command", cause)


def _error(tool: Tool, key: str, cause: str, value: str = "") -> InputError:
    """Return an error at the line that sets `key`, or opens its table."""
    assert tool.path
    sets_key = re.compile(rf"""(^|[\[{{,.])\s*["']?{re.escape(key)}["']?\s*[=\].]""")
    for number, line in enumerate(tool.path.read_text(encoding="utf-8-sig").split("\n"), 1):
        if sets_key.search(line) and value in line and not line.lstrip().startswith("#"):
            return InputError(cause, str(tool.path), number)
    return tool.error(cause, key)
