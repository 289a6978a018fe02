"""The changed source that the guard's other rules could not read."""

from __future__ import annotations

from collections.abc import Iterator

from validate_core.api import Finding, GuardContext, Location, syntax
from validate_plugins.guard.findings import suspect_pattern
from validate_plugins.guard.source_edits import edits, is_read
from validate_plugins.guard.suppressions.suspects import is_generated


def findings(context: GuardContext) -> list[Finding]:
    return [*_too_large(context), *_too_deep(context)]


def _too_large(context: GuardContext) -> Iterator[Finding]:
    change = context.change
    for file in change.files:
        is_too_large = (
            syntax.can_parse(file.path)
            and len(change.tree.read_bytes(file.path)) > syntax.MAX_BYTES
        )
        if is_too_large and is_read(file, change) and change.hunks(file.path):
            megabytes = syntax.MAX_BYTES // 1_000_000
            said = f"{file.path} is over {megabytes} MB, so the guard did not read it"
            yield suspect_pattern(
                "source-unread",
                Location(file.path),
                said,
                change.tree.entries[file.path],
                blocks=True,
                advice="Split it or, if a tool writes it, have a person accept it.",
            )


def _too_deep(context: GuardContext) -> Iterator[Finding]:
    """Safe as a note: only a chain such as `a + b + …` gets there, and all around it is read."""
    change = context.change
    for source in (edit.after for edit in context.shared(edits) if edit.after):
        for node in source.too_deep:
            lines = range(syntax.line_of(node), node.end_point[0] + 2)
            if change.changed_lines(source.path).isdisjoint(lines):
                continue
            if not is_generated(source.path, change):
                said = f"the guard did not read what is nested here past {syntax.MAX_DEPTH} levels"
                place = Location(source.path, lines.start)
                yield suspect_pattern("source-unread", place, said, node.text, blocks=False)
            break
