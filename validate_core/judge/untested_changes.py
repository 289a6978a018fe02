"""Finding the changed source files whose project has tests that no check ran."""

from __future__ import annotations

import functools
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from validate_core.change.tree import Tree, folder_of, is_within, join_path
from validate_core.host.language_lookup import all_languages, language_affected_by
from validate_core.host.languages import Language
from validate_core.judge.suite_logs import SuiteLog
from validate_core.plan.calls import ANYWHERE
from validate_core.plan.projects import Projects
from validate_core.plan.suite_runs import SuiteRun, suite_runs
from validate_core.records.check import Check, check_id_for
from validate_core.records.finding import Finding, fingerprint
from validate_core.records.result import Result
from validate_core.records.run import Plan
from validate_core.session import Session

_MOST_NAMED = 5


@dataclass
class _Suite:
    """A project's tests, and the changed files that wait for them."""

    projects: Projects
    folder: str
    tests: list[str]
    changed: list[str] = field(default_factory=list)
    #: By check, the line of its log that contradicts its pass. The parts of a suite share it.
    contradicting_lines: dict[str, str] = field(default_factory=dict)

    def parts(self) -> Iterator[_Suite]:
        """Yield the parts that a check must each reach."""
        if not self.projects.language.test_files.by_folder:
            yield self
            return
        beside = _by_folder(self.tests)
        for folder, changed in _by_folder(self.changed).items():
            yield replace(self, tests=beside.get(folder, self.tests), changed=changed)


def find_untested(session: Session, plan: Plan, results: Sequence[Result]) -> Iterator[Finding]:
    """Yield a finding for each project whose tests no check ran, or with no `results` would."""
    finder = _SuiteFinder(session, plan)
    by_id = {result.check_id: result for result in results}
    for suite in finder.suites():
        waiting = [
            part
            for part in suite.parts()
            if not any(finder.ran(part, each, by_id.get(each.check_id)) for each in plan.checks)
        ]
        if waiting:
            tests = list(dict.fromkeys(path for part in waiting for path in part.tests))
            changed = [path for part in waiting for path in part.changed]
            yield _finding(replace(suite, tests=tests, changed=changed), session)


