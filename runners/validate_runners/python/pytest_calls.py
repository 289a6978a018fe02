"""Whether a bar's call of pytest is the planned suite, a part of it, or another run."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace

from validate_core.api import Check, Tree, is_within, join_path
from validate_runners.common.own_checks import answers
from validate_runners.common.own_checks.answers import Answer, Query
from validate_runners.python import suites
from validate_runners.python.projects import own_files, owner, python_projects
from validate_runners.python.tool_settings import pytest_settings

#: These report, measure or spread the tests, and leave the outcome as it is.
_REPORTING = re.compile(
    r"-[vqxsl]+|-r\w+|-n\w+|-pno:cacheprovider|--(verbose|quiet|exitfirst|showlocals|ff|no-cov"
    r"|cov-(branch|append)|no-(header|summary)|disable-(pytest-)?warnings|self-contained-html"
    r"|cache-clear|no-cov-on-fail|failed-first|full-trace)"
)
_REPORTING_VALUES = re.compile(
    r"-[nr]|--(cov(-report|-config|-fail-under|-context)?|junit-?xml|html|tb|durations(-min)?|maxfail"
    r"|dist|numprocesses|color|capture|alluredir|log-(cli-)?level)"
)
_VALUES = (
    "-m",
    "-k",
    "-c",
    "-o",
    "-p",
    "-W",
    "--ignore",
    "--ignore-glob",
    "--deselect",
    "--rootdir",
)
_SELECTS = re.compile(r"(^|\s)(-[mkco]|--(ignore|deselect|override-ini))")
_HIDES_FILES = re.compile(r"collect_ignore|pytest_ignore_collect|pytest_collection_modifyitems")


@dataclass(frozen=True)
class PytestCall:
    #: Where it starts.
    folder: str
    #: Those that decide which tests run and how, each with its value.
    options: tuple[tuple[str, ...], ...]
    #: Its files, folders and tests, from the root.
    paths: tuple[str, ...]
    env: str = ""

    @classmethod
    def of(cls, query: Query, folder: str, words: Sequence[str], env: str = "") -> PytestCall:
        options: list[tuple[str, ...]] = []
        paths, rest = [], list(words)
        while rest:
            word = rest.pop(0)
            has_value = rest and not rest[0].startswith("-") and "=" not in word
            if not word.startswith("-"):
                paths.append(join_path(folder, word))
            elif _REPORTING_VALUES.fullmatch(word.partition("=")[0]):
                del rest[: bool(has_value)]
            elif _REPORTING.fullmatch(word):
                continue
            elif has_value and (word in _VALUES or not _is_path(query, folder, rest[0])):
                options.append((word, rest.pop(0)))
            else:
                options.append((word,))
        kept = tuple(each for each in options if each != ("-p", "no:cacheprovider"))
        return cls(folder, kept, tuple(paths), env)

    @property
    def selects(self) -> bool:
        return any(_SELECTS.match(option[0]) for option in self.options)


def answer(query: Query, call: PytestCall) -> Answer:
    tree, projects = query.tree, python_projects(query.tree)
    call = replace(call, paths=tuple(path for each in call.paths for path in _matches(tree, each)))
    owners = {owner(path.partition("::")[0], projects) for path in call.paths or [call.folder]}
    project = next(iter(owners)) if len(owners) == 1 else None
    planned = [check for check in query.suites("python") if check.tool == "pytest"]
    # From above, pytest also finds the tests of the projects inside.
    roots = call.paths or [call.folder]
    inner = [c for c in planned if c.cwd != project and any(is_within(c.cwd, r) for r in roots)]
    if project is None and inner and not (call.options or call.paths):
        return Answer(inner)
    for check in (each for each in planned if each.cwd == project):
        own = _call_of(query, check)
        if own is None or not _does_as_much(own, call):
            continue
        wanted, run = _files(tree, check.cwd, call), _files(tree, check.cwd, own)
        if wanted == run and _names_only_tests(tree, call, own):
            return Answer([check, *(inner if not call.options else ())])
        is_part = wanted and wanted <= run and not (own.selects or _may_hide(tree, check.cwd))
        is_part = is_part and not query.may_skip(wanted)
        if is_part and call.paths and not (query.needs_number or call.options):
            return Answer(tests=call.paths)
    return Answer([check_in(query, project or call.folder, call)])


def check_in(query: Query, project: str, call: PytestCall | None = None) -> Check:
    """Return a new check that runs pytest, and never unittest in its place."""
    call = call or PytestCall(project, (), ())
    words = [word for option in call.options for word in option]
    words += [os.path.relpath(path, call.folder) for path in call.paths]
    start = call.folder if call.folder != project else ""
    options = {"framework": "pytest", "args": shlex.join(words), "start": start, "env": call.env}
    given = {key: value for key, value in options.items() if value}
    return completed(query, Check("", "python", "tests", cwd=project, options=given), "pytest")


def completed(query: Query, check: Check, tool: str) -> Check:
    return replace(suites.complete(check, query.context), tool=tool, locks=answers.ALONE)


def _is_path(query: Query, folder: str, word: str) -> bool:
    return bool(word) and query.has_path(folder, word.partition("::")[0])


def _matches(tree: Tree, path: str) -> list[str]:
    """Return what the shell would make of a glob."""
    pattern = re.escape(path).replace(r"\*", "[^/]*")
    found = [each for each in tree.files if re.fullmatch(pattern, each)] if "*" in path else []
    return found or [path]


def _call_of(query: Query, check: Check) -> PytestCall | None:
    words = check.options.get("args", "")
    if check.command:
        plain = re.fullmatch(r"(?:python3? -m )?pytest((?: [^|&;<>$\"'\\]*)?)", check.command)
        if not plain:
            return None
        words = plain[1]
    folder = check.options.get("start") or check.cwd
    return PytestCall.of(query, folder, shlex.split(words), check.options.get("env", ""))


def _does_as_much(planned: PytestCall, call: PytestCall) -> bool:
    """A planned option that is only stricter, such as `-W error`, blocks in any case."""
    more = replace(planned, options=tuple(set(planned.options) - set(call.options)))
    has_variables = set(shlex.split(call.env)) <= set(shlex.split(planned.env))
    return set(call.options) <= set(planned.options) and not more.selects and has_variables


def _files(tree: Tree, project: str, call: PytestCall) -> set[str]:
    """Return the test files that the call reads."""
    sources = list(suites.test_sources(tree, project))
    settings = pytest_settings(tree, project)
    listed = settings.listing(sources) if settings and settings.folder == call.folder else ()
    roots = [path.partition("::")[0] for path in call.paths] or listed or [call.folder]
    return {path for path in sources if any(is_within(path, root) for root in roots)}


def _names_only_tests(tree: Tree, call: PytestCall, planned: PytestCall) -> bool:
    """Return whether it names no single test, nothing absent, and no files that are hidden."""
    if set(call.paths) == set(planned.paths):
        return True
    settings = pytest_settings(tree, call.folder)
    ignored = answers.values_of(" ".join(settings.words("addopts")), "--ignore") if settings else []
    ignored += settings.words("norecursedirs") if settings else []
    hidden = [join_path(call.folder, each) for each in ignored]
    return all(
        (path in tree or tree.under(path)) and not any(is_within(path, each) for each in hidden)
        for path in call.paths
    )


def _may_hide(tree: Tree, project: str) -> bool:
    """Return whether the project's settings may keep some tests out of a plain run."""
    settings = pytest_settings(tree, project)
    if settings and (
        settings.words("norecursedirs") or _SELECTS.search(" ".join(settings.words("addopts")))
    ):
        return True
    hooks = (path for path in own_files(tree, project) if path.endswith("conftest.py"))
    return any(_HIDES_FILES.search(tree.read_source(path)) for path in hooks)
