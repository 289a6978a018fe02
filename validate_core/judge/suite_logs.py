"""What the log of a command with no report says about the tests that it set out to run."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from validate_core.change.tree import Tree, folder_of, join_path
from validate_core.jobs.process_result import ProcessResult
from validate_core.plan.languages import LANGUAGES, Language
from validate_core.plan.projects import Projects

_UP_TO_DATE = re.compile(r"g?make: (?:.(\S+). is up to date|Nothing to be done for .(\S+).)\.$")
_SOME_PASSED = r"(?i)\b[1-9]\d* (tests? |specs? )?pass|\bpass(ed)?:? +[1-9]"
#: Go tests that need a service or another system, and that a plain run is meant to leave out.
_GO_OPTIONAL = re.compile(
    r"^//go:build .*(?<![!\w])(integration|e2e|acceptance|slow|linux|darwin|windows)", re.MULTILINE
)


class SuiteLog:
    def __init__(self, path: Path) -> None:
        self._path = path

    def shows(self, language: Language) -> bool:
        """Whether the language's test tool ran a test, through whatever started it."""
        return bool(self._matching(language.prints))

    def idle_targets(self) -> dict[str, str]:
        """The targets for which make did nothing, each with the line that says so."""
        found = filter(None, map(_UP_TO_DATE.match, self._matching(r"^g?make: ")))
        return {said[1] or said[2]: said[0] for said in found}

    def failure(self, language: Language) -> str | None:
        """The last summary, if it has failures. Earlier ones may be retried, or a test's output."""
        summaries = self._matching(f"{language.prints}|{language.prints_failure}")
        is_failure = summaries and re.search(language.prints_failure, summaries[-1])
        return summaries[-1] if is_failure else None

    def empty_run(self, language: Language) -> str | None:
        """The line that says that no test ran, unless another may count one of this language."""
        said = self._matching(language.prints_none)
        if not said or self.shows(language):
            return None
        for line in self._matching(_SOME_PASSED):
            if not any(re.search(other.prints, line) for other in LANGUAGES):
                return None
        return said[0]

    def empty_package(self, tests: Sequence[str], projects: Projects, tree: Tree) -> str | None:
        """The line in which `go test` says that it ran none of `tests`, which are one package's."""
        folder, home = folder_of(tests[0]), projects.home(tests[0])
        stated = re.search(r"^module\s+(\S+)", tree.read_source(join_path(home, "go.mod")), re.M)
        if not stated or any(folder_of(path) != folder for path in tests):
            return None
        if not any(_is_plain_go_test(path, tree) for path in tests):
            return None
        inner = folder if home == "." else folder[len(home) :]
        package = join_path(stated[1], inner.lstrip("/") or ".")
        lines = self._matching(rf"^(ok|\?)? *\t{re.escape(package)}\t")
        has_run = any(line.startswith("ok") and "[no tests to run]" not in line for line in lines)
        return lines[0] if lines and not has_run else None

    def _matching(self, pattern: str) -> list[str]:
        lines = ProcessResult(0, self._path, 0).lines() if self._path.is_file() else ()
        return list(filter(re.compile(pattern).search, lines))


def _is_plain_go_test(path: str, tree: Tree) -> bool:
    text = tree.read_source(path)
    is_optional = _GO_OPTIONAL.search(text) or re.search(r"_(linux|darwin|windows)_", path)
    return not is_optional and bool(re.search(r"^func Test(?!Main\b)", text, re.MULTILINE))
