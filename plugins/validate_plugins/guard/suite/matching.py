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
from validate_plugins.guard.suite.assertions import assertions_in
from validate_plugins.guard.suite.definitions import TestDefinition
from validate_plugins.guard.suite.product_diff import ProductDiff
from validate_plugins.guard.suite.tables import tables_of

_ALIKE = 0.5
_LITERAL = re.compile(r'"|-?\.?\d|(None|null|[tT]rue|[fF]alse)$')
# Past this many comparisons, a test is compared only with the likeliest few.
# Safe: one that finds no match counts as deleted, and is replayed.
_MOST_COMPARISONS = 20_000
_LIKELIEST = 12


@dataclass(frozen=True, eq=False)
class TestPair:
    before: TestDefinition
    #: None if it is gone. Several tests may have become one.
    after: TestDefinition | None

    @functools.cached_property
    def is_edited(self) -> bool:
        before, after = self.before, self.after
        return (
            after is not None
            and before.node.text != after.node.text
            and before.tokens != after.tokens
        )


def match(
    before: Sequence[TestDefinition],
    after: Sequence[TestDefinition],
    change: Change,
    product: ProductDiff,
) -> tuple[list[TestPair], list[TestDefinition]]:
    """A pair for each test of the base, and the tests that are new."""
    found: dict[TestDefinition, TestDefinition] = {}
    after = _in_force(after)
    before = _in_force(before)

    def home(test: TestDefinition) -> str | None:
        return test.path if test in olds else change.old_path(test.path)

    olds = set(before)
    keys: tuple[Callable[[TestDefinition], Hashable], ...] = (
        lambda test: (home(test), test.suite, test.name, test.node.text),
        lambda test: (home(test), test.suite, test.name),
        lambda test: (test.name, test.body_tokens),
        lambda test: test.body_tokens if len(test.body_tokens) > 4 else test,
        lambda test: (home(test), test.name),
        lambda test: (test.suite[-1:], test.name),
    )
    for key in keys:
        _pair_by(key, before, after, found)
    if lost := [test for test in before if test not in found]:
        taken = set(found.values())
        fresh = [test for test in after if test not in taken]
        edited = [new for old, new in found.items() if old.node.text != new.node.text]
        _pair_alike(lost, fresh, found, product)
        _pair_merged([test for test in lost if test not in found], fresh + edited, found)
    taken = set(found.values())
    return [TestPair(test, found.get(test)) for test in before], [
        t for t in after if t not in taken
    ]


def _in_force(tests: Sequence[TestDefinition]) -> list[TestDefinition]:
    """In Python a second definition of a name takes the place of the first."""
    by_name = {
        (test.path, test.suite, test.name) if test.source.language.name == "python" else test: test
        for test in tests
    }
    return list(by_name.values())


def _pair_by(
    key: Callable[[TestDefinition], Hashable],
    before: Sequence[TestDefinition],
    after: Sequence[TestDefinition],
    found: dict[TestDefinition, TestDefinition],
) -> None:
    taken, lost = set(found.values()), [test for test in before if test not in found]
    spare: dict[Hashable, deque[TestDefinition]] = {}
    for test in (test for test in after if lost and test not in taken):
        spare.setdefault(key(test), deque()).append(test)
    for test in lost if spare else ():
        if same := spare.get(key(test)):
            found[test] = same.popleft()


def _pair_alike(
    lost: Sequence[TestDefinition],
    fresh: Sequence[TestDefinition],
    found: dict[TestDefinition, TestDefinition],
    product: ProductDiff,
) -> None:
    """A test under another name is the same test only if it still tries the same input."""
    scored = [
        (_likeness(old, new) + (old.name == new.name), old, new)
        for old, candidates in _candidates(lost, fresh)
        for new in candidates
    ]
    taken: set[TestDefinition] = set()
    for score, old, new in sorted(scored, key=lambda each: -each[0]):
        if (score < _ALIKE / 2 and old.path != new.path) or old in found or new in taken:
            continue
        missing, extra = _inputs(old) - _literals(new), _inputs(new) - _inputs(old)
        is_close = score >= _ALIKE and (not missing or product.trades(missing, extra))
        has_input = not missing and _inputs(old) and calls_in(old) & calls_in(new)
        if is_close or has_input or _wording(old) == _wording(new):
            found[old] = new
            taken.add(new)


def _candidates(
    lost: Sequence[TestDefinition], fresh: Sequence[TestDefinition]
) -> Iterator[tuple[TestDefinition, Sequence[TestDefinition]]]:
    """Each test with all that it may have become or, in a crowd, those with its rarest traits."""
    if len(lost) * len(fresh) <= _MOST_COMPARISONS:
        yield from ((old, fresh) for old in lost)
        return
    by_trait = Lookup(fresh, _traits)
    in_file, passed = Lookup(fresh, lambda test: [test.path]), Counter[str]()
    for old in lost:
        # Where all look alike, the one in its place is the best guess.
        neighbours, place = in_file.holding(old.path), passed[old.path]
        passed[old.path] += 1
        likely = list(
            neighbours if len(neighbours) <= _LIKELIEST else neighbours[place : place + 1]
        )
        rarest = sorted(map(by_trait.holding, _traits(old)), key=len)
        likely += itertools.islice(itertools.chain(*rarest), _LIKELIEST)
        yield old, [n for n in dict.fromkeys(likely) if n.path == old.path or n.name == old.name]


