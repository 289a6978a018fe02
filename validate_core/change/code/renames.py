"""The functions and classes that a change renamed, or whose names it swapped."""

from __future__ import annotations

import itertools
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from validate_core.change.code.edit import FileEdit, ParsedFile

#: How much of a body is compared, and with how many others, which keeps the time linear.
_MAX_STATEMENTS = 40
_MAX_TRIES = 8
_Body = tuple[tuple[bytes, ...], ...]


class _ChangedDefinition(NamedTuple):
    name: str
    #: Its file and hunk.
    place: Hashable
    #: The tokens of each statement in it.
    body: _Body

    def without(self, *names: str) -> _Body:
        """Return its body less `names`, by which it may call itself."""
        left_out = {name.encode() for name in names}
        return tuple(tuple(t for t in tokens if t not in left_out) for tokens in self.body)


def old_names(edits: Sequence[FileEdit]) -> dict[str, str]:
    """Return the old name of each renamed definition, by its new name.

    It is in the same place with much the same body, or anywhere with the very same body.
    """
    by_body: dict[Hashable, list[_ChangedDefinition]] = defaultdict(list)
    by_place: dict[Hashable, list[_ChangedDefinition]] = defaultdict(list)
    added: list[_ChangedDefinition] = []
    for edit in edits:
        removed = list(_definitions(edit.path, edit.before, edit.removed))
        written = list(_definitions(edit.path, edit.after, edit.written))
        staying = {each.name for each in removed} & {each.name for each in written}
        added += (each for each in written if each.name not in staying)
        for each in reversed(removed):
            if each.name in staying:
                continue
            by_body[each.without(each.name)].append(each)
            by_place[each.place].append(each)
    names: dict[str, str] = {}
    taken: set[str] = set()
    for new in added:
        for candidates in (by_place[new.place], by_body[new.without(new.name)]):
            while candidates and candidates[-1].name in taken:
                candidates.pop()
            tried = itertools.islice(reversed(candidates), _MAX_TRIES)
            if old := next((o for o in tried if o.name not in taken and _is_alike(o, new)), None):
                names[new.name] = old.name
                taken.add(old.name)
                break
    return names


def swapped(edit: FileEdit) -> Iterator[int]:
    """Yield the statements of each function that took another's body, where both names stay.

    Git may show only their headers as changed, but each name now does something else.
    """
    before, after = _functions(edit.before), _functions(edit.after)
    staying = {name for name, _ in before} & {name for name, _ in after}
    given_up = {body for name, body in before.keys() - after.keys() if name in staying}
    for (name, body), positions in after.items():
        if name in staying and body in given_up and (name, body) not in before:
            yield from positions


def _functions(version: ParsedFile) -> dict[tuple[str, _Body], Sequence[int]]:
    statements = version.statements
    return {
        (statements[head].name, tuple(statements[n].tokens for n in body)): body
        for head, body in version.bodies.items()
    }


def _definitions(
    path: str, version: ParsedFile, touched: Mapping[int, int]
) -> Iterator[_ChangedDefinition]:
    for position in sorted(touched):
        header = version.statements[position]
        if not header.name:
            continue
        inner = []
        for each in version.statements[position + 1 : position + 1 + _MAX_STATEMENTS]:
            if each.lines[0] > header.end and each.depth <= header.depth:
                break
            inner.append(each)
        body = tuple(each.tokens for each in inner or [header])
        yield _ChangedDefinition(header.name, (path, touched[position]), body)


def _is_alike(old: _ChangedDefinition, new: _ChangedDefinition) -> bool:
    before, after = (Counter(each.without(old.name, new.name)) for each in (old, new))
    shared = (before & after).total()
    return 2 * shared >= max(len(old.body), len(new.body))
