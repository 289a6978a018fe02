"""Finds the edits to scanners' and coverage tools' settings that may leave something out."""

from __future__ import annotations

import functools
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from validate_core.api import (
    Change,
    Diagnostic,
    GuardContext,
    InputError,
    folder_of,
    is_within,
    syntax,
)
from validate_plugins.guard.configs import (
    BASELINE,
    GITIGNORE,
    ConfigEdit,
    Setting,
    config_edits,
    owners_of,
)
from validate_plugins.guard.generated_files import is_built, is_generated
from validate_plugins.guard.known_tools import (
    COVERAGE,
    all_tools,
    family_of,
    hint_pattern,
    hint_words,
    mentions_tool,
    normalize_word,
)
from validate_plugins.guard.source_edits import is_test
from validate_plugins.guard.suppressions import exclusion_keys
from validate_plugins.guard.suppressions.exclusion_keys import leaves_out, path_test
from validate_plugins.guard.suppressions.markers import markers_for
from validate_plugins.guard.suppressions.silencers import Silencer


@dataclass(frozen=True, eq=False)
class Exclusion(Silencer):
    """An added or removed setting that may leave a file or a rule out."""

    edit: ConfigEdit
    setting: Setting
    #: Its own words say that it leaves something out, so it is worth a note without evidence.
    is_explicit: bool

    @property
    def adopts_tool(self) -> bool:
        """Whether its file had no settings for this tool before."""
        return all(old.family != self.setting.family for old in self.edit.before)

    def relevance(self, found: Diagnostic) -> int:
        path, setting = found.place.path if found.place else "", self.setting
        if path and not is_within(path, setting.folder) and not _applies_everywhere(setting):
            return 0
        rule = found.rule.lower()
        is_named = rule.startswith(setting.value.lower()) or normalize_word(rule) in setting.key
        if is_named or (path and self.covers(path)):
            return 3
        return 2 if self.is_explicit else 1

    def covers(self, path: str) -> bool:
        return path_test(self.setting)(path)


def new_exclusions(context: GuardContext) -> list[Exclusion]:
    """Return the change's exclusions, less those that moved between files or are expected."""
    edits = context.shared(config_edits)
    added = Counter(_identity(setting) for edit in edits for setting in edit.added)
    removed = Counter(_identity(setting) for edit in edits for setting in edit.removed)
    found = []
    for edit in edits:
        for exclusion in _exclusions_in(edit, context.change):
            identity = _identity(exclusion.setting)
            has_moved = added[identity] and removed[identity]
            if not (has_moved or _is_expected(exclusion, context.change)):
                found.append(exclusion)
    return found


def hidden_sources(exclusion: Exclusion, change: Change) -> dict[str, bytes | None]:
    """Return the source files that a new line of a `.gitignore` keeps out of the change."""
    setting = exclusion.setting
    if setting.tool is not GITIGNORE or is_built(setting.value.rstrip("/*") + "/"):
        return {}
    pattern = setting.value.lstrip("/")
    if setting.folder != ".":
        any_depth = "" if "/" in setting.value[:-1] else "**/"
        pattern = f"{setting.folder}/{any_depth}{pattern}"
    hidden: dict[str, bytes | None] = {}
    for path in filter(exclusion.covers, change.untracked([pattern])):
        is_source = syntax.can_parse(path) or markers_for(path)
        if is_source and not is_built(path) and (content := _read_untracked(path, change)):
            hidden[path] = content
    return hidden


def _read_untracked(path: str, change: Change) -> bytes:
    try:
        return change.tree.read_typed(path).encode()
    except InputError:
        # Safe: it is not text, or is too large to be written by hand.
        return b""


def _applies_everywhere(setting: Setting) -> bool:
    """A file such as `.config/tool.toml` is not only for the folder that it lies in."""
    tool = setting.tool
    in_own_folder = any("/" in entry for entry in (*tool.settings, *tool.ignore_files))
    return tool.guard.applies_everywhere or in_own_folder


def _identity(setting: Setting) -> tuple[str, ...]:
    key = setting.key.removeprefix(setting.tool.guard.optional_prefix)
    return setting.family, key, setting.value, setting.folder


