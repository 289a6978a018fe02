"""Tests that live inside product files, in the regions that their language marks out."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable, Iterator, Sequence

from validate_core.api import Change, FileChange, syntax
from validate_plugins.guard.source_edits import Edit

#: The headings of the modules and types around a node, from the inside out.
_Scope = tuple[tuple[str, ...], ...]
#: The offsets at which some code starts and ends, and what to put in its place.
Splice = tuple[int, int, bytes]


@functools.cache
def regions_of(source: syntax.Source | None) -> Sequence[syntax.Node]:
    return source.queries.test_regions(source) if source else ()


def test_code_in(source: syntax.Source) -> Sequence[syntax.Node]:
    """Return the test regions of a product file, or the top-level nodes of a test file."""
    return regions_of(source) or syntax.parts(source.root)


def as_test_edit(edit: Edit) -> Edit | None:
    """Return a product file's edit without any side that has no test regions, or None."""
    before, after = (side if regions_of(side) else None for side in (edit.before, edit.after))
    return Edit(edit.file, before, after) if before or after else None


@functools.cache
def without_test_regions(source: syntax.Source) -> syntax.Source:
    """Return the product code of a file, on the same lines."""
    if not regions_of(source):
        return source
    spans = map(span_of, regions_of(source))
    blanks = ((a, b, re.sub(rb"[^\n]", b" ", source.content[a:b])) for a, b in spans)
    return syntax.parse(source.path, spliced(source.content, blanks)) or source


def with_regions_of(tests: syntax.Source | None, product: syntax.Source) -> bytes:
    """Return `product` with the test regions of another version of the file in place of its own.

    Each goes into the module or type that it came from, and is dropped if that is gone.
    """
    waiting: dict[_Scope, bytes] = {}
    for region in regions_of(tests):
        (start, end), scope = span_of(region), _scope_of(region.parent)
        waiting[scope] = waiting.get(scope, b"") + (tests or product).content[start:end] + b"\n"
    splices = [(*span_of(r), waiting.pop(_scope_of(r.parent), b"")) for r in regions_of(product)]
    if waiting:
        for scope, end in _ends_of_scopes(product):
            if scope in waiting:
                splices.append((end, end, b"\n" + waiting.pop(scope)))
    return spliced(product.content, splices)


def on_base_code(paths: Iterable[str], change: Change) -> Iterator[tuple[str, bytes | None]]:
    """Yield each product file that has tests, with the base's code and today's tests.

    The content is None where the base lacks the file, and so all that its tests are about.
    """
    for path in paths:
        now = syntax.parse(path, change.tree.read_bytes(path))
        if regions_of(now):
            before = syntax.parse(path, change.base_tree.read_bytes(path))
            is_old = path in change.base_tree
            yield path, with_regions_of(now, before) if before and is_old else None


def restored_doc_tests(edits: Iterable[Edit]) -> Iterator[tuple[FileChange, syntax.Source]]:
    """Yield each file whose comments no longer have a test of the base, as it is with that test."""
    for edit in edits:
        if edit.before and edit.after:
            content = edit.after.queries.with_doc_tests_of(edit.before, edit.after)
            if content and (source := syntax.parse(edit.after.path, content)):
                yield edit.file, source


def span_of(node: syntax.Node) -> tuple[int, int]:
    """Return the offsets of a node with its annotations, and with its documentation comments."""
    first = syntax.with_annotations(node)[0]
    # A documentation comment that is left with nothing to document may not compile.
    while (above := first.prev_named_sibling) and syntax.field(above, "outer"):
        first = above
    return first.start_byte, node.end_byte


def spliced(content: bytes, splices: Iterable[Splice]) -> bytes:
    """Return `content` with `splices` made. Of two that overlap, the later one counts."""
    result, untouched_end = bytearray(content), len(content)
    for start, end, code in sorted(splices, key=lambda splice: -splice[0]):
        if end <= untouched_end:
            result[start:end] = code
            untouched_end = start
    return bytes(result)


def _scope_of(body: syntax.Node | None) -> _Scope:
    owners = (each for each in syntax.ancestors(body) if syntax.field(each, "body")) if body else ()
    return tuple(map(_heading, owners))


def _heading(owner: syntax.Node) -> tuple[str, ...]:
    if name := syntax.name_of(owner):
        return (name,)
    return tuple(token for part in syntax.parts(owner)[:-1] for token in syntax.tokens(part))


def _ends_of_scopes(source: syntax.Source) -> Iterator[tuple[_Scope, int]]:
    """Yield each scope outside the test regions, with the offset at which to add to it."""
    yield (), len(source.content)
    regions, pending = set(regions_of(source)), syntax.parts(source.root)
    while pending:
        node = pending.pop()
        body = syntax.field(node, "body")
        if body and node not in regions and node.type not in syntax.FUNCTIONS:
            yield _scope_of(body), body.end_byte - 1
            pending += syntax.parts(body)
