"""The names that a Go file imports."""

from __future__ import annotations

import re

from validate_core.api import syntax


def bound_name(spec: syntax.Node) -> str:
    """Return the name that an import most likely binds. One that binds none gets its own code."""
    if alias := syntax.name_of(spec):
        return syntax.text(spec) if alias in ("_", ".") else alias
    last = re.sub(r"[/.]v\d+$", "", _path(spec)).rpartition("/")[2]
    return re.sub(r"^go-|[-.]go$|\W", "", last)


def without_unused(source: syntax.Source) -> bytes:
    """Return the code with `_` for the name of each import that nothing uses."""
    members = syntax.find(source.root, ("selector_expression", "qualified_type"))
    used = {syntax.text(syntax.field(member, "operand", "package")) for member in members}
    content = bytearray(source.content)
    for spec in reversed(list(syntax.find(source.root, ("import_spec",)))):
        alias, path = syntax.name_of(spec), _path(spec)
        # A package's name may be any one word of its folder's.
        names = [alias] if alias else [bound_name(spec), *re.split(r"\W", path.split("/")[-1])]
        if alias not in ("_", ".") and used.isdisjoint(names):
            content[spec.start_byte : spec.end_byte] = f'_ "{path}"'.encode()
    return bytes(content)


def _path(spec: syntax.Node) -> str:
    return syntax.string(syntax.field(spec, "path")) or ""
