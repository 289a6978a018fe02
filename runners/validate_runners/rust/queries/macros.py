"""Macros, spelled as calls: to the grammar, the arguments of `assert_eq!` are only tokens."""

from __future__ import annotations

from validate_core.api import syntax

#: A macro inside another's arguments is only seen once that one is a call.
_MAX_NESTING = 4


def as_calls(content: bytes) -> bytes:
    """Return the code without the `!` of each macro whose arguments are expressions."""
    for _ in range(_MAX_NESTING):
        root = syntax.parse_raw(content, ".rs")
        respelled = bytearray(content)
        for macro in (
            syntax.find(root, ("macro_invocation",), prune=("token_tree",)) if root else ()
        ):
            if end := _end_of_marker(macro):
                is_list = content.startswith(b"[", macro.children[-1].start_byte)
                start = macro.start_byte if is_list else end - 1
                respelled[start:end] = b" " * (end - start)
        if respelled == content:
            break
        content = bytes(respelled)
    return content


def _end_of_marker(macro: syntax.Node) -> int | None:
    """Return the offset after the `!`, if the macro would be valid as a call or a list."""
    arguments = macro.children[-1].text or b""
    is_list = arguments.startswith(b"[") and syntax.text(syntax.field(macro, "macro")) == "vec"
    is_in_function = any(each.type == "block" for each in syntax.ancestors(macro))
    if not (is_in_function and (is_list or arguments.startswith(b"("))):
        return None
    trial = syntax.parse_raw(b"fn f() { %b%b; }" % (b"" if is_list else b"f", arguments), ".rs")
    if trial is None or trial.has_error:
        return None
    return next((child.end_byte for child in macro.children if child.type == "!"), None)