class _SuiteFinder:
    def __init__(self, session: Session, plan: Plan) -> None:
        self._session = session
        self._plan = plan
        self._change = change = session.change
        self._now = functools.cache(lambda language: Projects(change.tree, language))
        self._before = functools.cache(lambda language: Projects(change.base_tree, language))
        self._tests = functools.cache(self._find_tests)
        self._runs: dict[str, list[SuiteRun]] = {}

    def suites(self) -> list[_Suite]:
        found: dict[tuple[str, str], _Suite] = {}
        for path in sorted(self._change.paths.union(self._session.workspace.claimed())):
            if suite := self._suite_of(path) or self._embedding_suite(path):
                key = (suite.projects.language.name, suite.folder)
                found.setdefault(key, suite).changed.append(path)
        return list(found.values())

    def ran(self, suite: _Suite, check: Check, result: Result | None) -> bool:
        """Return whether `check` ran the suite.

        A check that failed or has no result counts if it set out to, since it blocks anyway.
        """
        tree, language = self._change.tree, suite.projects.language
        if check.check_id not in self._runs:
            self._runs[check.check_id] = suite_runs(check, tree, self._session.host.runners)
        runs = self._runs[check.check_id]
        tests = (result.tests or ()) if result else ()
        places = {test.place.path if test.place else "" for test in tests}
        run_in = {test.place.path for test in tests if test.place and test.outcome != "skipped"}
        if not run_in.isdisjoint(suite.tests) or any(_is_in_suite(suite, path) for path in run_in):
            return True
        if language.is_extension_language and _is_named_by(suite, run_in, tree):
            return True
        if result and result.status == "pass" and places and all(path in tree for path in places):
            # Its report names every test's file, and that outweighs what its command suggests.
            reported = {language_affected_by(path) for path in places}
            if None not in reported:
                is_own = not check.declared_at and check.cwd == suite.folder
                runs = [r for r in runs if r.language and (is_own or r.language not in reported)]
        elif tests and check.command and not runs:
            runs = [SuiteRun(None, check.cwd)]
        is_meant = _any_reaches(runs, suite)
        if result is None or not check.command:
            return is_meant
        log = self._log(result)
        if not is_meant:
            is_elsewhere = any(run.language == language for run in runs)
            if is_elsewhere or not (is_within(suite.folder, check.cwd) and log.shows(language)):
                return False
        if (
            result.status == "pass"
            and not tests
            and (line := self._contradicting_line(suite, check, log))
        ):
            suite.contradicting_lines[check.check_id] = " ".join(line.split())
            return False
        return True

    def _contradicting_line(self, suite: _Suite, check: Check, log: SuiteLog) -> str | None:
        """Return the line of a passing check's log that says these tests failed or didn't run."""
        tree, language = self._change.tree, suite.projects.language
        if (idle := log.idle_targets()) and not log.shows(language):
            runs = suite_runs(check, tree, self._session.host.runners, idle)
            if not _any_reaches(runs, suite):
                return next(iter(idle.values()))
        if language.test_files.by_folder:
            return log.failure(language) or log.empty_package(suite.tests, suite.projects, tree)
        return log.failure(language) or log.empty_run(language)

    def _suite_of(self, path: str) -> _Suite | None:
        language = language_affected_by(path)
        if language is None:
            return None
        if path not in self._change.tree and self._was_removed_with_project(path, language):
            return None
        for projects in self._hosts(path, language):
            if projects.is_auxiliary(path):
                return None
            # A part with no tests of its own is tested, if at all, by the project around it.
            for folder in projects.enclosing(path):
                if tests := self._tests(
                    projects.language, folder, projects.project_of(path) == folder
                ):
                    tests = self._without_left_out(tests, path)
                    return _Suite(projects, folder, tests) if tests else None
        return None

    def _embedding_suite(self, path: str) -> _Suite | None:
        """Return the suite of the source file that has the data file at `path` compiled in."""
        for language in all_languages():
            if source := language.embedding_source(self._change.tree, path):
                return self._suite_of(source)
        return None

    def _hosts(self, path: str, language: Language) -> list[Projects]:
        """Return the projects of each language that may compile the file, the nearest first."""
        if not language.is_extension_language:
            return [self._now(language)]
        candidates = map(self._now, all_languages())
        hosts = [each for each in candidates if each.project_of(path) in each.folders]
        hosts.sort(key=lambda each: (-len(each.project_of(path)), each.language is not language))
        return [*hosts, self._now(language)]

    def _was_removed_with_project(self, path: str, language: Language) -> bool:
        before, now = self._before(language), self._now(language)
        home = before.project_of(path)
        if home in before.folders and home not in now.folders:
            return True
        return not self._change.tree.under(home, *language.suffixes)

    def _find_tests(self, language: Language, folder: str, is_home: bool) -> list[str]:
        """Return the project's tests, else its subprojects', else those that the change removed."""
        projects = self._now(language)
        tests = list(projects.tests_under(folder))
        own = [path for path in tests if projects.project_of(path) == folder]
        if own and is_home:
            return own
        # Loose files are no part of the projects that lie beside them.
        if tests and folder in projects.folders:
            return tests
        before = self._before(language)
        edited = (file.old_path for file in self._change.files if file.status != "renamed")
        olds = (path for path in edited if path and path.endswith(language.suffixes))
        return [
            path for path in olds if before.project_of(path) == folder and before.holds_tests(path)
        ]

    def _without_left_out(self, tests: list[str], changed: str) -> list[str]:
        """Return `tests` without those of other projects, where the plan has left some out."""
        projects = self._plan.projects if self._plan.left_out else ()
        others = tuple(f"{folder}/" for folder in projects if not is_within(changed, folder))
        return [path for path in tests if not path.startswith(others)] if others else tests

    def _log(self, result: Result) -> SuiteLog:
        """Return the log of `result`, which may be that of a run in a copy."""
        name = result.raw_log_path.rpartition("results/")[2] or f"{result.check_id}.log"
        return SuiteLog(self._session.staging / "results" / name)


