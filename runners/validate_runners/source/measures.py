"""The measures of source code, and the words by which bars ask for them.

A synonym changes the words of every other row too, so only whole phrases have one.
"""

from __future__ import annotations

from dataclasses import replace

from validate_core.api import Measure, Topic, Wording
from validate_runners.source.leftovers import measures as leftovers
from validate_runners.source.words import has, named

_FUNCTION = "function method procedure routine func"
_FILE = "file singly module"
_LINES = "line loc sloc nloc"
_SIZE = "length size long longer longest large larger largest"
#: What may stand beside any number that each function or file has.
_EACH = "apiece average mean avg limit single individual production worst highest complexity"
_CYCLOMATIC = "cyclomatic mccabe cc ccn"
_DOC_COMMENT = "docstring javadoc jsdoc tsdoc godoc rustdoc xmldoc"


def _for_each(wording: Wording, *names: str) -> list[str]:
    """Return `names` if the clause limits each value or their mean, and not their sum."""
    is_sum = has(wording, "overall") and not has(wording, "average mean avg")
    fits = wording.limit == "number" and not wording.dimension and not is_sum
    return named(wording, *names) if fits else []


def _select_complexity(wording: Wording) -> list[str]:
    # "At most 50 per file" limits the sum of a file's functions.
    if has(wording, "singly") and not has(wording, _FUNCTION):
        return []
    names = ["cognitive_complexity"] if has(wording, "cognitive") else []
    if has(wording, _CYCLOMATIC) or not names:
        names.insert(0, "cyclomatic_complexity")
    if wording.dimension == "grade" and names == ["cyclomatic_complexity"]:
        return named(wording, *names)
    return _for_each(wording, *names)


def _select_function_lines(wording: Wording) -> list[str]:
    return _for_each(wording, "function_lines")


def _select_file_lines(wording: Wording) -> list[str]:
    is_line_length = {"line", "length"} <= wording.words and not has(wording, "file module")
    return [] if is_line_length else _for_each(wording, "file_lines")


def _select_line_length(wording: Wording) -> list[str]:
    return _for_each(wording, "line_length")


def _select_nesting(wording: Wording) -> list[str]:
    return _for_each(wording, "nesting_depth")


def _select_parameters(wording: Wording) -> list[str]:
    return _for_each(wording, "function_parameters")


def _select_duplication(wording: Wording) -> list[str]:
    # A plain number may count lines or blocks.
    fits = wording.limit == "zero" or wording.dimension == "percent"
    return named(wording, "duplicated_lines_pct") if fits else []


def _select_documented(wording: Wording) -> list[str]:
    # "Documentation" alone may be a manual, and "API" one for HTTP.
    is_in_code = has(wording, f"{_DOC_COMMENT} {_FUNCTION} public exported comment")
    if wording.limit == "none":
        if has(wording, "module"):
            return _with_modules(wording) if has(wording, "docstring") else []
        is_of_classes = wording.words - {"docstring"} in ({"classe"}, {"doc", "classe"})
        fits = is_of_classes or (is_in_code and has(wording, f"{_FUNCTION} public exported"))
    elif has(wording, "module"):
        fits = False
    else:
        is_coverage = has(wording, "coverage") and not has(wording, "api")
        is_share = wording.limit == "number" and wording.dimension == "percent"
        fits = is_share and (is_in_code or is_coverage)
    return named(wording, "docstring_coverage_pct") if fits else []


def _with_modules(wording: Wording) -> list[str]:
    others = ["docstring_coverage_pct"] if has(wording, f"{_FUNCTION} class classe api") else []
    return named(wording, "module_docstring_coverage_pct", *others)


def _select_hints(wording: Wording) -> list[str]:
    is_share = wording.limit == "number" and wording.dimension == "percent"
    if not (is_share or wording.limit == "none"):
        return []
    if not has(wording, "hint hinted annotation annotated typed"):
        # "Types | coverage ≥ 80%" may be that of a folder's tests.
        return named(wording, "type_coverage_pct") if has(wording, "typecoverage") else []
    is_public = has(wording, "public exported api")
    return named(wording, "public_" * is_public + "type_hint_coverage_pct")


