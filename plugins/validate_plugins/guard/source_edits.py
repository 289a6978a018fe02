"""The change, as pairs of source files."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from validate_core.api import (
    Change,
    FileChange,
    GuardContext,
    language_of,
    syntax,
)
from validate_plugins.guard.generated_files import is_generated
from validate_plugins.guard.language_queries import is_installed_dependency, product_queries

_VENDOR_FOLDERS = frozenset(("vendor", "third_party"))
_LARGEST_GENERATED = 1_000_000


@dataclass(frozen=True, eq=False)
class Edit:
    """A changed source file. A renamed one is one edit, with its old path in `before`."""

    file: FileChange
    before: syntax.Source | None
    after: syntax.Source | None


def is_test(path: str, change: Change) -> bool:
    """Return whether a file is a test or serves tests. The base decides, if it has the file."""
    return (change.base_tree if path in change.base_tree else change.tree).is_test(path)


def is_read(file: FileChange, change: Change) -> bool:
    """Return whether the guard reads a file: source code that is not third-party or generated.

    Only a large generated file is left out. A moved file is judged by its old path.
    """
    # Safe: nobody writes these by hand, and the tests among them are still replayed.
    if not _is_source(file) or _is_third_party(file.old_path or file.path):
        return False
    is_large = len(change.tree.read_bytes(file.path)) > _LARGEST_GENERATED
    return not (is_large and is_generated(file.path, change))


def _is_source(file: FileChange) -> bool:
    return bool(syntax.can_parse(file.path) or syntax.can_parse(file.old_path or ""))


def _is_third_party(path: str) -> bool:
    if is_installed_dependency(path) or not _VENDOR_FOLDERS.isdisjoint(path.split("/")[:-1]):
        return True
    language = language_of(path)
    return bool(language and re.search(product_queries(language).bundled_files, path))


def edits(context: GuardContext) -> Sequence[Edit]:
    """Return each changed file that can be parsed. Call it through `context.shared`."""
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
