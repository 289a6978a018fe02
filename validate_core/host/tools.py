"""What a plugin says about a linter, formatter, scanner or other program.

Each field is a key of the tool's TOML file: see docs/api/tools.md. Regular expressions stay
strings until they are used, because every run loads every tool.
"""

from __future__ import annotations

import fnmatch
import functools
import importlib
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any, Literal, NamedTuple

from validate_core.errors import InputError


class SuppressionMarker(NamedTuple):
    """One way to suppress a tool's findings from inside a source file."""

    #: Matches in a comment, ignoring case. The group `rules` holds the rules that it names.
    pattern: str = ""
    scope: Literal["line", "next", "block", "file"] = "line"
    #: Matches in the line that ends a block.
    until: str = ""
    #: The tools that obey it, where that is more than its own.
    obeyed_by: tuple[str, ...] = ()
    #: In place of `pattern`, the names of annotations, attributes or decorators.
    annotations: tuple[str, ...] = ()
    #: It is a compiler directive and not a comment. Its first word here is undone by the second.
    directive: tuple[str, ...] = ()


class ToolThreshold(NamedTuple):
    """A number or a switch in a tool's settings that a change must not ease."""

    kind: Literal["floor", "ceiling", "switch", "escape"] = "floor"
    #: Where it is set. One of: a key, a pattern for "section/key", or one for a command's option.
    key: str = ""
    pattern: str = ""
    option: str = ""
    #: What findings call it. Each `{}` takes a group of the pattern.
    name: str = ""
    #: Its value where it is not set, if that is known.
    default: float | None = None
    #: A number up to 1 is a fraction of 100%.
    ratio: bool = False
    #: Only a file whose name ends in this overrides the value of the folders above.
    overrides_in: str = ""


class Tool(NamedTuple):
    """A tool's definition. `load_tools` reads them from TOML files."""

    name: str
    #: The file that defines it.
    path: Path | None = None

    #: What its name stands for in a bar, such as "lint", and other names that mean the same.
    meaning: str = ""
    aliases: tuple[str, ...] = ()
    check_class: Literal["lint", "scan", "audit", "build", "tests", "coverage"] = "lint"
    provides: tuple[str, ...] = ()

    #: File patterns for what it reads, and a regular expression for the paths that it doesn't.
    files: tuple[str, ...] = ()
    exclude: str = ""
    #: File patterns. "FILE:SECTION" is its part of a file that several tools share.
    settings: tuple[str, ...] = ()
    ignore_files: tuple[str, ...] = ()
    #: The format of its settings files whose suffix doesn't tell.
    settings_format: Literal["ini", "toml", "yaml", "json", "xml"] = "ini"

    command: tuple[str, ...] = ()
    install: str = ""
    #: The language in whose project environment the program is looked for.
    language: str = ""
    env: Mapping[str, str] = MappingProxyType({})
    #: The name of a report reader, or else a pattern for one finding in a line of output.
    format: str = ""
    pattern: str = ""
    #: The exit codes of a finished run, and those that blame the project's settings.
    exit_codes: tuple[int, ...] = (0, 1)
    settings_exit_codes: tuple[int, ...] = ()
    #: Matches in the output of a finished run. The group `files` counts the files read.
    proof: str = ""
    #: Matches in a line of output that says that a file went unread.
    skipped: str = ""
    #: It is planned where its `settings` are, or wherever it has `files` to read.
    detect: Literal["settings", "files", "never"] = "settings"
    #: A bar on one of these measures plans it even where it has no settings.
    planned_for: tuple[str, ...] = ()
    cache: bool = True
    #: `.gitignore` patterns for what it leaves behind.
    byproducts: tuple[str, ...] = ()

    suppressions: tuple[SuppressionMarker, ...] = ()
    #: The keys of its settings that leave files or rules out.
    exclusions: tuple[str, ...] = ()
    thresholds: tuple[ToolThreshold, ...] = ()

    runner: str = "lint"
    #: Tools are detected and matched from the lowest to the highest, and then by name.
    order: int = 100
    #: The name that the guard files its settings under, where that is not `name`.
    section: str = ""
    #: Lists of strings that fine-tune the guard.
    guard: Mapping[str, tuple[str, ...]] = MappingProxyType({})
    #: By the step that it replaces, a function's "module:name".
    quirks: Mapping[str, str] = MappingProxyType({})

    def reads(self, path: str) -> bool:
        """Return whether `path` is among its `files`."""
        if not _file_test(self.files)(path):
            return False
        return not (self.exclude and self.regex(self.exclude).search(path))

    def is_setting(self, path: str) -> bool:
        """Return whether `path` may hold its settings, or is one of its ignore files."""
        return _file_test(self.settings + self.ignore_files)(path)

    def sections_in(self, path: str) -> Sequence[str]:
        """Return its sections in the settings file `path`. An empty name is the whole file."""
        entries = (*self.settings, *self.ignore_files)
        return [split_section(entry)[1] for entry in entries if _file_test((entry,))(path)]

    def regex(self, pattern: str, flags: int = 0) -> re.Pattern[str]:
        """Compile one of its patterns. Raise InputError, citing its line, if it is invalid."""
        try:
            return re.compile(pattern, flags)
        except re.error as error:
            cause = f"`{pattern}` is not a valid regular expression: {error}"
            raise self.error(cause, pattern) from None

    def quirk(self, step: str) -> Callable[..., Any] | None:
        """Import and return the function that replaces `step`, or None if it has none."""
        target = self.quirks.get(step)
        if target is None:
            return None
        module, _, name = target.partition(":")
        try:
            function: Callable[..., Any] = getattr(importlib.import_module(module), name)
        except (ImportError, AttributeError) as error:
            raise self.error(f"the quirk `{target}` can't be loaded: {error}", target) from None
        return function

    def error(self, cause: str, near: str = "") -> InputError:
        """Return an error in its definition, at the first line that holds `near`."""
        if self.path is None:
            return InputError(f"the tool `{self.name}`: {cause}")
        lines = self.path.read_text(encoding="utf-8", errors="replace").split("\n")
        spellings = (near, near.replace("\\", "\\\\"))
        for number, line in enumerate(lines, 1):
            if not line.lstrip().startswith("#") and any(each in line for each in spellings):
                return InputError(cause, str(self.path), number)
        return InputError(cause, str(self.path), 1)


def split_section(entry: str) -> tuple[str, str]:
    """Split "FILE:SECTION". A regular expression has no section."""
    if entry.startswith("^"):
        return entry, ""
    pattern, _, section = entry.partition(":")
    return pattern, section


@functools.cache
def _file_test(entries: tuple[str, ...]) -> Callable[[str], bool]:
    """Return a test of paths. Names and suffixes are the common case, and need no regex."""
    names, suffixes, name_patterns, path_patterns = set(), [], [], []
    for entry in entries:
        pattern = split_section(entry)[0]
        if pattern.startswith("^"):
            name_patterns.append(pattern)
        elif "/" in pattern:
            path_patterns.append(fnmatch.translate(pattern))
        elif any(character in pattern.removeprefix("*") for character in "*?["):
            name_patterns.append(fnmatch.translate(pattern))
        elif pattern.startswith("*"):
            suffixes.append(pattern[1:])
        else:
            names.add(pattern)
    endings = tuple(suffixes)
    name_tests = [re.compile(pattern).match for pattern in name_patterns]
    path_tests = [re.compile(pattern).match for pattern in path_patterns]

    def matches(path: str) -> bool:
        name = path.rpartition("/")[2]
        if name in names or name.endswith(endings):
            return True
        return any(test(name) for test in name_tests) or any(test(path) for test in path_tests)

    return matches
