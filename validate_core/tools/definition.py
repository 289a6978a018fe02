"""What a plugin says about a linter, formatter, scanner or other program.

Each field is a key of the tool's TOML file: see docs/api/tools.md. Regular expressions stay
strings until they are used, because every run loads every tool.
"""

from __future__ import annotations

import fnmatch
import functools
import importlib
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any, Literal, NamedTuple

from validate_core.errors import InputError
from validate_core.toolkit import globs


class SuppressionMarker(NamedTuple):
    """One way to suppress a tool's findings from inside a source file."""

    #: Matches in a comment, ignoring case. The group `rules` holds the rules that it names.
    pattern: str = ""
    scope: Literal["line", "next", "block", "file"] = "line"
    #: Matches in the line that ends a block.
    until: str = ""
    #: The names of all the tools that obey it, where that is more than its own.
    obeyed_by: tuple[str, ...] = ()
    #: It is an annotation, attribute or decorator of one of these names, and not a comment.
    annotations: tuple[str, ...] = ()
    #: It is a compiler directive and not a comment. Its first word here is undone by the second.
    directive: tuple[str, ...] = ()


class ToolThreshold(NamedTuple):
    """A number or a switch in a tool's settings that a change must not ease."""

    kind: Literal["floor", "ceiling", "switch", "escape"] = "floor"
    #: Where it is set. One of: a key, a pattern for "family/key", or one for a command's option.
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


