"""Finds what a command or file refers to: paths outside the tree, git, and variables.

It stands in for an observer, for the tools that have none.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from validate_core.host.language_lookup import all_languages
from validate_core.reads.file_kinds import is_log

_UPWARDS = re.compile(r"\.\./(?:\.\./)*[\w@+.-][\w@+./-]*")
_ABSOLUTE = re.compile(r"/(?<![\w.:/*<~})]/)[\w@+.-]+/[\w@+./-]+")
_IN_HOME = re.compile(r"(?:~|\$HOME|\$\{HOME\})(/[\w@+.-][\w@+./-]*)")
# As in `Join("..", "data")` and `..\data`.
_SPELLED_UPWARDS = re.compile(r"""\.\.(?:["'], *["']|\\+)""")
_REDIRECTION = re.compile(r">(?:>|(?<=[\s\d&]>)) *[^\s<]+")
_NAME_OR_GLOB = re.compile(r"[\w./*@+-]+")
_VARIABLE_NAME = re.compile(r"[A-Z][A-Z0-9_]{2,}")
_ASKS_GIT = re.compile(
    r"""git(?:(?<=["']git)["']|(?<![\w.]git) +(?:-\S+ +(?:\S+ +)?)?(?:describe|rev-parse|rev-list"""
    r"|log|tag|branch|status|diff|show|ls-files|for-each-ref|symbolic-ref|merge-base|grep)\b)"
)


@dataclass(frozen=True)
class References:
    #: Each starts with `../`, `/` or `~/`.
    paths: frozenset[str]
    #: The words that may be names of variables.
    variable_names: frozenset[str]
    asks_git: bool
    #: Globs for the files that it names and that look like logs, which may yet be test data.
    logs: frozenset[str]


def variable_names_in(text: str) -> frozenset[str]:
    return frozenset(_VARIABLE_NAME.findall(text))


def references_in(text: str) -> References:
    """Return what `text` may make a tool read."""
    libraries = (name for language in all_languages() for name in language.layout.git_libraries)
    asks_git = bool(_ASKS_GIT.search(text)) or any(name in text for name in libraries)
    # What a shell writes to is no input.
    read = _REDIRECTION.sub("", _SPELLED_UPWARDS.sub("../", text))
    paths = {*_UPWARDS.findall(read), *_ABSOLUTE.findall(read)}
    if "~/" in read or "HOME" in read:
        paths.update(f"~{path}" for path in _IN_HOME.findall(read))
    return References(
        frozenset(paths), variable_names_in(text), asks_git, frozenset(_logs_in(read))
    )


def _logs_in(text: str) -> Iterator[str]:
    for word in filter(is_log, set(_NAME_OR_GLOB.findall(text))):
        folder, _, name = word.rpartition("/")
        # A bare `*.log` is most often there to clean up.
        yield f"*/{folder.rpartition('/')[2]}/{name}" if "*" in name else f"*/{name}"