def _by_folder(paths: Sequence[str]) -> dict[str, list[str]]:
    grouped: dict[str, list[str]] = {}
    for path in paths:
        grouped.setdefault(folder_of(path), []).append(path)
    return grouped


def _is_in_suite(suite: _Suite, path: str) -> bool:
    projects = suite.projects
    return (
        language_affected_by(path) is projects.language
        and projects.project_of(path) == suite.folder
    )


def _is_named_by(suite: _Suite, drivers: Iterable[str], tree: Tree) -> bool:
    """Return whether a test that ran names a file of the suite, as one that compiles it does."""
    names = {path.rpartition("/")[2] for path in suite.tests}
    words = (re.findall(r"[\w.-]+", tree.read_source(path)) for path in drivers)
    return not all(map(names.isdisjoint, words))


def _any_reaches(runs: Sequence[SuiteRun], suite: _Suite) -> bool:
    language = suite.projects.language
    return any(run.language in (language, None) and _reaches(run, suite) for run in runs)


def _reaches(run: SuiteRun, suite: _Suite) -> bool:
    if run.folder == ANYWHERE:
        return True
    projects = suite.projects
    manifests = projects.language.layout.manifests
    named = [folder_of(p) if p.endswith(manifests) else p for p in run.paths]
    # A path with no tests in it is a setting, or a script, and doesn't choose what runs.
    chosen = [p for p in named if projects.holds_tests(p) or any(projects.tests_under(p))]
    for target in chosen or [run.folder]:
        start = projects.project_of(join_path(target, "_"))
        descends = run.language is None or run.is_recursive or projects.is_workspace(start)
        for test in suite.tests:
            if is_within(test, target) and (descends or projects.project_of(test) == start):
                return True
        # Most tools find their project from any folder in it.
        finds_project = not (chosen or projects.language.test_files.by_folder)
        if finds_project and start == suite.folder and start in projects.folders:
            return True
    return False


def _finding(suite: _Suite, session: Session) -> Finding:
    tree, language = session.change.tree, suite.projects.language
    verb = "passed" if suite.contradicting_lines else "ran"
    lines = [
        f"{_listed(suite.changed)} changed, but no check {verb} the {language.title} tests"
        + ("" if suite.folder == "." else f" of {suite.folder}"),
        f"they {'are' if suite.tests[0] in tree else 'were'} in {_listed(suite.tests)}",
        *(
            f"`{check}` exited 0, but its log says: {line}"
            for check, line in suite.contradicting_lines.items()
        ),
    ]
    name = re.sub(r"\W+", "-", language.title.lower()).strip("-")
    keys = [f"check_id: {check_id_for(f'{name}-tests', suite.folder)}", "class: tests"]
    keys += [f"cwd: {json.dumps(suite.folder)}"] if suite.folder != "." else []
    keys.append(f"command: {language.commands.test}")
    declare = "Declare the check that runs them in validate.yaml, such as:\nchecks:\n  - "
    declare += "\n    ".join(keys)
    content = [(path, tree.entries.get(path)) for path in suite.changed]
    return Finding(
        kind="tests-not-run",
        id="plan",
        citation="\n".join(lines),
        location=next((path for path in suite.changed if path in tree), suite.changed[0]),
        fingerprint=fingerprint("tests-not-run", language.title, suite.folder, content),
        advice="Make that command run them, and fail when they do."
        if suite.contradicting_lines
        else declare,
        # Safe: with --manifest the caller chose the checks, and `validate status` says so.
        blocks=not session.request.manifest,
        acceptable=True,
    )


def _listed(paths: Sequence[str]) -> str:
    more = len(paths) - _MOST_NAMED
    return ", ".join(paths[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
