"""Finds the numbers in a command's output, each with the words that say what it is of."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from validate_core.gates.quantities import (
    QuantityMatch,
    find_quantities,
    normalized,
    unit_named,
    with_unit,
)

#: What follows these is the limit, and no result.
DEMAND = re.compile(
    r"\b(required|threshold|minimum|target|limit|expected|under|below|least|budget|allowed|sl[ao]|goal)\b"
    r"[^.,;()]*$",
    re.IGNORECASE,
)
_LONGEST_LINE = 500
_LONGEST_HEADING = 4
_ECHOED_COMMAND = re.compile(r"[$>+] ")
_PERCENTILE = re.compile(r"\bp\((\d+)\)|\b(\d\d)(?:th percentile|th pct|%ile)", re.IGNORECASE)
#: An estimate between its bounds: "[1.2 ms 1.3 ms 1.4 ms]".
_INTERVAL = re.compile(r"\[[\d.]+ \S+ ([\d.]+ \S+) [\d.]+ \S+\]")
_UNIT_FIRST = re.compile(r" ?[(\[]([nµμum]?s|[kKMG]i?B|%)[)\]] ?[:=] *([\d.,]*\d)(?! ?[\w%])")
_BAR = re.compile(r"[|│┃]")
_BREAK = re.compile(r"[;|│┃()\[\]{}]|,(?!\d)|\. ")
#: Before a number, these make it part of a name, an option's value, a spread or a limit.
_NO_RESULT = re.compile(r"(\w[-/_#@]|(\d|\.\w+):|(^| )--?[\w-]+[ =]|(±|\+/-|[<>≤≥]=?) ?)$")
_NOUN = re.compile(r"[ /]([^\W\d_]+)\b(?! ?[:=])")
_WORD = re.compile(r"[^\W_]*[^\W\d_][^\W_]*")


def labelled_numbers(lines: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Yield each label with its number, as printed. In a table a label is a row and a column."""
    header: Sequence[str] = ()
    heading = ""
    for printed in lines:
        line = printed[:_LONGEST_LINE].rstrip()
        if _ECHOED_COMMAND.match(line) or not any(map(str.isalnum, line)):
            continue
        line = _INTERVAL.sub(r"\1", _PERCENTILE.sub(r"p\1\2", line))
        line = _UNIT_FIRST.sub(r": \2 \1", line)
        cells = _cells(line)
        if in_table := list(_in_table(cells, header)):
            yield from in_table
            continue
        found = list(_in_line(normalized(line)))
        if not found:
            header = cells if len(cells) > 2 else header
            if line.endswith(":") or not line[0].isspace():
                heading = _label(line) if len(line.split()) <= _LONGEST_HEADING else ""
        for label, number in found:
            is_part = line[0].isspace() and len(label.split()) < 2
            yield f"{heading} {label}".strip() if is_part else label, number


def _cells(line: str) -> list[str]:
    cells = _BAR.split(line.strip(" |│┃")) if _BAR.search(line) else re.split(r"\s\s+|\t", line)
    return [normalized(cell) for cell in cells if cell or _BAR.search(line)]


def _in_table(cells: Sequence[str], header: Sequence[str]) -> Iterator[tuple[str, str]]:
    if not header or not 0 <= len(header) - len(cells) <= 1 or re.search("[:=]$", cells[0]):
        return
    in_corner = (unit_named(word) for word in re.findall(r"\bin (\w+)\)", header[0]))
    # Beside a rate in hertz, a harness gives its times in milliseconds.
    of_times = next(in_corner, "ms" if "hz" in header else "")
    for column, cell in zip(header[1:], cells[1:], strict=False):
        first = next(iter(find_quantities(cell)), None)
        if first and first.quantity and not first.start and not DEMAND.search(column):
            own = "%" if "%" in column else unit_named(column.rpartition(" ")[2].strip("()[]"))
            is_time = re.fullmatch(r"(?i)min|max|mean|median|avg|p\d+", column)
            unit = "" if first.quantity.unit else of_times if is_time else own
            yield _label(f"{cells[0]} {column}"), with_unit(cell[: first.end], unit)


def _in_line(line: str) -> Iterator[tuple[str, str]]:
    head = None
    for part in _BREAK.split(line):
        numbers = [each for each in find_quantities(part) if _is_result(part, each)]
        start = 0
        # In "errors 0 warnings 3", each word belongs to the number after it.
        has_nouns = len(numbers) < 2 or _NOUN.match(part, numbers[-1].end) or _has_unit(numbers[-1])
        for each in numbers:
            before = part[start : each.start]
            is_keyed = re.search(r"[:=]\W*$", before) and _has_unit(each)
            named = _NOUN.match(part, each.end) if has_nouns and not is_keyed else None
            start = named.end() if named else each.end
            after = part[each.end :] if len(numbers) == 1 and named else part[each.end : start]
            if not DEMAND.search(before):
                yield _label(f"{head or ''} {before} {after}"), part[each.start : each.end]
            if head is None:
                # The line's subject is that of its later numbers too, but its statistic is not.
                head = re.sub(r"\b(p\d+|avg|mean|median|min|max)(?![^\W_])", "", before)
        if head is None and not numbers and _WORD.search(part) and part is not line:
            head = f"{part} "


def _has_unit(found: QuantityMatch) -> bool:
    return bool(found.quantity and found.quantity.unit)


def _is_result(text: str, found: QuantityMatch) -> bool:
    is_glued = re.match(r"[^\W\d]|[-:]\w", text[found.end :])
    return bool(found.quantity and not is_glued and not _NO_RESULT.search(text[: found.start]))


def _label(text: str) -> str:
    return " ".join(_WORD.findall(text))
