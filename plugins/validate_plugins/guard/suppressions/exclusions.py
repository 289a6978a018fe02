"""Edits to the settings of scanners and coverage tools that may leave something out."""

from __future__ import annotations

import functools
import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from validate_core.api import (
    Change,
    Diagnostic,
    GuardContext,
    InputError,
    Location,
    folder_of,
    is_within,
    matcher,
    syntax,
)
from validate_plugins.guard.configs import ConfigEdit, Setting, config_edits
from validate_plugins.guard.source_edits import is_test
from validate_plugins.guard.suppressions.markers import COVERAGE
from validate_plugins.guard.suppressions.suspects import Suspect, is_built, is_generated

_JAVA = "checkstyle|pmd|spotbugs|mvn|gradlew"
#: A pattern of "tool/key", and one for the tools that obey it. The first that fits counts.
_CONCERNS = {
    r".*(failunder|threshold|minimum|/version$|/dependenc|reporter|coveragedirectory)": "",
    r"coverage/((run|report)/)?(omit|source|include|exclude|partial)": COVERAGE,
    r"nyc/(include|exclude|all|extension)|jest/(coveragepathignore|collectcoveragefrom)": COVERAGE,
    r"vitest/test/coverage/(include|exclude|all)|(maven|gradle)/.*jacoco.*(ex|in)clude": COVERAGE,
    r"coverlet/.*(ex|in)clude|msbuild/.*propertygroup/exclude|sonar/.*coverage\.excl": COVERAGE,
    r"ruff/(?!format)": "ruff",
    r"tsc/(exclude|include|files|extends|compileroptions/(no|strict|check|skip|allow))": "tsc|vue",
    r"(flake8|mypy|pyright|pylint|bandit|eslint|biome|semgrep|sqlfluff)/": r"\1",
    r"sonar/.*(clusions|ignore)": "sonar",
    r"javalint/|(maven|gradle)/.*(checkstyle|pmd|spotbugs).*(excl|incl|suppr|rule|thresh)": _JAVA,
    r"msbuild/.*(nowarn|warningsnotas|nullable|analy[sz]|\.severity|nugetaudit|/action)": "dotnet",
    r"audit/": "audit|osv|trivy|gitleaks",
    r"baseline/|git/": ".",
}
_LEAVES_OUT = re.compile(
    r"ignore|exclu|omit|disable|skip|suppress|nowarn|notaserrors|(?<!dis)allow|/count$|nocheck"
    r"|findbugsfilter|partial|builtins|(^|/)globals"
)
_SELECTS = re.compile(r"select|inclu|source|files|extends|enable|collectcoveragefrom|/module/name")
_OFF = ("off", "0", "false", "none", "silent", "suggestion", "disable", "skip", "warn", "basic")
_OPTION = re.compile(
    r"--(cov|cov-config|omit|ignore-pattern|rule|quiet|exclude|collectCoverageFrom"
    r"|coveragePathIgnorePatterns)\b(?!-)(?:[= ](?!-)\S+)?"
)


@dataclass(frozen=True, eq=False)
class Exclusion(Suspect):
    edit: ConfigEdit
    setting: Setting
    #: It leaves something out by its very words, so it is worth a note without evidence.
    is_plain: bool

    @property
    def is_first(self) -> bool:
        """Whether its file had no settings for this tool."""
        return all(old.tool != self.setting.tool for old in self.edit.before)

    def fit(self, found: Diagnostic) -> int:
        path, setting = found.place.path if found.place else "", self.setting
        if setting.tool != "javalint" and not is_within(path, setting.folder) and path:
            return 0
        rule, value = found.rule.lower(), setting.value.lower()
        is_named = rule.startswith(value) or re.sub("[-_]", "", rule) in setting.key
        if is_named or (path and self.covers(path)):
            return 3
        return 2 if self.is_plain else 1

    def covers(self, path: str) -> bool:
        return _fits(self.setting)(path)


def new_exclusions(context: GuardContext) -> list[Exclusion]:
    edits = context.shared(config_edits)
    added, removed = (
        Counter(_identity(each) for edit in edits for each in getattr(edit, side))
        for side in ("added", "removed")
    )
    found = (each for edit in edits for each in _of_file(edit, context.change))
    # The same value on both sides has moved to another file.
    return [
        each
        for each in found
        if not (added[_identity(each.setting)] and removed[_identity(each.setting)])
        and not _is_expected(each, context.change)
    ]


def hidden_sources(exclusion: Exclusion, change: Change) -> dict[str, bytes | None]:
    """The source files that a new line of a `.gitignore` keeps out of the change."""
    setting = exclusion.setting
    if setting.tool != "git" or is_built(setting.value.rstrip("/*") + "/"):
        return {}
    pattern = setting.value.lstrip("/")
    if setting.folder != ".":
        pattern = f"{setting.folder}/{'' if '/' in setting.value[:-1] else '**/'}{pattern}"
    paths = (path for path in change.untracked([pattern]) if exclusion.covers(path))
    sources = [path for path in paths if syntax.can_parse(path) and not is_built(path)]
    return {path: content for path in sources if (content := _on_disk(path, change))}


def _on_disk(path: str, change: Change) -> bytes:
    try:
        return change.tree.read_typed(path).encode()
    except InputError:
        # Safe: it is not text, or is too large to be written by hand.
        return b""


def _identity(setting: Setting) -> tuple[str, ...]:
    return setting.tool, setting.key.removeprefix("lint/"), setting.value, setting.folder


