"""Tests that live inside product files, in the regions that their language marks out."""

from __future__ import annotations

import functools
from collections.abc import Sequence

from validate_core.api import syntax
from validate_plugins.guard.source_edits import Edit


@functools.cache
def regions_of(source: syntax.Source | None) -> Sequence[syntax.Node]:
    return source.queries.test_regions(source) if source else ()


def test_code_in(source: syntax.Source) -> Sequence[syntax.Node]:
    """Return the test regions of a product file, or the root of a test file."""
    return regions_of(source) or [source.root]


def as_test_edit(edit: Edit) -> Edit | None:
    """Return a product file's edit without any side that has no test regions, or None."""
    before, after = (side if regions_of(side) else None for side in (edit.before, edit.after))
    return Edit(edit.file, before, after) if before or after else None


def without_test_regions(source: syntax.Source) -> syntax.Source:
    """Return the product code of a file."""
    if not regions_of(source):
        return source
    pieces, position = [], 0
    for region in regions_of(source):
        pieces.append(source.content[position : region.start_byte])
        position = region.end_byte
    return syntax.parse(source.path, b"".join([*pieces, source.content[position:]])) or source
