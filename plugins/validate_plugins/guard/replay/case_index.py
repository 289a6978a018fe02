"""Matching the test cases in a report with the tests in the source."""

from __future__ import annotations

import functools
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from validate_core.api import Result, TestCase, syntax
from validate_plugins.guard.language_queries import replay_queries
from validate_plugins.guard.lookup import Lookup
from validate_plugins.guard.suite.definitions import tests_in
from validate_plugins.guard.suite.test_regions import regions_of

#: With more tests of one name than this, they are narrowed down by suite and line.
_MAX_SAME_NAME = 10
#: A display name stands in an annotation, which is among a test's first tokens.
_HEADING_TOKENS = 20


class CaseIndex:
    """The test cases of some results. `moved` gives the path at which a source file was run."""

    def __init__(self, results: Iterable[Result], moved: Mapping[str, str] | None = None) -> None:
        self.all = [case for result in results for case in result.tests or ()]
        self._moved = moved or {}
        self._by_path: dict[str, list[TestCase]] = {}
        self._by_function: dict[str, list[TestCase]] = {}
        # These two hold only the cases whose line is unknown.
        self._by_name: dict[str, list[TestCase]] = {}
        self._by_name_and_class: dict[tuple[str, ...], list[TestCase]] = {}
        self._by_test: dict[syntax.Source, dict[syntax.TestDefinition, list[TestCase]]] = {}
        for case in self.all:
            self._by_function.setdefault(function_id(case), []).append(case)
            if case.place:
                self._by_path.setdefault(case.place.path, []).append(case)
            if not (case.place and case.place.line):
                name = _bare_name(case)
                self._by_name.setdefault(name, []).append(case)
                self._by_name_and_class.setdefault((name, _class_name(case)), []).append(case)

    def of(self, test: syntax.TestDefinition) -> Sequence[TestCase]:
        """Return the cases that `test` gave."""
        if test.source not in self._by_test:
            self._by_test[test.source] = self._match(test.source)
        if found := self._by_test[test.source].get(test):
            return found
        # Some reports name no file, and an inherited test runs under its subclass's name.
        queries, same_name = replay_queries(test.source.language), self._by_name.get(test.name, ())
        if queries.tests_have_titles:
            return [case for case in same_name if case.place is None]
        if same_class := self._by_name_and_class.get((test.name, *test.suite[-1:])):
            return same_class
        return same_name if queries.may_be_inherited(test.groups) else ()

    def like(self, case: TestCase) -> Sequence[TestCase]:
        """Return all cases of the same test function, going by its id alone."""
        return self._by_function.get(function_id(case), ())

    def in_file(self, path: str) -> Sequence[TestCase]:
        return self._by_path.get(path, ())

    def _match(self, source: syntax.Source) -> dict[syntax.TestDefinition, list[TestCase]]:
        found: dict[syntax.TestDefinition, list[TestCase]] = {}
        for case in self.in_file(self._moved.get(source.path, source.path)):
            if test := _file_tests(source).best_match(case):
                found.setdefault(test, []).append(case)
        return found


