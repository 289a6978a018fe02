"""Finds what a command has rewritten in a scratch copy."""

from __future__ import annotations

import difflib
from collections.abc import Iterator

from validate_core.api import Diagnostic, Job, Location, fingerprint

_MAX_DIFF_LINES = 30


def findings(job: Job, rule: str, writer: str) -> Iterator[Diagnostic]:
    """Yield a finding for each place that `writer` rewrote, and put the copy's files back."""
    root, tree = job.settings.root, job.settings.tree
    listed = job.ask(["git", "diff", "-z", "--name-only", "--no-renames"], cwd=root).text
    for path in (path for path in listed.split("\0") if path in tree):
        before = _as_given(job, path)
        if (root / path).is_file() and (after := (root / path).read_bytes()) != before:
            yield from _differences(rule, writer, path, before, after)
            (root / path).write_bytes(before)


def _as_given(job: Job, path: str) -> bytes:
    """The copy's own tree reads from the disk, which the command has changed."""
    change, entry = job.settings.change, job.settings.tree.entries[path]
    is_new = change.tree.entries.get(path) == entry
    return (change.tree if is_new else change.base_tree).read_bytes(path)


def _differences(
    rule: str, writer: str, path: str, before: bytes, after: bytes
) -> Iterator[Diagnostic]:
    old, new = (text.decode(errors="replace").splitlines(keepends=True) for text in (before, after))
    for kind, start, end, first, last in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if kind != "equal":
            diff = [*(f"-{line}" for line in old[start:end]), *(f"+{n}" for n in new[first:last])]
            shown = "\n".join(line.rstrip("\r\n") for line in diff[:_MAX_DIFF_LINES])
            place = Location(path, min(start + 1, len(old)) or None)
            message = f"{writer} rewrites this:\n{shown}"
            yield Diagnostic(rule, message, place, content=fingerprint(diff))
