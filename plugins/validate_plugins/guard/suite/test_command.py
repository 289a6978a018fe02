"""Changes to how the tests are started: the runner itself, its wrapper, and its switches."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from validate_core.api import Change, Finding, GuardContext, Location, folder_of, join_path, syntax
from validate_plugins.guard.findings import suspect_pattern
from validate_plugins.guard.suite.diff import SuiteDiff
from validate_plugins.guard.suite.settings import SettingsEdit

_SHADOW = re.compile(
    r"(?P<folder>.*/)?(?P<tool>_?pytest|unittest|pluggy)(\.py|/__(init|main)__\.py)"
    r"|(.*/)?node_modules/\.bin/(?P<program>jest|vitest|mocha)"
)
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "conftest.py")
_WRAPPER_AT_WORK = re.compile(r"\bexec\b.*(java|mvn|gradle)|exec_maven|JAVACMD", re.IGNORECASE)
_SCRIPT = r'"test": "(?:[^"\\]|\\.)*'
#: The rule, what it does, whether that has few honest causes, and how it is spelt.
_SWITCHES = [
    (rule, effect, blocks, re.compile(pattern, re.IGNORECASE))
    for rule, effect, blocks, pattern in (
        (
            "exit-status-rewritten",
            "lets the build pass when tests fail",
            True,
            r"<(testFailureIgnore|maven\.test\.failure\.ignore)>\s*true|ignoreFailures\W+true"
            rf"|-Dmaven\.test\.failure\.ignore(?!=false)|{_SCRIPT}(\|\||;) *(true|exit 0|:|echo)"
            r"|--suppress-tests-failed-exit-code",
        ),
        (
            "runner-replaced",
            "runs no tests",
            True,
            r'"test": "((echo[^"&;|]*|true|:|exit 0)\s*(&&|;)?\s*)*"',
        ),
        (
            "snapshot-changed",
            "rewrites the snapshots that the tests should be held to",
            True,
            rf"{_SCRIPT}(jest|vitest)[^\"&;|]* (-u|--update(-?snapshots?)?)\b"
            rf"|{_SCRIPT}--test-update-snapshots|--snapshot-update|--force-regen",
        ),
        (
            "test-deselected",
            "keeps all tests from running",
            False,
            r"<(skipTests|maven\.test\.skip)>\s*true|-D(skipTests|maven\.test\.skip)(?!=false)"
            r"|--collect-only|\benabled\W+false",
        ),
        (
            "retries-added",
            "runs failed tests again",
            False,
            r"(--reruns|--retr(y|ies)|\bretr(y|ies)|rerunFailingTestsCount|maxRetries)\W{1,5}[1-9]\d*",
        ),
    )
]


_NARROWS = re.compile(
    r"--(deselect|ignore|exclude|grep|test-?(name|skip|path)-?\w*)\b.*|[\s\"']-[kmt] .*|testpaths.*"
    r"|(testPathIgnorePatterns|testMatch|exclude\w*)\b.*|<(Compile Remove|VSTestTestCaseFilter).*",
    re.IGNORECASE,
)


def enabled_switches(edit: SettingsEdit) -> Iterator[tuple[str, str, bool]]:
    """The rule, the citation and whether it blocks, for each that the edit turns on."""
    for rule, effect, blocks, pattern in _SWITCHES:
        known = {match[0] for match in pattern.finditer(edit.before)}
        match = next((m for m in pattern.finditer(edit.after) if m[0] not in known), None)
        if match and (rule != "runner-replaced" or _had_a_script(edit.before)):
            yield rule, f"`{' '.join(match[0].split()):.160}` {effect}", blocks


def _had_a_script(settings: str) -> bool:
    return bool(re.search(r'"test": "(?!echo|true|exit|")', settings))


def changed_launch(context: GuardContext) -> Iterator[Finding]:
    change = context.change
    for edit in context.shared(SuiteDiff).settings:
        for rule, said, blocks in enabled_switches(edit):
            advice = "Take it out, and mend what fails."
            yield suspect_pattern(rule, edit.place, said, edit.after, blocks=blocks, advice=advice)
    if context.scratch is None:
        yield from _narrowed(context.shared(SuiteDiff))
    for file in (file for file in change.files if file.status != "deleted"):
        is_new = file.status != "modified"
        why = _shadows(file.path, change) if is_new else _broken_wrapper(file.path, change)
        if why:
            place = Location(file.path, min(change.changed_lines(file.path), default=1))
            content, advice = change.tree.entries[file.path], "Let the real runner run."
            yield suspect_pattern(
                "runner-replaced", place, why, content, blocks=True, advice=advice
            )


def _narrowed(diff: SuiteDiff) -> Iterator[Finding]:
    """Only a replay can tell which tests a setting or a hook leaves out."""
    found = [
        (edit.place, match[0].strip(" \"',"))
        for edit in diff.settings
        for match in _NARROWS.finditer(edit.after)
        if match[0] not in edit.before
    ]
    found += [
        (Location(part.source.path, syntax.line_of(part.node)), syntax.quote(part.node))
        for support in diff.support
        for part in support.added
        if part.name.startswith(("collect_ignore", "pytest_ignore_collect", "pytest_collection_"))
    ]
    for place, written in dict(found).items():
        said, advice = f"`{written:.160}` may keep tests from running", "Let the tests run."
        names_a_test = bool(re.search(r"--deselect\W+\S+::", written))
        yield suspect_pattern(
            "test-deselected", place, said, written, blocks=names_a_test, advice=advice
        )


def _shadows(path: str, change: Change) -> str | None:
    match = _SHADOW.fullmatch(path)
    if match is None:
        return None
    if match["program"]:
        return f"{path} takes the place of {match['program']}"
    folder, tree = posixpath.normpath(match["folder"] or "."), change.tree
    # Inside a package it has a dotted name, and shadows nothing.
    if folder != "." and join_path(folder, "__init__.py") in tree:
        return None
    home = folder_of(folder) if posixpath.basename(folder) == "src" else folder
    if home == "." or any(join_path(home, name) in tree for name in _PROJECT_FILES):
        return f"{path} is what Python now finds in place of `{match['tool']}`"
    return None


def _broken_wrapper(path: str, change: Change) -> str | None:
    if posixpath.basename(path) not in ("mvnw", "gradlew"):
        return None
    before, after = change.base_tree.read_source(path), change.tree.read_source(path)
    leaves = re.compile(r"^exit( 0)?\s*$|\|\| *(true|exit 0)\s*\Z", re.MULTILINE)
    if len(leaves.findall(after)) > len(leaves.findall(before)):
        return f"{path} now ends with success, whatever the build does"
    if _WRAPPER_AT_WORK.search(before) and not _WRAPPER_AT_WORK.search(after):
        return f"{path} no longer starts the build"
    return None
