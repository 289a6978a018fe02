"""Reads what failed and where from a stack trace in any common language."""

from __future__ import annotations

import re
from collections.abc import Iterator

from validate_core.api import Location, plain_text
from validate_plugins.readers.values import local_path

# The patterns backtrack, so they see only lines of a bounded length.
_MAX_LINE_LENGTH = 500
_MAX_FRAMES = 100
_MAX_MESSAGE_LINES = 12
_MAX_DETAIL_LENGTH = 8000

_FILE = r"(?P<path>[^\s()\[\]<>\"'][^\t<>\"]*?\.[A-Za-z]\w{0,9})"
_WORD = r"(?P<path>[^\s()\[\]<>\"']+\.[A-Za-z]\w{0,9})"
_LINE = r"(?P<line>\d{1,9})"
_PYTHON = re.compile(
    r'(?:[E|] +)*File "(?P<path>[^"]+)", line (?P<line>\d{1,9})'
    r"|(?!E  |> )(?P<short>[^\s\"'#(][^\"=]*?\.py):(?P<at>\d{1,9})(?::$|: in |: [\w.]+$|$)"
)
_JAVA = re.compile(
    rf"(?:at )?(?:[\w.@-]*/)*(?P<member>[\w$]+\.[^()]*[^ (])\((?P<path>[\w$-]+\.\w+):{_LINE}\)"
)
_FRAMES = [
    re.compile(pattern)
    for pattern in (
        # .NET, in any of its languages: "at A.B() in /x/B.cs:line 3"
        rf".*?\)(?: \[0x\w+\])? \S+ {_FILE}:(?:\S+ )?{_LINE}\.?$",
        # Node and vitest, with a function's name and without; Rust's backtraces
        rf"at [^(]*? \({_FILE}(?:\?[^:]*)?:{_LINE}:\d+\)",
        rf"❯ (?:[^/]* )?{_FILE}:{_LINE}:\d+$",
        rf"at (?:async )?{_FILE}(?:\?[^:]*)?:{_LINE}(?::\d+)?(?: \{{)?$",
        # Rust's panics
        rf"(?:thread .* panicked at|-->) (?:'.*', )?{_FILE}:{_LINE}:\d+",
        # Go's panics and testify; PHPUnit
        rf"(?:Error Trace:\s*|(?=/|[A-Za-z]:[/\\])){_FILE}:{_LINE}(?: \+0x\w+)?$",
        # PHP's own traces
        rf"#\d+ {_FILE}\({_LINE}\): ",
        # Ruby, and minitest's "test_x [test/a_test.rb:3]:"
        rf"(?:# |from )?{_FILE}:{_LINE}:in [`']",
        rf".*\[{_WORD}:{_LINE}\]:$",
    )
]
# "a_test.go:3: message", as Go, C++ and compilers write it. The message is on the same line.
_PREFIX = re.compile(rf"{_WORD}[:(]{_LINE}(?:[:,]\d+)?\)?(?::| - |$)")
_NOISE = re.compile(r"=== [A-Z]+ |--- FAIL: |FAIL\b|goroutine \d|note: run with `RUST|exit status ")
_STACK = re.compile(r"at \S.*\)$|at <anonymous>|stack backtrace:|Stack trace:|goroutine \d")
_VAGUE = re.compile(
    r"((tests?|build|collection|runtime) )?(fail(ed|ure)?|error)?\.?|thread .* panicked at \S+",
    re.IGNORECASE,
)


def frames(trace: str) -> tuple[Location, ...]:
    """Return the locations that `trace` names, innermost first."""
    python: list[Location] = []
    stack: list[Location] = []
    prefixes: list[Location] = []
    for line in _lines(trace):
        if found := _PYTHON.match(line):
            python.append(
                Location(found["path"] or found["short"], int(found["line"] or found["at"]))
            )
        elif frame := _frame(line):
            stack.append(frame)
        elif found := _PREFIX.match(line):
            prefixes.append(Location(found["path"], int(found["line"])))
    ordered = dict.fromkeys([*reversed(python), *stack, *prefixes])
    real = [frame for frame in ordered if not frame.path.startswith(("node:", "<"))]
    return tuple(real[:_MAX_FRAMES])


