"""The changed source that the guard's other rules could not read."""

from __future__ import annotations

from collections.abc import Iterator

from validate_core.api import Finding, GuardContext, Location, syntax
from validate_plugins.guard.findings import suspect_pattern
from validate_plugins.guard.generated_files import is_generated
from validate_plugins.guard.source_edits import edits, is_read


def findings(context: GuardContext) -> list[Finding]:
    """Return a finding for each changed file that is too large, or too deeply nested, to read."""
    return [*_too_large(context), *_too_deep(context)]


def _too_large(context: GuardContext) -> Iterator[Finding]:
    change = context.change
    for file in change.files:
        path = file.path
        if not syntax.can_parse(path) or len(change.tree.read_bytes(path)) <= syntax.MAX_BYTES:
            continue
        if is_read(file, change) and change.hunks(path):
            yield suspect_pattern(
                "source-unread",
                Location(path),
                f"{path} is over {syntax.MAX_BYTES // 1_000_000} MB, so the guard did not read it",
                change.tree.entries[path],
                blocks=True,
                advice="Split it or, if a tool writes it, have a person accept it.",
            )


def _too_deep(context: GuardContext) -> Iterator[Finding]:
    """Yield a note for each file's first changed part that its tree leaves out."""
    # Safe: only a chain such as `a + b + …` gets there, and all around it is read.
    change = context.change
    citation = f"the guard did not read what is nested here past {syntax.MAX_DEPTH} levels"
    for source in (edit.after for edit in context.shared(edits) if edit.after):
        for node in source.too_deep:
            lines = range(syntax.line_of(node), node.end_point[0] + 2)
            if change.changed_lines(source.path).isdisjoint(lines):
                continue
            if not is_generated(source.path, change):
                place = Location(source.path, lines.start)
                yield suspect_pattern("source-unread", place, citation, node.text, blocks=False)
            break
