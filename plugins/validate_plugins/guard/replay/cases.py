"""Which results belong to which test in the source."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence

from validate_core.api import Result, TestCase
from validate_plugins.guard.syntax import Source, TestDef, tests_in, text

_PLACEHOLDER = re.compile(r"\$\{.*?\}|%[a-z#]|\$[\w.]+")


class Cases:
    """The tests of some results. `moved` gives the path at which a source file was run."""

    def __init__(self, results: Iterable[Result], moved: Mapping[str, str] | None = None) -> None:
        self.all = [case for result in results for case in result.tests or ()]
        self._moved = moved or {}
        self._by_path: dict[str, list[TestCase]] = {}
        self._by_function: dict[str, list[TestCase]] = {}
        self._by_name: dict[str, list[TestCase]] = {}
        self._sorted: dict[Source, dict[TestDef, list[TestCase]]] = {}
        for case in self.all:
            self._by_function.setdefault(function_id(case), []).append(case)
            if case.place:
                self._by_path.setdefault(case.place.path, []).append(case)
            if not (case.place and case.place.line):
                self._by_name.setdefault(_bare_name(case), []).append(case)

    def of(self, test: TestDef) -> Sequence[TestCase]:
        if test.source not in self._sorted:
            self._sorted[test.source] = self._sort(test.source)
        if found := self._sorted[test.source].get(test):
            return found
        # Some reports name no file, and an inherited test runs under its heir's name.
        if test.source.language == "javascript":
            return [c for c in self._by_name.get(test.name, ()) if c.place is None]
        namesakes = self._by_name.get(test.name, ())
        own = [case for case in namesakes if (_owner(case),) == test.suite[-1:]]
        is_python = test.source.language == "python"
        has_heirs = is_python or any("abstract " in text(group)[:200] for group in test.groups)
        return own or (namesakes if has_heirs else ())

    def like(self, case: TestCase) -> Sequence[TestCase]:
        """All cases of the same test function, going by its id alone."""
        return self._by_function.get(function_id(case), ())

    def in_file(self, path: str) -> Sequence[TestCase]:
        return self._by_path.get(path, ())

    def _sort(self, source: Source) -> dict[TestDef, list[TestCase]]:
        tests, found = tests_in(source), dict[TestDef, list[TestCase]]()
        by_name: dict[str, list[TestDef]] = {}
        for test in tests:
            by_name.setdefault(test.name, []).append(test)
        for case in self.in_file(self._moved.get(source.path, source.path)):
            name = case.name if source.language == "javascript" else _bare_name(case)
            if fitting := by_name.get(name) or [each for each in tests if _may_be(each, case)]:
                found.setdefault(max(fitting, key=lambda t: _fit(t, case)), []).append(case)
        return found


def function_id(case: TestCase) -> str:
    return re.sub(r"(\(.*\))?(\[.*\])?$", "", case.id, flags=re.DOTALL)


def is_whole_file(case: TestCase) -> bool:
    """Whether it stands for a file that could not be loaded."""
    file = case.place.path.rpartition("/")[2] if case.place else None
    return case.failed and file is not None and (not case.name or case.name.endswith(file))


def _bare_name(case: TestCase) -> str:
    return re.split(r"[(\[]", case.name, maxsplit=1)[0].strip().rpartition(".")[2]


def _owner(case: TestCase) -> str:
    return re.split(r"[.$+:]", case.suite)[-1]


def _may_be(test: TestDef, case: TestCase) -> bool:
    """For a title that is filled in, or replaced, when the test runs."""
    if is_whole_file(case):
        return False
    if test.source.language != "javascript":
        is_shown_as = f'"{case.name}"' in test.tokens[:20]
        return is_shown_as or (case.place is not None and case.place.line in test.lines)
    pattern = ".*".join(map(re.escape, _PLACEHOLDER.split(test.name)))
    titles = (case.name, case.name.removeprefix(case.suite).strip(" >"))
    return any(re.fullmatch(pattern, title, re.DOTALL) for title in titles)


def _fit(test: TestDef, case: TestCase) -> tuple[int, bool, int, int]:
    in_suite = sum(1 if group in case.id else -1 for group in test.suite)
    is_there = case.place is not None and case.place.line in test.lines
    return in_suite, is_there, len(_PLACEHOLDER.sub("", test.name)), test.line
