"""What the log of a command with no report says about the tests that it set out to run."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from validate_core.change.tree import Tree
from validate_core.host.language_lookup import all_languages
from validate_core.host.languages import Language
from validate_core.jobs.process_result import ProcessResult
from validate_core.plan.projects import Projects

_UP_TO_DATE = re.compile(r"g?make: (?:.(\S+). is up to date|Nothing to be done for .(\S+).)\.$")
_SOME_PASSED = r"(?i)\b[1-9]\d* (tests? |specs? )?pass|\bpass(ed)?:? +[1-9]"


class SuiteLog:
    def __init__(self, path: Path) -> None:
        self._path = path

    def shows(self, language: Language) -> bool:
        """Return whether the language's test tool ran a test, through whatever started it."""
        return bool(self._matching(language.test_output.passed))

    def idle_targets(self) -> dict[str, str]:
        """Return the targets for which make did nothing, each with the line that says so."""
        found = filter(None, map(_UP_TO_DATE.match, self._matching(r"^g?make: ")))
        return {said[1] or said[2]: said[0] for said in found}

    def failure(self, language: Language) -> str | None:
        """Return the last summary, if it has failures. Earlier ones may have been retried."""
        summaries = self._matching(f"{language.test_output.passed}|{language.test_output.failed}")
        is_failure = summaries and re.search(language.test_output.failed, summaries[-1])
        return summaries[-1] if is_failure else None

    def empty_run(self, language: Language) -> str | None:
        """Return the line that says that no test ran, unless another line may count one."""
        said = self._matching(language.test_output.no_tests)
        if not said or self.shows(language):
            return None
        for line in self._matching(_SOME_PASSED):
            if not any(re.search(other.test_output.passed, line) for other in all_languages()):
                return None
        return said[0]

    def empty_package(self, tests: Sequence[str], projects: Projects, tree: Tree) -> str | None:
        """Return the line that says that none of `tests`, which are one folder's, ran."""
        project = projects.project_of(tests[0])
        return projects.language.untested_folder_line(tree, project, tests, self._matching)

    def _matching(self, pattern: str) -> list[str]:
        lines = ProcessResult(0, self._path, 0).lines() if self._path.is_file() else ()
        return list(filter(re.compile(pattern).search, lines))