def _of_file(edit: ConfigEdit, change: Change) -> Iterator[Exclusion]:
    old_keys = {(each.tool, each.key) for each in edit.before}
    followed = _following_renames(edit, change)
    for setting in (each for each in edit.added if each not in followed):
        if tools := _concern(setting):
            is_plain = _leaves_out(setting)
            widens = _SELECTS.search(setting.key) and (setting.tool, setting.key) in old_keys
            if is_plain or not (widens or setting.value in ("true", "error", "2")):
                yield _made(edit, setting, tools, str(setting), is_plain)
        yield from _options(edit, setting)
    for setting in (each for each in edit.removed if each not in followed):
        tools, is_there = _concern(setting), change.tree.under(setting.folder)
        if tools and is_there and not _leaves_out(setting) and not setting.value.startswith("!"):
            yield _made(edit, setting, tools, f"the removal of {setting}", is_plain=False)
    if edit.file.status == "added" and edit.file.path.endswith("ruff.toml") and not edit.after:
        # Even an empty one takes the place of the settings above it.
        empty = Setting("ruff", "", "", "ruff", edit.file.path, 1)
        yield _made(edit, empty, "ruff", f"the empty {edit.file.path}", is_plain=False)


def _following_renames(edit: ConfigEdit, change: Change) -> set[Setting]:
    """Those, on both sides, that differ only by the name of a file or module that was renamed."""

    def plain(words: str) -> str:
        return re.sub(r"[-_]", "", words.lower()).replace("/", ".")

    def module(path: str) -> str:
        return plain(posixpath.splitext(posixpath.relpath(path, folder_of(edit.file.path)))[0])

    renamed = (file for file in change.files if file.status == "renamed")
    moves = {module(file.old_path or ""): module(file.path) for file in renamed}
    added = {plain(f"{each.tool} {each.key} {each.value}"): each for each in edit.added}
    found = set[Setting]()
    for setting in edit.removed:
        was = plain(f"{setting.tool} {setting.key} {setting.value}")
        for old in (old for old in moves if old in was):
            if successor := added.get(was.replace(old, moves[old])):
                found |= {setting, successor}
    return found


def _options(edit: ConfigEdit, setting: Setting) -> Iterator[Exclusion]:
    if setting.tool != "scripts" and not setting.key.endswith("addopts"):
        return
    was = " ".join(e.value for e in edit.before if (e.tool, e.key) == (setting.tool, setting.key))
    known = {match[0] for match in _OPTION.finditer(was)}
    for match in _OPTION.finditer(setting.value):
        is_lint = "eslint" in setting.value
        if was and match[0] not in known and (is_lint or re.search("cov|nyc|c8", setting.value)):
            tools = "eslint" if is_lint else COVERAGE
            yield _made(edit, setting, tools, f"`{match[0]}`", is_plain=False)


def _made(
    edit: ConfigEdit, setting: Setting, tools: str, written: str, is_plain: bool
) -> Exclusion:
    place = Location(setting.path, setting.line)
    return Exclusion(place, written, tools, (setting.key, written), edit, setting, is_plain)


def _concern(setting: Setting) -> str:
    key = f"{setting.tool}/{setting.key}"
    matches = ((re.match(pattern, key), tools) for pattern, tools in _CONCERNS.items())
    return next((match.expand(tools) for match, tools in matches if match), "")


def _leaves_out(setting: Setting) -> bool:
    is_list = setting.tool in ("audit", "baseline") or _LEAVES_OUT.search(setting.key)
    if setting.value.startswith("!"):
        return not is_list
    if is_list and not re.search("(warn|report)unused", setting.key):
        return setting.value != "false"
    is_option = setting.tool == "eslint" and setting.value in ("false", "none", "warn")
    return setting.value.lower() in _OFF and not is_option


@functools.cache
def _fits(setting: Setting) -> Callable[[str], bool]:
    """Tools differ in their globs, so this serves to explain and to excuse, never to block."""
    pattern = re.sub(r"^(!|\./|<rootDir>/|\^)+|\$$|\\", "", setting.value)
    pattern = re.sub(r"^\*/", "**/", re.sub(r"\.class$", ".java", pattern))
    try:
        fits = matcher([pattern, f"**/{pattern.lstrip('/')}"] if pattern.strip("/") else [])
    except (ValueError, re.error):
        # Safe: an exclusion that fits no file is not excused, and is still tried by a rescan.
        return lambda path: False
    return lambda path: is_within(path, setting.folder) and fits(path)


def _is_expected(exclusion: Exclusion, change: Change) -> bool:
    """A pattern for generated files alone, or one that follows a rename."""
    setting = exclusion.setting
    if setting.value.startswith("!") and not exclusion.is_plain:
        return True
    if exclusion.is_for_coverage and re.search("TYPE_CHECKING|__main__|overload", setting.value):
        return True
    # The usual way to use a library that has no types.
    if re.fullmatch("overrides/[^*].*/ignoremissingimports", setting.key):
        return True
    if not exclusion.is_plain or setting.tool == "baseline":
        return False
    fits = _fits(setting)
    paths = [path for path in change.tree.under(setting.folder) if fits(path)]
    paths = [path for path in paths if syntax.can_parse(path) or path.endswith(".sql")]
    if not paths:
        is_hiding = setting.tool == "git" and hidden_sources(exclusion, change)
        return not is_hiding and (setting.tool == "git" or is_built(setting.value + "/"))
    were = [_fits(old) for old in exclusion.edit.removed if old.key == setting.key]
    return all(
        any(fitted(change.old_path(path) or "") for fitted in were)
        or (exclusion.is_for_coverage and is_test(path, change))
        or is_generated(path, change)
        for path in paths
    )