class _FileTests:
    """The tests of one file, to be found by a case's name, suite and line."""

    def __init__(self, source: syntax.Source) -> None:
        queries = replay_queries(source.language)
        self._have_titles = queries.tests_have_titles
        self._placeholder = re.compile(queries.title_placeholder)
        self._tests = tests = tests_in(source)
        self._by_name = Lookup(tests, lambda test: [test.name])
        self._by_suite = Lookup(tests, lambda test: [(test.name, _word_characters(test.suite))])
        self._by_line = Lookup(tests, lambda test: [(test.name, line) for line in test.lines])
        self._by_hint = Lookup(tests, self._hints)

    def best_match(self, case: TestCase) -> syntax.TestDefinition | None:
        """Return the test that most likely gave `case`."""

        def score(test: syntax.TestDefinition) -> tuple[int, bool, int, int]:
            shared_groups = sum(1 if group in case.id else -1 for group in test.suite)
            fixed_length = len(self._placeholder.sub("", test.name))
            return shared_groups, _is_at(case, test), fixed_length, test.line

        return max(
            self._with_same_name(case) or self._with_other_name(case), key=score, default=None
        )

    def _with_same_name(self, case: TestCase) -> Sequence[syntax.TestDefinition]:
        name = case.name if self._have_titles else _bare_name(case)
        named = self._by_name.holding(name)
        if len(named) <= _MAX_SAME_NAME:
            return named
        # A suite may be named with its file or package in front.
        words = re.findall(r"\w+", case.suite)
        for start in range(len(words) + 1):
            if in_suite := self._by_suite.holding((name, _word_characters(words[start:]))):
                break
        if 0 < len(in_suite) <= _MAX_SAME_NAME:
            return in_suite
        line = case.place.line if case.place else None
        return self._by_line.holding((name, line)) or in_suite or named

    def _with_other_name(self, case: TestCase) -> Sequence[syntax.TestDefinition]:
        """Return the tests whose name may have been filled in, or replaced, when they ran."""
        if is_load_failure(case):
            return []
        hints = [case.place.line if case.place else None, f'"{case.name}"']
        if self._have_titles:
            hints = ["", *re.findall(r"\w+", case.name)]
        candidates = {test for hint in hints for test in self._by_hint.holding(hint)}
        return [test for test in candidates if self._may_have_given(test, case)]

    def _may_have_given(self, test: syntax.TestDefinition, case: TestCase) -> bool:
        if not self._have_titles:
            # A replay puts test regions on other lines than they had.
            is_there = _is_at(case, test) and not regions_of(test.source)
            return is_there or f'"{case.name}"' in test.tokens[:_HEADING_TOKENS]
        pattern = ".*".join(map(re.escape, self._placeholder.split(test.name)))
        titles = (case.name, case.name.removeprefix(case.suite).strip(" >"))
        return any(re.fullmatch(pattern, title, re.DOTALL) for title in titles)

    def _hints(self, test: syntax.TestDefinition) -> Sequence[object]:
        """Return what a test's cases have in common with it, even under another name."""
        if self._have_titles:
            return [min(self._fixed_words(test), key=self._word_counts.__getitem__, default="")]
        strings = (token for token in test.tokens[:_HEADING_TOKENS] if token.startswith('"'))
        return [*test.lines, *strings]

    @functools.cached_property
    def _word_counts(self) -> Counter[str]:
        return Counter(word for test in self._tests for word in self._fixed_words(test))

    def _fixed_words(self, test: syntax.TestDefinition) -> list[str]:
        """Return the words of a title that no placeholder touches."""
        words = re.findall(r"[\w\0]+", self._placeholder.sub("\0", test.name))
        return [word for word in words if "\0" not in word]


_file_tests = functools.cache(_FileTests)


def function_id(case: TestCase) -> str:
    """Return a case's id without its parameters."""
    return re.sub(r"(\(.*\))?(\[.*\])?$", "", case.id, flags=re.DOTALL)


def is_load_failure(case: TestCase) -> bool:
    """Return whether a case stands for a whole file that could not be loaded."""
    if not (case.failed and case.place):
        return False
    return not case.name or case.name.endswith(case.place.path.rpartition("/")[2])


def _is_at(case: TestCase, test: syntax.TestDefinition) -> bool:
    return case.place is not None and case.place.line in test.lines


def _bare_name(case: TestCase) -> str:
    return re.split(r"[(\[]", case.name, maxsplit=1)[0].strip().rpartition(".")[2]


def _class_name(case: TestCase) -> str:
    return re.split(r"[.$+:]", case.suite)[-1]


def _word_characters(names: Sequence[str]) -> str:
    return re.sub(r"\W", "", "".join(names))
