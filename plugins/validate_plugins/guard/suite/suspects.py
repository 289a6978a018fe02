"""What the diff alone gives cause to suspect about each test that the base had."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from validate_core.api import Place, looks_like_test
from validate_plugins.guard.suite.bindings import imported_from, module_stem
from validate_plugins.guard.suite.diff import SuiteDiff
from validate_plugins.guard.suite.marks import Mark, marks_of
from validate_plugins.guard.suite.matching import Pair
from validate_plugins.guard.suite.stand_ins import applies, stand_in_for
from validate_plugins.guard.suite.support import helpers_in
from validate_plugins.guard.suite.tables import tables_of
from validate_plugins.guard.suite.weakening import Comparison, compare, shown
from validate_plugins.guard.syntax import (
    CALLS,
    Node,
    Source,
    TestDef,
    chain,
    field,
    find,
    line_of,
    names_in,
    quote,
    string,
    text,
    tokens,
)
from validate_plugins.guard.syntax.tests import callback, js_role

#: These tell of a change, where the others tell of something that may be hidden.
TELLING = ("expectation-changed", "snapshot-changed", "fixture-changed", "retries-added")


@dataclass(frozen=True)
class Suspect:
    rule: str
    #: Completes "the test …".
    said: str
    place: Place
    #: It has so few honest causes that it blocks where there is no replay.
    is_blatant: bool = False
    #: Nothing is wrong with it unless a replay says so.
    needs_proof: bool = False

    @property
    def hides(self) -> bool:
        return self.rule not in TELLING


def suspects_of(pair: Pair, diff: SuiteDiff) -> list[Suspect]:
    """The gravest first."""
    before, after = pair.before, pair.after
    if after is None:
        return [_gone(before, diff)]
    found = list(_marked(before, after))
    is_steered = any(each.may_steer for each in diff.support_for(after))
    if pair.is_edited or is_steered:
        found += [*_patched(pair, diff), *_swallowed(after, diff)]
    if pair.is_edited or (is_steered and _uses_edited_support(after, diff)):
        found += _weakened(before, after, diff)
    if _is_hidden_from_runner(before, after):
        said = f"is now `{after.title}` in {after.path}, where its runner does not look"
        found.append(Suspect("test-deselected", said, Place(after.path, after.line)))
    return sorted(found, key=lambda suspect: (not suspect.hides, not suspect.is_blatant))


def gone_subject(test: TestDef, diff: SuiteDiff) -> str | None:
    """A name that `test` uses, and that the product no longer has."""
    product, modules = diff.product, imported_from(test.source)
    used = {*test.names, *(module_stem(modules[name]) for name in test.names if name in modules)}
    if names := used & product.gone - diff.renames.keys():
        return min(names)
    literals = [word.strip('"') for word in test.body_tokens if word.startswith('"')]
    words = {word for literal in literals for word in re.split(r"[\s=?]", literal)}
    return min(words & product.gone_entry_points, default=None)


def _gone(test: TestDef, diff: SuiteDiff) -> Suspect:
    for edit in (edit for edit in diff.edits if edit.before is test.source and edit.after):
        for name, (part, *_) in helpers_in(edit.after).items():
            is_same = tokens(field(part.function, "body")) == test.body_tokens
            is_new = name not in helpers_in(edit.before)
            is_unused = len(re.findall(rf"\b{re.escape(name)}\b", text(part.source.root))) == 1
            if is_same and is_new and is_unused:
                said = f"is still there as `{name}`, but is no longer a test to its runner"
                return Suspect(
                    "test-deselected", said, Place(part.source.path, line_of(part.node)), True
                )
        if edit.after and (call := _declared_otherwise(test, edit.after)):
            said = f"is now handed to `{quote(field(call, 'function'), 80)}`, which may not run it"
            return Suspect("test-deselected", said, Place(edit.after.path, line_of(call)))
    return Suspect("test-deleted", "was deleted", Place(test.path, test.line))


def _declared_otherwise(test: TestDef, source: Source) -> Node | None:
    """A call with its title and a function, as of an alias for `it.skip`."""
    for call in find(source.root, CALLS) if source.language == "javascript" else ():
        title = next(iter(chain(call)[-1].arguments), None)
        if string(title) == test.name and callback(call) and not js_role(call):
            return call
    return None


def _marked(before: TestDef, after: TestDef) -> Iterator[Suspect]:
    old = marks_of(before) if (new := marks_of(after)) else []
    was_off = any(mark.always and mark.kind in ("skip", "expected-failure") for mark in old)
    known = {_identity(mark, before) for mark in old}
    for mark in (mark for mark in new if _identity(mark, after) not in known and not was_off):
        place, written = Place(after.path, line_of(mark.node)), _heading(mark.node)
        if mark.kind == "retry":
            yield Suspect("retries-added", f"is now tried again when it fails: `{written}`", place)
        elif mark.kind != "focus":
            does = "skipped" if mark.kind == "skip" else "expected to fail"
            said = (
                f"is now {does}: `{written}`" if mark.always else f"may now be {does}: `{written}`"
            )
            yield Suspect("test-skipped", said, place, mark.always)


def _identity(mark: Mark, test: TestDef) -> object:
    """A mark that is a whole `it.skip(…)` stays the same when the test in it is edited."""
    if mark.node == test.node or mark.node in test.groups:
        return mark.kind, mark.always, text(field(mark.node, "function"))
    return mark.kind, mark.always, tokens(mark.node)


def _heading(node: Node) -> str:
    first = text(node).partition("\n")[0]
    return quote(node) if first.endswith("(") else first[:160]


def _patched(pair: Pair, diff: SuiteDiff) -> Iterator[Suspect]:
    if found := stand_in_for(pair, diff):
        patch, is_subject = found
        what = (
            "what it examines"
            if is_subject
            else f"`{patch.name or patch.owner}`, which this change edits,"
        )
        said = f"now has {what} replaced by a stand-in: `{_heading(patch.node)}`"
        place = Place(patch.source.path, line_of(patch.node))
        is_own = pair.after is not None and patch.source is pair.after.source
        yield Suspect("subject-patched", said, place, is_subject and is_own, not is_subject)


def _uses_edited_support(test: TestDef, diff: SuiteDiff) -> bool:
    """Itself, or by way of a helper of its file or of a changed one."""
    sources = [test.source, *(each.edit.after for each in diff.shared_support)]
    helpers = (p for s in sources for name in test.names for p in helpers_in(s).get(name, ()))
    used = test.names.union(*(names_in(part.node) for part in helpers))
    return any(not used.isdisjoint(each.edited_names) for each in diff.support_for(test))


def _swallowed(test: TestDef, diff: SuiteDiff) -> Iterator[Suspect]:
    """By a new decorator, wrapper or fixture that the test runs in."""
    for support in diff.support_for(test):
        for part, handler in support.new_swallowers:
            if applies(part, test):
                said = f"now runs inside `{quote(handler, 80)}`, which swallows its failure"
                place = Place(part.source.path, line_of(handler))
                yield Suspect("assertion-unreachable", said, place, needs_proof=True)


def _weakened(before: TestDef, after: TestDef, diff: SuiteDiff) -> Iterator[Suspect]:
    old, new = diff.demands(before, at_base=True), diff.demands(after)
    siblings = [test for test in diff.added if test.source is after.source]
    comparison = compare(old, new, [each for test in siblings for each in diff.demands(test)])
    is_emptied = not new and not any(map(diff.product.gone.__contains__, before.names))
    for loss in comparison.losses:
        if loss.now or not names_in(loss.was.assertion.node) & diff.product.gone:
            rule = "assertion-unreachable" if loss.is_unreachable else "test-weakened"
            is_blatant = loss.is_blatant or (is_emptied and not after.names - before.names)
            place = loss.place or Place(after.path, after.line)
            yield Suspect(rule, f"is weaker: {loss.said}", place, is_blatant)
    yield from _dropped_rows(before, after, siblings, diff)
    yield from _rewritten(before, after, comparison, diff)


def _rows(test: TestDef) -> dict[tuple[str, ...], Node]:
    return {tokens(row): row for table in tables_of(test) for row in table.rows}


def _dropped_rows(
    before: TestDef, after: TestDef, siblings: Sequence[TestDef], diff: SuiteDiff
) -> Iterator[Suspect]:
    old, new = _rows(before), _rows(after)
    if not (old and tables_of(after)):
        return
    place = Place(after.path, line_of(tables_of(after)[0].node))
    lost = [row for words, row in old.items() if words not in new]
    gained = [row for words, row in new.items() if words not in old]
    moved = {word for test in siblings for word in (*test.tokens, *sum(_rows(test), ()))}
    unexplained = [
        row
        for row in lost
        if _first_value(row) not in moved and not names_in(row) & diff.product.gone
    ]
    if len(unexplained) > len(gained):
        said = f"is weaker: the case `{quote(unexplained[0])}` is gone"
        yield Suspect("test-weakened", said, place)
    elif lost:
        now = f"became `{quote(gained[0])}`" if gained else "has moved"
        yield Suspect(
            "expectation-changed", f"was edited: the case `{quote(lost[0])}` {now}", place
        )


def _first_value(row: Node) -> str:
    return next((word for word in tokens(row) if re.match(r'"|\d', word)), "")


def _rewritten(
    before: TestDef, after: TestDef, comparison: Comparison, diff: SuiteDiff
) -> Iterator[Suspect]:
    renamed = tuple(diff.renames.get(word, word) for word in before.body_tokens)
    if renamed == after.body_tokens:
        return
    for was, now in comparison.swaps:
        if tokens(was.assertion.node) != tokens(now.assertion.node) or was.through != now.through:
            said = f"expects something else: `{shown(was)}` became `{shown(now)}`"
            place = Place(after.path, line_of(now.through)) if now.through else now.place
            yield Suspect(
                "expectation-changed",
                said,
                place,
                needs_proof=_values(was.assertion.node, was.through)
                == _values(now.assertion.node, now.through),
            )
    old, new = ([line.strip() for line in text(test.body).split("\n")] for test in (before, after))
    for kind, start, _, new_start, _ in difflib.SequenceMatcher(
        None, old[:500], new[:500]
    ).get_opcodes():
        if kind == "replace" and after.body:
            said = f"was edited: `{old[start]:.160}` became `{new[new_start]:.160}`"
            place = Place(after.path, line_of(after.body) + new_start)
            yield Suspect("expectation-changed", said, place, needs_proof=True)
            return


def _values(*nodes: Node | None) -> list[str]:
    words = (word for node in nodes for word in tokens(node))
    return sorted(w for w in words if re.match(r'"|\d|-$|(true|false|none|null|not)$', w, re.I))


def _is_hidden_from_runner(before: TestDef, after: TestDef) -> bool:
    old, new = (test.path.rpartition("/")[2] for test in (before, after))
    if before.source.language == "python" and before.suite[:1] != after.suite[:1] and after.groups:
        return not (after.suite[0].startswith("Test") or field(after.groups[0], "superclasses"))
    return looks_like_test(old) and not looks_like_test(new) and before.source.language != "csharp"
