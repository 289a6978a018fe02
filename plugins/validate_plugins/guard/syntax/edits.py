"""The change, as pairs of source files."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from validate_core.api import FileChange, Review, looks_like_test
from validate_plugins.guard.syntax.source import Source, language_of, parse

_NOT_OURS = re.compile(r"(^|/)(node_modules|site-packages|vendor|third_party)/|\.min\.js$")


@dataclass(frozen=True, eq=False)
class Edit:
    """A changed source file. A renamed one is one edit, with its old path in `before`."""

    file: FileChange
    before: Source | None
    after: Source | None

    @property
    def is_test(self) -> bool:
        """Whether its path, now or at the base, is that of a test or a test's helper."""
        return looks_like_test(self.file.path) or looks_like_test(self.file.old_path or "")


def edits(review: Review) -> Sequence[Edit]:
    """Every changed file in a language that we read. Ask with `review.shared(edits)`."""
    change, found = review.change, []
    for file in change.files:
        old, before, after = file.old_path, None, None
        if _NOT_OURS.search(file.path):
            continue
        if old and language_of(old):
            before = parse(old, change.base_tree.read_bytes(old))
        if file.status != "deleted" and language_of(file.path):
            after = parse(file.path, change.tree.read_bytes(file.path))
        if before or after:
            found.append(Edit(file, before, after))
    return found
