"""The examples in documentation comments, which `cargo test` runs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from validate_core.api import syntax

_EXAMPLE = re.compile(r"(?s)```(.*?)```")
_NEVER_RUN = re.compile(r".*\b(text|ignore|no_run|toml|json|sh|bash|console)\b")
_MARKER = re.compile(r"(?m)^\s*//[/!]")
_BEFORE_ITEMS = ("line_comment", "block_comment", "attribute_item")


class _Documentation(NamedTuple):
    comments: list[syntax.Node]
    #: Where a comment for the item can go.
    offset: int

    @property
    def text(self) -> str:
        return "".join(syntax.text(comment).rstrip("\n") + "\n" for comment in self.comments)

    @property
    def examples(self) -> set[str]:
        found = _EXAMPLE.findall(_MARKER.sub("", self.text))
        return {"".join(code.split()) for code in found if not _NEVER_RUN.match(code)}


def with_examples_of(before: syntax.Source, after: syntax.Source) -> bytes | None:
    """Return `after` with the old documentation of each item that lost an example, if any did."""
    if b"```" not in before.content:
        return None
    old, new = dict(_documented(before.root, "")), dict(_documented(after.root, ""))
    splices = []
    for item in old.keys() & new.keys():
        if not old[item].examples <= new[item].examples:
            splices += [(each.start_byte, each.end_byte, b"") for each in new[item].comments]
            splices.append((new[item].offset, new[item].offset, old[item].text.encode()))
    content = bytearray(after.content)
    for start, end, text in sorted(splices, reverse=True):
        content[start:end] = text
    return bytes(content) if splices else None


def _documented(body: syntax.Node, scope: str) -> Iterator[tuple[str, _Documentation]]:
    """Yield the documentation of a file or a module itself, and of each item in it."""
    inner = [child for child in body.named_children if syntax.field(child, "inner")]
    yield scope, _Documentation(inner, body.start_byte + 1 if body.parent else 0)
    comments = []
    for child in body.named_children:
        if child.type in _BEFORE_ITEMS:
            comments += [child] if syntax.field(child, "outer") else []
            continue
        name = syntax.text(syntax.field(child, "name", "type"))
        item = f"{scope}/{child.type} {syntax.text(syntax.field(child, 'trait'))} {name}"
        yield item, _Documentation(comments, child.start_byte)
        comments = []
        if (members := syntax.field(child, "body")) and members.type != "block":
            yield from _documented(members, f"{item}/")
