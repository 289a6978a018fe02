"""Calls that print, or that stop in a debugger."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from validate_core.api import syntax
from validate_runners.common.products import may_start_product
from validate_runners.source.code_file import CodeFile

#: By language, a pattern for the whole name of what is called.
Callees = Mapping[str, str]

PRINTS: Callees = {
    "python": r"print|(pprint\.)?pprint",
    "go": r"fmt\.Print(f|ln)?|print(ln)?",
    "java": r"System\.(out|err)\.print(f|ln)?",
    "csharp": r"(System\.)?Console\.((Out|Error)\.)?Write(Line)?",
    "rust": r"(std::)?e?print(ln)?!",
}
DEBUGGERS: Callees = {
    "python": r"breakpoint|(i?pdb|pudb)\.set_trace",
    "javascript": "debugger",
    "csharp": r"(System\.Diagnostics\.)?Debugger\.(Break|Launch)",
    "rust": r"(std::)?dbg!",
}
_CONSOLE = r"((window|globalThis)\.)?console\."
CONSOLE_LOGS: Callees = {"javascript": rf"{_CONSOLE}log"}
CONSOLE_CALLS: Callees = {"javascript": rf"{_CONSOLE}\w+"}
_TRACES: Callees = {
    "javascript": rf"{_CONSOLE}(log|debug|trace|dir|table)",
    "java": r"\w+\.printStackTrace",
}
DEBUG_STATEMENTS: Callees = {
    language: "|".join(each[language] for each in (PRINTS, DEBUGGERS, _TRACES) if language in each)
    for language in (*PRINTS, *_TRACES)
}

_PROGRAM = re.compile(r"(^|/)(bin/|__main__\.py$)")
_MAIN_GUARD = re.compile(r"""__name__ == ["']__main__["']""")


def calls(callees: Callees, file: CodeFile) -> Iterator[tuple[int, str]]:
    if _is_script(file):
        return
    pattern = callees[file.source.language.name]
    for node in file.nodes():
        if re.fullmatch(pattern, _callee(node)) and not _is_meant(node):
            yield syntax.line_of(node), syntax.quote(node)


def _callee(node: syntax.Node) -> str:
    if node.type == "debugger_statement":
        return "debugger"
    if node.type == "macro_invocation":
        return f"{syntax.text(syntax.field(node, 'macro'))}!"
    arguments = syntax.field(node, "arguments") if node.type in syntax.CALLS else None
    if arguments is None:
        return ""
    before = (node.text or b"")[: arguments.start_byte - node.start_byte]
    return re.sub(r"[\s?]", "", before.decode(errors="replace")).rstrip(".")


def _is_script(file: CodeFile) -> bool:
    """To print is a script's job."""
    has_shebang = re.match(rb"#! ?/", file.source.content)
    is_program = has_shebang or _PROGRAM.search(file.path)
    return bool(is_program or file.is_tooling or not may_start_product(file.path))


def _is_meant(call: syntax.Node) -> bool:
    """Return whether it writes to a file, or runs only when its module is started as a script."""
    arguments = map(syntax.text, syntax.parts(syntax.field(call, "arguments")))
    if any(re.match(r"file ?=(?!.*std(out|err)$)", each) for each in arguments):
        return True
    return bool(_MAIN_GUARD.search(syntax.enclosing_conditions(call)))
