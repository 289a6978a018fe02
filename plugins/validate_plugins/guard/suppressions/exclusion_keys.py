"""What one setting means for the guard: who obeys it, and what it leaves out."""

from __future__ import annotations

import fnmatch
import functools
import re
from collections.abc import Callable, Iterable

from validate_core.api import is_within, matcher
from validate_plugins.guard.configs import Setting
from validate_plugins.guard.known_tools import COVERAGE, all_tools, hint_pattern, normalize_key

#: Thresholds have a rule of their own, and the rest hide nothing.
_UNWATCHED = re.compile(
    r"failunder|threshold|minimum|/version$|/dependenc|reporter|coveragedirectory"
)
#: The words by which most tools' keys leave something out, or select it.
_LEAVES_OUT = re.compile(
    r"ignore|exclu|omit|disable|skip|suppress|nowarn|nocheck|(?<!dis)allow"
    r"|partial|builtins|(^|/)globals"
)
_SELECTS = re.compile(r"select|inclu|source|files|extends|enable")
_REPORTS_UNUSED = re.compile("(warn|report)unused")
_OFF = ("off", "0", "false", "none", "silent", "suggestion", "disable", "skip", "warn", "basic")


def obeyed_by(setting: Setting) -> tuple[str, ...]:
    """Return the tools whose findings the setting may hide, or () if it can hide none."""
    tool = setting.tool
    own = tool.guard.obeyed_by or (tool.name,)
    if tool.check_class in ("tests", "coverage"):
        own = COVERAGE
    is_listed = _is_among(setting, (key for key in tool.exclusions if key != "*"))
    if _UNWATCHED.search(setting.full_key) and not is_listed:
        return ()
    if hint_pattern("watched_for_coverage").match(setting.full_key):
        return COVERAGE
    # A tool may be configured in another's file, as a plugin of a build is.
    for other in all_tools():
        if any(other.regex(each).match(setting.full_key) for each in other.guard.watched):
            return other.guard.obeyed_by or (other.name,)
    watches_all = tool.check_class in ("lint", "scan", "audit") and not tool.guard.watched
    return own if is_listed or watches_all or tool.is_ignore_file(setting.path) else ()


def leaves_out(setting: Setting) -> bool:
    """Return whether the setting's own words say that it leaves a file or a rule out."""
    is_list = bool(_LEAVES_OUT.search(setting.key)) or _is_among(setting, setting.tool.exclusions)
    if setting.value.startswith("!"):
        return not is_list
    if is_list and not _REPORTS_UNUSED.search(setting.key):
        return setting.value != "false"
    return setting.value.lower() in _OFF and setting.value not in setting.tool.guard.not_off


def selects(setting: Setting) -> bool:
    """Return whether the setting is in a list of what is checked, which more items only widen."""
    return bool(_SELECTS.search(setting.key)) or _is_among(setting, setting.tool.guard.selections)


@functools.cache
def path_test(setting: Setting) -> Callable[[str], bool]:
    """Return a test for the paths that the setting's value names.

    Tools differ in their globs, so this serves to explain and to excuse, never to block.
    """
    pattern = re.sub(r"^(!|\./|\^)+|\$$|\\", "", setting.value)
    for tool in all_tools():
        for written, meant in tool.guard.path_rewrites.items():
            pattern = tool.regex(written).sub(meant, pattern)
    pattern = re.sub(r"^\*/", "**/", pattern.removeprefix("./"))
    try:
        fits = matcher([pattern, f"**/{pattern.lstrip('/')}"] if pattern.strip("/") else [])
    except (ValueError, re.error):
        # Safe: an exclusion that fits no file is not excused, and is still tried by a rescan.
        return lambda path: False
    return lambda path: is_within(path, setting.folder) and fits(path)


def _is_among(setting: Setting, keys: Iterable[str]) -> bool:
    """Return whether one of the dotted `keys` is its key, or a table above it, at any depth."""
    return any(fnmatch.fnmatchcase(f"/{setting.key}/", f"*/{normalize_key(key)}/*") for key in keys)
