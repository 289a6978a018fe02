"""Which test became which, through renames, moves, splits and parametrization."""

from __future__ import annotations

import functools
import itertools
import re
from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass

from validate_core.api import Change, syntax
from validate_plugins.guard.lookup import Lookup
from validate_plugins.guard.suite.product_diff import ProductDiff
from validate_plugins.guard.suite.test_inputs import (
    body_literals_of,
    calls_in,
    inputs_of,
    literals_of,
    row_literals_of,
    subjects_of,
)

_Test = syntax.TestDefinition

_MIN_SIMILARITY = 0.5
# A body this short, such as an empty one, does not tell one test from another.
_TRIVIAL_BODY = 4
# Past this many comparisons, a test is compared only with the likeliest few.
# Safe: one that finds no match counts as deleted, and is replayed.
_MAX_COMPARISONS = 20_000
_MAX_CANDIDATES = 12


@dataclass(frozen=True, eq=False)
class TestPair:
    """A test of the base, and what it became."""

    before: syntax.TestDefinition
    #: None if it is gone. Several tests may have become one.
    after: syntax.TestDefinition | None

    @functools.cached_property
    def is_edited(self) -> bool:
        if self.after is None or self.before.node.text == self.after.node.text:
            return False
        return self.before.tokens != self.after.tokens


def match_tests(
    before: Sequence[_Test], after: Sequence[_Test], change: Change, product: ProductDiff
) -> tuple[list[TestPair], list[_Test]]:
    """Return a pair for each test of the base, and the tests that are new."""
    before, after = _without_redefined(before), _without_redefined(after)
    base_tests = set(before)

    def base_path(test: _Test) -> str | None:
        return test.path if test in base_tests else change.old_path(test.path)

    # From the surest sign that two tests are the same to the weakest.
    keys: tuple[Callable[[_Test], Hashable], ...] = (
        lambda test: (base_path(test), test.suite, test.name, test.node.text),
        lambda test: (base_path(test), test.suite, test.name),
        lambda test: (test.name, test.body_tokens),
        lambda test: test.body_tokens if len(test.body_tokens) > _TRIVIAL_BODY else test,
        lambda test: (base_path(test), test.name),
        lambda test: (test.suite[-1:], test.name),
    )
    matches: dict[_Test, _Test] = {}
    for key in keys:
        matches |= _match_by(key, *_unmatched(before, after, matches))
    lost, spare = _unmatched(before, after, matches)
    if lost:
        edited = [new for old, new in matches.items() if old.node.text != new.node.text]
        matches |= _match_similar(lost, spare, product)
        matches |= _match_merged([test for test in lost if test not in matches], spare + edited)
    _, added = _unmatched(before, after, matches)
    return [TestPair(test, matches.get(test)) for test in before], added


def _without_redefined(tests: Sequence[_Test]) -> list[_Test]:
    """Leave out each test that a later one of the same name replaces, where the language does."""
    by_identity: dict[Hashable, _Test] = {}
    for test in tests:
        is_replaceable = test.source.queries.redefinition_replaces
        by_identity[(test.path, test.suite, test.name) if is_replaceable else test] = test
    return list(by_identity.values())


def _unmatched(
    before: Sequence[_Test], after: Sequence[_Test], matches: dict[_Test, _Test]
) -> tuple[list[_Test], list[_Test]]:
    taken = set(matches.values())
    lost = [test for test in before if test not in matches]
    return lost, [test for test in after if test not in taken]


def _match_by(
    key: Callable[[_Test], Hashable], lost: Sequence[_Test], spare: Sequence[_Test]
) -> dict[_Test, _Test]:
    if not (lost and spare):
        return {}
    by_key: dict[Hashable, deque[_Test]] = {}
    for test in spare:
        by_key.setdefault(key(test), deque()).append(test)
    matches = {}
    for test in lost:
        if same := by_key.get(key(test)):
            matches[test] = same.popleft()
    return matches