def _traits(test: TestDefinition) -> list[Hashable]:
    in_file = [_wording(test), *sorted(_literals(test)), *itertools.pairwise(test.body_tokens)]
    return [test.name, *((test.path, trait) for trait in dict.fromkeys(in_file))]


def _pair_merged(
    lost: Sequence[TestDefinition],
    hosts: Sequence[TestDefinition],
    found: dict[TestDefinition, TestDefinition],
) -> None:
    """Into a table's row, or as further lines of another test."""
    if not lost:
        return
    by_literal = Lookup(hosts, _literals)
    most = max(_MOST_COMPARISONS // len(lost), _LIKELIEST)
    for old in lost:
        likely = by_literal.rarest(sorted(_inputs(old)))[:most]
        fitting = (new for new in likely if calls_in(old) & calls_in(new) and _takes_over(new, old))
        if host := max(fitting, key=functools.partial(_likeness, old), default=None):
            found[old] = host


def _takes_over(new: TestDefinition, old: TestDefinition) -> bool:
    wanted = _inputs(old) - _literals_in_body(new)
    if not wanted:
        return bool(_subjects(old)) and _subjects(old) <= _subjects(new)
    return any(wanted <= row for row in _rows(new).rarest(wanted))


@functools.cache
def _literals_in_body(test: TestDefinition) -> frozenset[str]:
    return _literals_among(test.body_tokens)


@functools.cache
def _rows(test: TestDefinition) -> Lookup[frozenset[str]]:
    """The literals of each row of its tables."""
    rows = (_literals_among(syntax.tokens(row)) for table in tables_of(test) for row in table.rows)
    return Lookup(rows, lambda literals: literals)


@functools.cache
def _subjects(test: TestDefinition) -> set[tuple[str, ...]]:
    return {
        syntax.tokens(each.subject) for each in assertions_in(test.body, test.source.language.name)
    }


def _wording(test: TestDefinition) -> str:
    return re.sub(r"[\W\d_]+", "", test.name).lower()


def _likeness(old: TestDefinition, new: TestDefinition) -> float:
    first, second = _pairs_of_tokens(old), _pairs_of_tokens(new)
    return 2 * len(first & second) / (len(first) + len(second) or 1)


@functools.cache
def _pairs_of_tokens(test: TestDefinition) -> frozenset[tuple[str, str]]:
    return frozenset(zip(test.body_tokens, test.body_tokens[1:], strict=False))


@functools.cache
def _literals(test: TestDefinition) -> frozenset[str]:
    rows = (word for table in tables_of(test) for row in table.rows for word in syntax.tokens(row))
    return _literals_among([*test.body_tokens, *rows])


def _literals_among(words: Sequence[str]) -> frozenset[str]:
    # Java's `@CsvSource` holds each row in one string.
    cells = [c for w in words if w.startswith('"') and "," in w for c in w.strip('"').split(",")]
    unquoted = [form for cell in cells for form in (cell.strip(), f'"{cell.strip()}"')]
    return frozenset([*_values(words), *_values(unquoted)])


@functools.cache
def _inputs(test: TestDefinition) -> frozenset[str]:
    """Its literals, other than those that it expects or says on failure."""
    left = Counter(_values(test.body_tokens))
    asserted: dict[syntax.Node, list[syntax.Node]] = {}
    for each in assertions_in(test.body, test.source.language.name):
        asserted.setdefault(each.node, []).extend(filter(None, [each.subject]))
    for node, subjects in asserted.items():
        examined = subjects or syntax.find(node, syntax.FUNCTIONS, prune=syntax.FUNCTIONS)
        tried = Counter(value for each in examined for value in _values(syntax.tokens(each)))
        left.subtract(Counter(_values(syntax.tokens(node))) - tried)
    return frozenset(+left)


def _values(words: Sequence[str]) -> Iterator[str]:
    """The literals among `words`, with their signs."""
    for before, word in zip(("", *words), words, strict=False):
        if _LITERAL.match(word):
            yield f"-{word}" if before == "-" else word
        elif before + word == "[]":
            yield "[]"


@functools.cache
def calls_in(test: TestDefinition) -> frozenset[str]:
    names = (
        syntax.chain(call)[-1].name for call in syntax.find(test.body or test.node, syntax.CALLS)
    )
    return frozenset(
        n for n in names if not re.search(r"(?i)assert|expect|equal|^to[A-Z]|raises", n)
    )
