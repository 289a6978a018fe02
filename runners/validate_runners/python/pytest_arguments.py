"""What we keep of the arguments that a project's own commands give to pytest."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from validate_core.api import Tree, globs, is_within, join_path
from validate_runners.common.own_checks.expansion import is_unresolved
from validate_runners.common.own_checks.model import Step
from validate_runners.common.own_checks.tool_uses import relative_words

#: The options that say how tests are found and loaded. The rest report, or need a plugin.
_LOADING = (
    *("-W", "-c", "-o", "--override-ini", "--rootdir", "--import-mode", "--doctest-glob"),
    *("--ds", "--dc", "--asyncio-mode"),
)
_SELECTING = ("-m", "-k", "--ignore", "--ignore-glob", "--deselect")
_SWITCHES = ("--doctest-modules", "--strict", "--strict-markers", "--strict-config")
_OTHER_VALUES = re.compile(
    r"-[pnr]|--(cov(-report|-config|-fail-under)?|junit-?xml|html|basetemp|tb|durations|maxfail|dist)"
)
_OTHER_SWITCHES = re.compile(r"-[vqxsl]+|-r\w+|--.*=.*|--(verbose|quiet|cov-branch|cov-append)")


class _Arguments(NamedTuple):
    #: Each with its value.
    options: list[tuple[str, ...]]
    #: Empty if it names none, or if we can't be sure of them: pytest then finds all tests.
    paths: list[str]


def joined(tree: Tree, first: Step, binding: Sequence[Step]) -> str:
    """Return the options of `first`. A test is left out only if all of `binding` leave it out."""
    parsed = [_read(tree, step) for step in binding]
    words = [
        word
        for option in _read(tree, first).options
        if option[0].partition("=")[0] not in _SELECTING or all(option in p.options for p in parsed)
        for word in option
    ]
    named = [path for each in parsed for path in each.paths] if all(p.paths for p in parsed) else []
    outermost = (p for p in named if not any(p != other and is_within(p, other) for other in named))
    return shlex.join([*words, *(path for path in dict.fromkeys(outermost) if path != ".")])


def _read(tree: Tree, step: Step) -> _Arguments:
    words = list(relative_words(step, step.words[1:]))
    found, is_sure = _Arguments([], []), True
    while words:
        word = words.pop(0)
        name, has_value = word.partition("=")[0], bool(words) and not words[0].startswith("-")
        if word in (*_LOADING, *_SELECTING) and words:
            found.options.append((word, words.pop(0)))
        elif name in (*_LOADING, *_SELECTING, *_SWITCHES) or word.startswith("-W"):
            found.options.append((word,))
        elif word.startswith("--") and _is_the_projects(tree, name):
            takes_next = has_value and "=" not in word and not _files(tree, step, words[0])
            found.options.append((word, words.pop(0)) if takes_next else (word,))
        elif _OTHER_VALUES.fullmatch(word):
            del words[:has_value]
        elif word.startswith("-"):
            is_sure &= not has_value or bool(_OTHER_SWITCHES.fullmatch(word))
        else:
            is_sure &= bool(files := _files(tree, step, word))
            found.paths.extend(files)
    options = [option for option in found.options if not any(map(is_unresolved, option))]
    return _Arguments(options, found.paths if is_sure else [])


def _is_the_projects(tree: Tree, option: str) -> bool:
    """Return whether a `conftest.py` defines the option, as one that runs slow tests too."""
    spelled = re.compile(rf"""addoption\([^)]*["']{re.escape(option)}["']""")
    return any(spelled.search(tree.read_source(path)) for path in tree.named("conftest.py"))


def _files(tree: Tree, step: Step, word: str) -> list[str]:
    """Return the files or the folder that a word names, from the step's folder."""
    path = join_path(step.folder, word)
    if path in tree or tree.under(path):
        return [posixpath.normpath(word)]
    matching = (each for each in tree.files if globs.matches(each, path)) if "*" in word else ()
    return [posixpath.relpath(each, step.folder) for each in matching]