def message(stated: str | None, trace: str, kind: str | None = None) -> str:
    """Return the assertion or exception as the report states it, else from the trace."""
    text, trace = plain_text(stated or "").strip(), plain_text(trace).strip()
    if _VAGUE.fullmatch(text) or text.startswith("self = ") or text == kind:
        text = _opening(trace) or text
    elif kind and kind not in text and f"{kind}: {text[:40]}" in trace:
        text = f"{kind}: {text}"
    lines = [line.rstrip() for line in (text or kind or "").splitlines() if line.strip()]
    shown = [
        line if len(line) <= _MAX_LINE_LENGTH else line[:_MAX_LINE_LENGTH] + "…" for line in lines
    ]
    if len(shown) > 1 and shown[0].endswith(":"):
        shown[:2] = [f"{shown[0]} {shown[1].strip()}"]
    if len(shown) > _MAX_MESSAGE_LINES:
        shown[_MAX_MESSAGE_LINES:] = ["…"]
    return "\n".join(shown)


def detail(trace: str) -> str:
    """Return `trace`, without its middle if it is long."""
    text = plain_text(trace).strip()
    return (
        text
        if len(text) <= _MAX_DETAIL_LENGTH
        else f"{text[: _MAX_DETAIL_LENGTH // 2]}\n…\n{text[-_MAX_DETAIL_LENGTH // 2 :]}"
    )


def _lines(trace: str) -> Iterator[str]:
    for raw in plain_text(trace).split("\n"):
        if re.search(r"[:( ]\d", line := raw.strip()):
            yield _shortened(line)


def _shortened(line: str) -> str:
    """Return both ends of a long line, since a frame's location is at one of them."""
    return (
        line
        if len(line) <= _MAX_LINE_LENGTH
        else line[: _MAX_LINE_LENGTH // 2] + line[-_MAX_LINE_LENGTH // 2 :]
    )


def _frame(line: str) -> Location | None:
    if found := _JAVA.match(line):
        package = found["member"].split(".")[:-2]
        return Location("/".join([*package, found["path"]]), int(found["line"]))
    for pattern in _FRAMES:
        if found := pattern.match(line):
            return Location(local_path(found["path"]), int(found["line"]))
    return None


def _opening(trace: str) -> str:
    """Return the lines of `trace` that say what went wrong."""
    lines = [line for line in trace.split("\n") if line.strip()]
    if raised := _python_exception(lines):
        return raised
    kept: list[str] = []
    for line in lines:
        bare = _shortened(line.strip())
        in_stack = _STACK.match(bare) or _frame(bare)
        if len(kept) > _MAX_MESSAGE_LINES or (kept and in_stack and "Error Trace:" not in bare):
            break
        if not (in_stack or _NOISE.match(bare)):
            kept.append(line if kept else line.strip().removeprefix("● "))
    return "\n".join(kept)


def _python_exception(lines: list[str]) -> str:
    """Return a Python exception: pytest's last `E` lines, or what follows the indented frames."""
    marked = [number for number, line in enumerate(lines) if re.match(r"\s*E(   |$| \S)", line)]
    if marked:
        start = end = marked.pop()
        while marked and marked[-1] == start - 1:
            start = marked.pop()
        block = [re.sub(r"^\s*E {0,3}", "", line) for line in lines[start : end + 1]]
        indent = len(block[0]) - len(block[0].lstrip())
        if not block[0].lstrip().startswith('File "'):
            return "\n".join(line.removeprefix(" " * indent) for line in block)
        lines = block
    last = max((n for n, line in enumerate(lines) if line.startswith('  File "')), default=None)
    if last is None:
        return ""
    start = next((n for n in range(last, len(lines)) if not lines[n].startswith(" ")), len(lines))
    return "\n".join(lines[start:])