def _match_similar(
    lost: Sequence[_Test], spare: Sequence[_Test], product: ProductDiff
) -> dict[_Test, _Test]:
    """Match tests under other names, the most similar first."""
    scored = []
    for old, candidates in _candidates(lost, spare):
        scored += [(_similarity(old, new) + (old.name == new.name), old, new) for new in candidates]
    matches: dict[_Test, _Test] = {}
    taken: set[_Test] = set()
    for score, old, new in sorted(scored, key=lambda each: -each[0]):
        if old not in matches and new not in taken and _is_same_test(old, new, score, product):
            matches[old] = new
            taken.add(new)
    return matches


def _is_same_test(old: _Test, new: _Test, score: float, product: ProductDiff) -> bool:
    """Return whether `new` still tries the input of `old`, or has its name in other spelling."""
    if score < _MIN_SIMILARITY / 2 and old.path != new.path:
        return False
    if _plain_name(old) == _plain_name(new):
        return True
    is_similar = score >= _MIN_SIMILARITY
    if missing := inputs_of(old) - literals_of(new):
        return is_similar and product.replaces_literals(missing, inputs_of(new) - inputs_of(old))
    return is_similar or bool(inputs_of(old) and calls_in(old) & calls_in(new))


def _candidates(
    lost: Sequence[_Test], spare: Sequence[_Test]
) -> Iterator[tuple[_Test, Sequence[_Test]]]:
    """Yield each test with all that it may have become or, of many, those with its rare traits."""
    if len(lost) * len(spare) <= _MAX_COMPARISONS:
        yield from ((old, spare) for old in lost)
        return
    by_trait, by_path = Lookup(spare, _traits), Lookup(spare, lambda test: [test.path])
    seen_in_file: Counter[str] = Counter()
    for old in lost:
        neighbours, position = by_path.holding(old.path), seen_in_file[old.path]
        seen_in_file[old.path] += 1
        if len(neighbours) > _MAX_CANDIDATES:
            # Where all look alike, the one in its place is the best guess.
            neighbours = neighbours[position : position + 1]
        likely = list(neighbours)
        rarest_first = sorted(map(by_trait.holding, _traits(old)), key=len)
        likely += itertools.islice(itertools.chain(*rarest_first), _MAX_CANDIDATES)
        yield old, [n for n in dict.fromkeys(likely) if n.path == old.path or n.name == old.name]


def _traits(test: _Test) -> list[Hashable]:
    in_file = [_plain_name(test), *sorted(literals_of(test)), *itertools.pairwise(test.body_tokens)]
    return [test.name, *((test.path, trait) for trait in dict.fromkeys(in_file))]


def _match_merged(lost: Sequence[_Test], hosts: Sequence[_Test]) -> dict[_Test, _Test]:
    """Match tests that became a row of a table, or further lines of another test."""
    if not lost:
        return {}
    by_literal = Lookup(hosts, literals_of)
    limit = max(_MAX_COMPARISONS // len(lost), _MAX_CANDIDATES)
    matches = {}
    for old in lost:
        likely = by_literal.rarest(sorted(inputs_of(old)))[:limit]
        fitting = (new for new in likely if calls_in(old) & calls_in(new) and _includes(new, old))
        if host := max(fitting, key=functools.partial(_similarity, old), default=None):
            matches[old] = host
    return matches


def _includes(new: _Test, old: _Test) -> bool:
    """Return whether `new` tries the inputs of `old`, in its body or in one row."""
    missing = inputs_of(old) - body_literals_of(new)
    if not missing:
        return bool(subjects_of(old)) and subjects_of(old) <= subjects_of(new)
    return any(missing <= row for row in row_literals_of(new).rarest(missing))


def _plain_name(test: _Test) -> str:
    return re.sub(r"[\W\d_]+", "", test.name).lower()


def _similarity(old: _Test, new: _Test) -> float:
    """Return the share of their pairs of neighbouring tokens that two bodies have in common."""
    first, second = _token_pairs(old), _token_pairs(new)
    return 2 * len(first & second) / (len(first) + len(second) or 1)


@functools.cache
def _token_pairs(test: _Test) -> frozenset[tuple[str, str]]:
    return frozenset(itertools.pairwise(test.body_tokens))
