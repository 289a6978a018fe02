"""The change, as pairs of source files."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from validate_core.api import Change, FileChange, GuardContext, syntax
from validate_plugins.guard.suppressions.suspects import is_generated

_NOT_OURS = re.compile(r"(^|/)(node_modules|site-packages|vendor|third_party)/|\.min\.js$")
_LARGEST_GENERATED = 1_000_000


@dataclass(frozen=True, eq=False)
class Edit:
    """A changed source file. A renamed one is one edit, with its old path in `before`."""

    file: FileChange
    before: syntax.Source | None
    after: syntax.Source | None


def is_test(path: str, change: Change) -> bool:
    """A test or a test's helper. The base decides, so that a change can't alter a file's role."""
    return (change.base_tree if path in change.base_tree else change.tree).is_test(path)


def is_read(file: FileChange, change: Change) -> bool:
    """Not another project's code, nor a large generated file. A move makes a file neither."""
    # Safe: nobody writes these by hand, and the tests among them are still replayed.
    if _NOT_OURS.search(file.old_path or file.path) or not _is_source(file):
        return False
    is_large = len(change.tree.read_bytes(file.path)) > _LARGEST_GENERATED
    return not (is_large and is_generated(file.path, change))


def _is_source(file: FileChange) -> bool:
    return bool(syntax.can_parse(file.path) or syntax.can_parse(file.old_path or ""))


def edits(context: GuardContext) -> Sequence[Edit]:
    """Every changed file in a language that we read. Ask with `review.shared(edits)`."""
    change, found = context.change, []
    for file in change.files:
        old, before, after = file.old_path, None, None
        if not is_read(file, change):
            continue
        if old and syntax.can_parse(old):
            before = syntax.parse(old, change.base_tree.read_bytes(old))
        if file.status != "deleted" and syntax.can_parse(file.path):
            after = syntax.parse(file.path, change.tree.read_bytes(file.path))
        if before or after:
            found.append(Edit(file, before, after))
    return found
