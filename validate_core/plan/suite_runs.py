"""Works out which tests a check is meant to run, from its runner or its command."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from validate_core.change.tree import Tree, join_path
from validate_core.host.interfaces import Runner
from validate_core.host.language_lookup import (
    all_languages,
    any_of,
    combined_pattern,
    language_affected_by,
    language_of,
)
from validate_core.host.languages import Language
from validate_core.plan.calls import ANYWHERE, Call, calls_of
from validate_core.records.check import Check

TEST_CLASSES = ("tests", "coverage")
#: These run no tests, whatever their arguments are called. The languages add their own.
_OTHER_PROGRAMS = (
    r"echo|printf|test|true|:|exit|set|export|for|which|type|ls|cat|grep|rg|find|rm|mkdir|cp|mv"
    r"|touch|git|\w*lint\w*"
)
_RUNS_NO_TESTS = r" (--list|--version|--help|--dry-run)( |$)|\bapt-get (install|add|get|i)\b"
_TEST_WORD = re.compile(r"(.*[-_:/+.]|run|unit)?(tests?|specs?)([-_:./].*)?", re.IGNORECASE)
_TASK_RUNNERS = ("make", "gmake", "just", "task")


@dataclass(frozen=True)
class SuiteRun:
    """One start of a test tool."""

    #: None if it only says that it runs tests, as `bazel test` does.
    language: Language | None
    #: Where it starts; ANYWHERE if that is not known.
    folder: str
    #: The repository's files and folders that it names.
    paths: tuple[str, ...] = ()
    #: It asks for every project of its workspace.
    is_recursive: bool = False


def suite_runs(
    check: Check, tree: Tree, runners: Mapping[str, Runner], idle_targets: Collection[str] = ()
) -> list[SuiteRun]:
    """Return the test runs of a check. `idle_targets` are those for which make did nothing."""
    calls = calls_of(check.command, check.cwd, tree) if check.command else ()
    calls = tuple(_without_idle_targets(call, idle_targets) for call in calls)
    runs = list(_runs(calls, tree))
    if runs or check.check_class not in TEST_CLASSES:
        return runs
    # Its class says that it runs tests, and its runner or its programs say in which language.
    runner = runners.get(check.runner)
    if runner and runner.suffixes:
        languages = {language_of(f"a{suffix}") for suffix in runner.suffixes} - {None}
    elif calls:
        languages = {_script_language(call) for call in calls if not _never_runs_tests(call)}
    else:
        languages = set() if check.surface_check else {None}
    return [SuiteRun(language, check.cwd) for language in languages]


def _without_idle_targets(call: Call, idle_targets: Collection[str]) -> Call:
    targets = [word for word in call.words[1:] if not re.match(r"-|\w+=|\d+$", word)]
    if call.program in ("make", "gmake") and targets:
        tested = [target for target in targets if _TEST_WORD.fullmatch(target)] or targets
        if all(target in idle_targets for target in tested):
            return Call(("true",), call.folder)
    return replace(
        call, inner=tuple(_without_idle_targets(each, idle_targets) for each in call.inner)
    )


def _runs(calls: Sequence[Call], tree: Tree) -> Iterator[SuiteRun]:
    for call in calls:
        if call.program == "for":
            # A loop over test scripts, each of which its body runs.
            globs = (word for word in call.words if "*" in word and _TEST_WORD.fullmatch(word))
            yield from (SuiteRun(_language_of_file(glob), call.folder) for glob in globs)
        if _never_runs_tests(call):
            continue
        if inner := list(_runs(call.inner, tree)):
            yield from inner
            continue
        text = " ".join(call.words)
        languages: list[Language | None] = [
            language
            for language in all_languages()
            if re.search(language.commands.runs_tests, text)
        ]
        if not languages and _is_named_for_tests(call, tree):
            languages = [_script_language(call)]
        is_recursive = not {"--workspace", "--all"}.isdisjoint(call.words)
        for language in languages:
            yield SuiteRun(language, call.folder, _named_paths(call, tree), is_recursive)


def _never_runs_tests(call: Call) -> bool:
    is_script = "/" in call.words[0] and "bin/" not in call.words[0]
    if _other_programs().fullmatch(call.program) and not is_script:
        return True
    if _is_task_runner(call.program) and call.inner:
        return all(map(_never_runs_tests, call.inner))
    return bool(_runs_no_tests().search(" ".join(call.words)))


def _is_named_for_tests(call: Call, tree: Tree) -> bool:
    """Return whether its program, script or task is named for tests. A folder doesn't count."""
    if _TEST_WORD.fullmatch(call.program) or call.words[:2] == ("make", "check"):
        return True
    takes_task = _is_task_runner(call.program)
    is_interpreter = call.program in ("sh", "bash") or _script_language(call)
    runs_script = is_interpreter and "-m" not in call.words and not _managed_language(call)
    for word in call.words[1:]:
        path = join_path(call.folder, word)
        is_operand = ("/" in word and word[:2] != "//") or path in tree or tree.under(path)
        counts = takes_task or not is_operand or runs_script
        if counts and not word.startswith("-") and _TEST_WORD.fullmatch(word):
            return True
    return False


def _script_language(call: Call) -> Language | None:
    """Return the language of the script that the call runs."""
    if language := _managed_language(call):
        return language
    for language in all_languages():
        if re.fullmatch(language.commands.interpreters, call.program):
            return language
    return _language_of_file(call.program)


def _managed_language(call: Call) -> Language | None:
    """Return the language whose package manager the call starts."""
    for language in all_languages():
        if call.program in language.commands.package_managers:
            return language
    return None


def _is_task_runner(program: str) -> bool:
    if program in _TASK_RUNNERS:
        return True
    return any(program in language.commands.task_runners for language in all_languages())


def _language_of_file(script: str) -> Language | None:
    """Return a script's language, or None for a shell script, which may start anything."""
    language = language_affected_by(script)
    return language if language and language.layout.manifests else None


def _named_paths(call: Call, tree: Tree) -> tuple[str, ...]:
    """Return the repository's files and folders that the call selects."""
    if call.folder == ANYWHERE:
        return ()
    spelled = (re.sub(r"^--[\w-]+=|::.*|/?\.\.\.$|/[^/]*\*.*", "", w) for w in call.words[1:])
    paths = (join_path(call.folder, word) for word in spelled if word not in ("test", ""))
    named = [path for path in paths if path in tree or tree.under(path)]
    for language in all_languages():
        named += language.selected_paths(tree, call.words)
    return tuple(named)


@combined_pattern
def _other_programs() -> str:
    return any_of([_OTHER_PROGRAMS, *(each.commands.other_programs for each in all_languages())])


@combined_pattern
def _runs_no_tests() -> str:
    return any_of([_RUNS_NO_TESTS, *(each.commands.runs_no_tests for each in all_languages())])