class GuardHints(NamedTuple):
    """The table `[guard]`, which fine-tunes the guard. Most tools need none of it."""

    # Suppressions.
    languages: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()
    file_header: tuple[str, ...] = ()
    target_arguments: tuple[str, ...] = ()
    every_rule: tuple[str, ...] = ()
    security_rules: tuple[str, ...] = ()
    blanket_files: tuple[str, ...] = ()
    never_runs: tuple[str, ...] = ()
    generated_paths: tuple[str, ...] = ()

    # Reading settings.
    family: str = ""
    override_prefix: str = ""
    optional_prefix: str = ""
    scope_keys: tuple[str, ...] = ()
    unsplit_keys: tuple[str, ...] = ()
    dependency_files: tuple[str, ...] = ()
    script_keys: tuple[str, ...] = ()
    argument_keys: tuple[str, ...] = ()

    # Exclusions.
    watched: tuple[str, ...] = ()
    watched_for_coverage: tuple[str, ...] = ()
    obeyed_by: tuple[str, ...] = ()
    selections: tuple[str, ...] = ()
    harmless_keys: tuple[str, ...] = ()
    harmless_values: tuple[str, ...] = ()
    not_off: tuple[str, ...] = ()
    path_rewrites: Mapping[str, str] = MappingProxyType({})
    applies_everywhere: bool = False
    replaces_parent: bool = False

    # Commands.
    commands: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    never_fails_with: tuple[str, ...] = ()
    recipes: tuple[str, ...] = ()
    check_files: tuple[str, ...] = ()
    test_runners: tuple[str, ...] = ()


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

    #: Globs for what it reads, and a regular expression for the paths that it doesn't.
    files: tuple[str, ...] = ()
    exclude: str = ""
    #: Globs. "FILE:SECTION" is its part of a file that several tools share.
    settings: tuple[str, ...] = ()
    ignore_files: tuple[str, ...] = ()
    #: The format of its settings files whose suffix doesn't tell.
    settings_format: Literal["ini", "toml", "yaml", "json", "xml"] = "ini"
    #: In place of a format, the "module:function" that turns such a file's text into rows.
    settings_reader: str = ""

    command: tuple[str, ...] = ()
    install: str = ""
    #: "pypi:NAME" or "npm:NAME": what is installed into our cache if the project lacks it.
    package: str = ""
    #: How a project starts it: the first words of a command, and the ids of pre-commit's hooks.
    started_as: tuple[str, ...] = ()
    hooks: tuple[str, ...] = ()
    #: Options of the project's command that take the next word, and those that we leave out.
    value_options: tuple[str, ...] = ()
    dropped_options: tuple[str, ...] = ()
    #: The language in whose project environment the program is looked for.
    language: str = ""
    #: Variables to set or, with None, to remove.
    env: Mapping[str, str | None] = MappingProxyType({})
    #: Matches one finding in a line of output. Without it, a reader must know the report's format.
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

    suppressions: tuple[SuppressionMarker, ...] = ()
    #: The keys of its settings that leave files or rules out.
    exclusions: tuple[str, ...] = ()
    thresholds: tuple[ToolThreshold, ...] = ()
    guard: GuardHints = GuardHints()

    #: Tools are detected and matched from the lowest to the highest, and then by name.
    order: int = 100
    #: For built-in tools: the runner of its checks, and the "module:class" that holds its quirks.
    runner: str = "lint"
    adapter: str = ""

    #: For a formatter: whether `command` prints a diff, or lists the files that it would change.
    formatter: Literal["", "diff", "list"] = ""
    #: Prints the formatted text of the `{file}` that it gets on standard input.
    print_command: tuple[str, ...] = ()
    #: For built-in tools that pass on warnings: the options with which they don't.
    strict_options: tuple[str, ...] = ()
    #: For a measure that it doesn't report, the options by which it fails above the number `{}`.
    limit_options: Mapping[str, str] = MappingProxyType({})

    def reads(self, path: str) -> bool:
        """Return whether `path` is among its `files`."""
        if not _file_test(self.files)(path):
            return False
        return not (self.exclude and self.regex(self.exclude).search(path))

    def is_setting(self, path: str) -> bool:
        """Return whether `path` may hold its settings, or is one of its ignore files."""
        return _file_test(self.settings + self.ignore_files)(path)

    def is_ignore_file(self, path: str) -> bool:
        """Return whether all of `path` is a list of what it leaves out."""
        return _file_test(tuple(entry for entry in self.ignore_files if ":" not in entry))(path)

    def sections_in(self, path: str) -> list[str]:
        """Return its sections in the settings file `path`. An empty name is the whole file."""
        entries = (*self.settings, *self.ignore_files)
        return [entry.partition(":")[2] for entry in entries if _file_test((entry,))(path)]

    def regex(self, pattern: str, flags: int = 0) -> re.Pattern[str]:
        """Compile one of its patterns. Raise InputError, citing its line, if it is invalid."""
        try:
            return re.compile(pattern, flags)
        except re.error as error:
            cause = f"`{pattern}` is not a valid regular expression: {error}"
            raise self.error(cause, pattern) from None

    def load(self, target: str) -> Any:
        """Import and return a "module:name" of its definition. Raise InputError if that fails."""
        module, _, name = target.partition(":")
        try:
            return getattr(importlib.import_module(module), name)
        except (ImportError, AttributeError, ValueError) as error:
            raise self.error(f"`{target}` can't be loaded: {error}", target) from None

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


@functools.cache
def _file_test(entries: tuple[str, ...]) -> Callable[[str], bool]:
    """Return a test of paths. Nearly every glob is a name with one `*` or none: no regex."""
    names, suffixes, ends, name_globs, path_globs = set(), [], [], [], []
    for entry in entries:
        pattern = entry.partition(":")[0]
        for glob in globs.expand_braces(pattern) if "{" in pattern else [pattern]:
            start, star, end = glob.partition("*")
            if "/" in glob:
                path_globs.append(glob)
            elif "*" in end or "?" in glob or "[" in glob:
                name_globs.append(glob)
            elif not star:
                names.add(glob)
            elif start:
                ends.append((start, end))
            else:
                suffixes.append(end)
    endings = tuple(suffixes)

    def matches(path: str) -> bool:
        name = path.rpartition("/")[2]
        if name in names or name.endswith(endings):
            return True
        for start, end in ends:
            if name.startswith(start) and name[len(start) :].endswith(end):
                return True
        for glob in name_globs:
            if name.endswith(_literal_end(glob)) and fnmatch.fnmatchcase(name, glob):
                return True
        return bool(path_globs) and any(globs.matches(path, glob) for glob in path_globs)

    return matches


@functools.cache
def _literal_end(glob: str) -> str:
    return glob[max(map(glob.rfind, "*?]")) + 1 :]