def _exclusions_in(edit: ConfigEdit, change: Change) -> Iterator[Exclusion]:
    old_keys = {setting.full_key for setting in edit.before}
    following_renames = _following_renames(edit, change)
    for setting in edit.added:
        if setting in following_renames:
            continue
        if tools := exclusion_keys.obeyed_by(setting):
            is_explicit = leaves_out(setting)
            widens = exclusion_keys.selects(setting) and setting.full_key in old_keys
            if is_explicit or not (widens or setting.value in ("true", "error", "2")):
                yield _exclusion(edit, setting, tools, str(setting), is_explicit=is_explicit)
        yield from _new_options(edit, setting)
    for setting in edit.removed:
        if setting in following_renames or leaves_out(setting) or setting.value.startswith("!"):
            continue
        if (tools := exclusion_keys.obeyed_by(setting)) and change.tree.under(setting.folder):
            yield _exclusion(edit, setting, tools, f"the removal of {setting}")
    if edit.file.status == "added" and not edit.after:
        path = edit.file.path
        for tool in owners_of(path):
            if tool.guard.replaces_parent:
                empty = Setting(family_of(tool), "", "", tool.name, path, 1, tool)
                yield _exclusion(edit, empty, exclusion_keys.obeyed_by(empty), f"the empty {path}")


def _following_renames(edit: ConfigEdit, change: Change) -> set[Setting]:
    """Return the settings, of both sides, that differ only by a renamed file or module."""

    def dotted(text: str) -> str:
        return normalize_word(text).replace("/", ".")

    def module(path: str) -> str:
        return dotted(posixpath.splitext(posixpath.relpath(path, folder_of(edit.file.path)))[0])

    def spelled(setting: Setting) -> str:
        return dotted(f"{setting.family} {setting.key} {setting.value}")

    renamed = (file for file in change.files if file.status == "renamed")
    moves = {module(file.old_path or ""): module(file.path) for file in renamed}
    added = {spelled(setting): setting for setting in edit.added}
    found = set[Setting]()
    for setting in edit.removed:
        before = spelled(setting)
        for old, new in moves.items():
            if old in before and (successor := added.get(before.replace(old, new))):
                found |= {setting, successor}
    return found


def _new_options(edit: ConfigEdit, setting: Setting) -> Iterator[Exclusion]:
    """Yield the options that leave something out, where a script that was there gains one."""
    if not hint_pattern("script_keys").match(setting.full_key):
        return
    before = " ".join(old.value for old in edit.before if old.full_key == setting.full_key)
    tools = _tools_started_by(setting.value)
    if not (before and tools):
        return
    known = {match[0] for match in _option_pattern().finditer(before)}
    for match in _option_pattern().finditer(setting.value):
        if match[0] not in known:
            yield _exclusion(edit, setting, tools, f"`{match[0]}`")


def _tools_started_by(script: str) -> tuple[str, ...]:
    for tool in all_tools():
        is_scanner = tool.check_class not in ("tests", "coverage")
        if is_scanner and tool.guard.options and tool.name in script:
            return (tool.name,)
    return COVERAGE if "cov" in script or mentions_tool(script, for_coverage=True) else ()


@functools.cache
def _option_pattern() -> re.Pattern[str]:
    names = "|".join(map(re.escape, hint_words("options"))) or "(?!)"
    return re.compile(rf"({names})\b(?!-)(?:[= ](?!-)\S+)?")


def _exclusion(
    edit: ConfigEdit,
    setting: Setting,
    tools: tuple[str, ...],
    written: str,
    *,
    is_explicit: bool = False,
) -> Exclusion:
    content = setting.key, written
    return Exclusion(setting.place, written, tools, content, edit, setting, is_explicit)


def _is_expected(exclusion: Exclusion, change: Change) -> bool:
    """Return whether it is customary, names only generated files, or follows a rename."""
    setting, tool = exclusion.setting, exclusion.setting.tool
    if setting.value.startswith("!") and not exclusion.is_explicit:
        return True
    if exclusion.is_for_coverage and hint_pattern("harmless_values").search(setting.value):
        return True
    if any(tool.regex(pattern).fullmatch(setting.key) for pattern in tool.guard.harmless_keys):
        return True
    if not exclusion.is_explicit or setting.family == BASELINE.name:
        return False
    covered = filter(exclusion.covers, change.tree.under(setting.folder))
    paths = list(filter(_is_checked_source, covered))
    if not paths:
        if tool is GITIGNORE:
            return not hidden_sources(exclusion, change)
        return is_built(setting.value + "/")
    old_tests = [path_test(old) for old in exclusion.edit.removed if old.key == setting.key]
    for path in paths:
        was_excluded = any(test(change.old_path(path) or "") for test in old_tests)
        needs_no_coverage = exclusion.is_for_coverage and is_test(path, change)
        if not (was_excluded or needs_no_coverage or is_generated(path, change)):
            return False
    return True


def _is_checked_source(path: str) -> bool:
    """Return whether the file has a grammar, or is read by a linter that is tied to no language."""
    if syntax.can_parse(path):
        return True
    scanners = (tool for tool in all_tools() if tool.check_class in ("lint", "scan"))
    return any(tool.reads(path) for tool in scanners if tool.files and not tool.guard.languages)
