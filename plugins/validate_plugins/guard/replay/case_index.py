"""Which results belong to which test in the source."""

from __future__ import annotations

import functools
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from validate_core.api import Result, TestCase, syntax
from validate_plugins.guard.lookup import Lookup
from validate_plugins.guard.suite.definitions import TestDefinition, tests_in

_PLACEHOLDER = re.compile(r"\$\{.*?\}|%[a-z#]|\$[\w.]+")
_FEW = 10


class CaseIndex:
    """The tests of some results. `moved` gives the path at which a source file was run."""

    def __init__(self, results: Iterable[Result], moved: Mapping[str, str] | None = None) -> None:
        self.all = [case for result in results for case in result.tests or ()]
        self._moved = moved or {}
        self._by_path: dict[str, list[TestCase]] = {}
        self._by_function: dict[str, list[TestCase]] = {}
        self._by_name: dict[str, list[TestCase]] = {}
        self._by_owner: dict[tuple[str, ...], list[TestCase]] = {}
        self._sorted: dict[syntax.Source, dict[TestDefinition, list[TestCase]]] = {}
        for case in self.all:
            self._by_function.setdefault(function_id(case), []).append(case)
            if case.place:
                self._by_path.setdefault(case.place.path, []).append(case)
            if not (case.place and case.place.line):
                self._by_name.setdefault(_bare_name(case), []).append(case)
                self._by_owner.setdefault((_bare_name(case), _owner(case)), []).append(case)

    def of(self, test: TestDefinition) -> Sequence[TestCase]:
        if test.source not in self._sorted:
            self._sorted[test.source] = self._sort(test.source)
        if found := self._sorted[test.source].get(test):
            return found
        # Some reports name no file, and an inherited test runs under its heir's name.
        if test.source.language.name == "javascript":
            return [c for c in self._by_name.get(test.name, ()) if c.place is None]
        namesakes = self._by_name.get(test.name, ())
        own = self._by_owner.get((test.name, *test.suite[-1:]))
        is_python = test.source.language.name == "python"
        has_heirs = is_python or any(map(_is_abstract, test.groups))
        return own or (namesakes if has_heirs else ())

    def like(self, case: TestCase) -> Sequence[TestCase]:
        """All cases of the same test function, going by its id alone."""
        return self._by_function.get(function_id(case), ())

    def in_file(self, path: str) -> Sequence[TestCase]:
        return self._by_path.get(path, ())

    def _sort(self, source: syntax.Source) -> dict[TestDefinition, list[TestCase]]:
        found: dict[TestDefinition, list[TestCase]] = {}
        cases = self.in_file(self._moved.get(source.path, source.path))
        for case in cases:
            if fitting := _tests_of(source).fitting(case):
                found.setdefault(max(fitting, key=lambda t: _fit(t, case)), []).append(case)
        return found


class _Tests:
    """Those of one file, to be found by a result's name, suite and line."""

    def __init__(self, source: syntax.Source) -> None:
        self._tests = tests = tests_in(source)
        self._is_js = source.language.name == "javascript"
        self._by_name = Lookup(tests, lambda test: [test.name])
        self._by_suite = Lookup(tests, lambda test: [(test.name, _squeezed(test.suite))])
        self._by_line = Lookup(tests, lambda test: [(test.name, n) for n in test.lines])
        self._by_hint = Lookup(tests, self._hints)

    def fitting(self, case: TestCase) -> Sequence[TestDefinition]:
        name = case.name if self._is_js else _bare_name(case)
        line = case.place.line if case.place else None
        named = self._by_name.holding(name)
        if len(named) > _FEW:
            # A suite may be named with its file or package in front.
            words = re.findall(r"\w+", case.suite)
            suites = (_squeezed(words[start:]) for start in range(len(words) + 1))
            in_suite = next(filter(None, (self._by_suite.holding((name, s)) for s in suites)), ())
            if 0 < len(in_suite) <= _FEW:
                return in_suite
            return self._by_line.holding((name, line)) or in_suite or named
        if named:
            return named
        hints = [line, f'"{case.name}"']
        if self._is_js:
            hints = ["", *re.findall(r"\w+", case.name)]
        likely = {test for hint in hints for test in self._by_hint.holding(hint)}
        return [test for test in likely if _may_be(test, case)]

    def _hints(self, test: TestDefinition) -> Sequence[object]:
        """What a result has in common with it, even under another title."""
        if not self._is_js:
            return [*test.lines, *(word for word in test.tokens[:20] if word.startswith('"'))]
        return [min(_fixed_words(test), key=self._frequency.__getitem__, default="")]

    @functools.cached_property
    def _frequency(self) -> Counter[str]:
        return Counter(word for test in self._tests for word in _fixed_words(test))


_tests_of = functools.cache(_Tests)


def _fixed_words(test: TestDefinition) -> list[str]:
    """The words of its title that no placeholder touches."""
    words = re.findall(r"[\w\0]+", _PLACEHOLDER.sub("\0", test.name))
    return [word for word in words if "\0" not in word]


def _squeezed(names: Sequence[str]) -> str:
    return re.sub(r"\W", "", "".join(names))


@functools.cache
def _is_abstract(group: syntax.Node) -> bool:
    return "abstract " in syntax.text(group)[:200]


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


def _may_be(test: TestDefinition, case: TestCase) -> bool:
    """For a title that is filled in, or replaced, when the test runs."""
    if is_whole_file(case):
        return False
    if test.source.language.name != "javascript":
        is_shown_as = f'"{case.name}"' in test.tokens[:20]
        return is_shown_as or (case.place is not None and case.place.line in test.lines)
    pattern = ".*".join(map(re.escape, _PLACEHOLDER.split(test.name)))
    titles = (case.name, case.name.removeprefix(case.suite).strip(" >"))
    return any(re.fullmatch(pattern, title, re.DOTALL) for title in titles)


def _fit(test: TestDefinition, case: TestCase) -> tuple[int, bool, int, int]:
    in_suite = sum(1 if group in case.id else -1 for group in test.suite)
    is_there = case.place is not None and case.place.line in test.lines
    return in_suite, is_there, len(_PLACEHOLDER.sub("", test.name)), test.line
