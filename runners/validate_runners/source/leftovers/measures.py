"""The counts of leftovers, and the words by which bars ask for them."""

from __future__ import annotations

from validate_core.api import Measure, Topic, Wording
from validate_runners.source.words import has, named

_WHERE = "production product library lib application app left leftover singly"
_USES = "use used usage occurrence instance"


def _counts(wording: Wording, *names: str) -> list[str]:
    """Return `names` if the clause limits their number, and not what a tool or a browser says."""
    is_count = wording.limit != "none" and not wording.dimension
    is_sum = len(names) > 1 and wording.limit == "number"
    fits = is_count and not is_sum and not has(wording, "error warning severe")
    return named(wording, *names) if fits else []


def _select_escapes(wording: Wording) -> list[str]:
    words = {"explicit_any": "anytype", "any_casts": "anycast", "ts_ignores": "tsignore"}
    names = [name for name, word in words.items() if has(wording, word)]
    if {"type", "ignore"} <= wording.words:
        names.append("type_ignores")
    counts = _counts(wording, *names)
    if not has(wording, "strict"):
        return counts
    # "Strict mode, no any" also asks the type checker.
    return ["type_errors", *counts] if counts and wording.limit == "zero" else []


def _select_reminders(wording: Wording) -> list[str]:
    return _counts(wording, "todo_comments" if has(wording, "todo satd") else "fixme_comments")


def _select_output(wording: Wording) -> list[str]:
    names = ["print_calls"] if has(wording, "print println") else []
    if has(wording, "console"):
        names.append("console_logs" if has(wording, "log") else "console_calls")
    if has(wording, "debugger pdb breakpoint"):
        names.append("debugger_calls")
    # "Debug" alone may be a mode, and "debug logs" a logger's level.
    is_code = has(wording, "statement output leftover left") and not has(wording, "log logging")
    if has(wording, "debug debugging") and is_code and not names:
        names = ["debug_statements"]
    return _counts(wording, *names)


def _select_imports(wording: Wording) -> list[str]:
    return _counts(wording, "unused_imports")


_ESCAPES = Topic(
    "anytype anycast tsignore ignore",
    qualifiers=f"{_WHERE} {_USES} type explicit escape hatch assertion cast comment directive "
    "suppression annotation keyword strict mode",
    # By itself, "any" is filler.
    synonyms={
        "anytype": (
            *("any type", "any types", "explicit any", "any usage", "any escapes"),
            *("any keyword", "use of any", "uses of any", "usage of any"),
        ),
        "anycast": ("as any", "any casts", "any assertions"),
        "tsignore": ("ts ignore", "ts ignores"),
        "anytype tsignore": ("any or ts ignore", "any ts ignore", "ts ignore or any"),
        "type error": ("any type error", "any type errors"),
        "type check": ("any type check", "any type checker", "any type checking"),
        "type warning": ("any type warning", "any type warnings"),
        "type of": ("any type of",),
    },
    select=_select_escapes,
    priority=2100,
)
_REMINDERS = Topic(
    "todo fixme satd",
    qualifiers=f"{_WHERE} hack xxx comment marker tag technical tech debt self admitted",
    select=_select_reminders,
    priority=2110,
)
_OUTPUT = Topic(
    "print println console debug debugging debugger pdb breakpoint",
    qualifiers=f"{_WHERE} {_USES} log logging statement call output stray",
    select=_select_output,
    priority=2120,
)
_IMPORTS = Topic(
    "unused", qualifiers=f"{_WHERE} dead", requires="import", select=_select_imports, priority=2055
)

MEASURES = tuple(
    Measure(name, kind="findings", direction="lower", topic=topic, is_fallback=True)
    for topic, names in (
        (_ESCAPES, "explicit_any any_casts ts_ignores type_ignores"),
        (_REMINDERS, "todo_comments fixme_comments"),
        (_OUTPUT, "print_calls console_logs console_calls debugger_calls debug_statements"),
        (_IMPORTS, "unused_imports"),
    )
    for name in names.split()
)