_COMPLEXITY = Topic(
    f"complexity cognitive {_CYCLOMATIC}",
    qualifiers=f"{_FUNCTION} {_EACH} singly score index value grade rank rating",
    select=_select_complexity,
    priority=2000,
)
_FUNCTION_LINES = Topic(
    _FUNCTION,
    qualifiers=f"{_EACH} singly body bodies short small",
    requires=f"{_LINES} {_SIZE}",
    select=_select_function_lines,
    priority=2010,
)
_FILE_LINES = Topic(
    _FILE,
    qualifiers=f"{_EACH} short small",
    requires=f"{_LINES} {_SIZE}",
    select=_select_file_lines,
    priority=2020,
)
_LINE_LENGTH = Topic(
    "line",
    qualifiers="limit",
    requires="length width character char column",
    select=_select_line_length,
    priority=2025,
)
_NESTING = Topic(
    "nesting nested",
    qualifiers=f"{_FUNCTION} {_EACH} singly depth deep deeper levels block control flow",
    select=_select_nesting,
    priority=2030,
)
_PARAMETERS = Topic(
    "parameter param argument args arity",
    qualifiers=f"{_FUNCTION} {_EACH} singly list signature take",
    select=_select_parameters,
    priority=2040,
)
_DUPLICATION = Topic(
    "duplication duplicated duplicate dry paste pasted clone",
    qualifiers="line block density ratio rate copy copied detection limit singly production",
    select=_select_duplication,
    priority=2050,
)
_UNUSED = Topic(
    "dead unused",
    qualifiers=f"{_FUNCTION} parameter param argument export detection left singly production",
    priority=2060,
)
_DOCUMENTED = Topic(
    f"{_DOC_COMMENT} documentation documented doc",
    qualifiers=f"{_FUNCTION} coverage public exported export api class classes type symbol item"
    " member comment xml inline present singly apiece module",
    select=_select_documented,
    priority=2070,
)
_HINTS = Topic(
    "hint hinted annotation annotated typed typecoverage",
    qualifiers=f"{_FUNCTION} coverage public exported api signature parameter param argument return"
    " value present complete fully everywhere throughout python singly apiece pass",
    requires="type typecoverage",
    synonyms={
        "typecoverage": ("type coverage",),
        # It is a bar by itself, and doesn't share that of "no errors" beside it.
        "typecoverage pass": ("full type coverage",),
        "type hint pass": ("full type hints", "full type annotations"),
    },
    select=_select_hints,
    priority=2080,
)


def _each(name: str, topic: Topic) -> Measure:
    return Measure(name, kind="each", direction="lower", topic=topic, is_fallback=True)


def _share(name: str, topic: Topic) -> Measure:
    return Measure(name, kind="share", unit="%", topic=topic, default_floor=100, is_fallback=True)


MEASURES = (
    # The grades are radon's.
    replace(_each("cyclomatic_complexity", _COMPLEXITY), grades=(5, 10, 20, 30, 40)),
    _each("cognitive_complexity", _COMPLEXITY),
    _each("function_lines", _FUNCTION_LINES),
    _each("file_lines", _FILE_LINES),
    _each("line_length", _LINE_LENGTH),
    _each("nesting_depth", _NESTING),
    _each("function_parameters", _PARAMETERS),
    Measure(
        "duplicated_lines_pct",
        kind="share",
        unit="%",
        direction="lower",
        topic=_DUPLICATION,
        is_fallback=True,
    ),
    Measure("unused_code", kind="findings", direction="lower", topic=_UNUSED, is_fallback=True),
    _share("docstring_coverage_pct", _DOCUMENTED),
    _share("module_docstring_coverage_pct", _DOCUMENTED),
    _share("type_hint_coverage_pct", _HINTS),
    _share("public_type_hint_coverage_pct", _HINTS),
    _share("type_coverage_pct", _HINTS),
    *leftovers.MEASURES,
)
