"""Reads a check's `printed` measures from its output."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from validate_core.gates.patterns import words_of
from validate_core.gates.quantities import find_quantities
from validate_core.records.evidence import Value

_TOTAL = re.compile(r"\bTOTAL\b|(?i:\bcoverage\b)")
_PERCENTAGE = re.compile(r"(?<![\w.])\d+(?:\.\d+)? ?%")
#: A line that repeats the floor, such as "Required coverage of 80% reached", has no result.
_DEMAND = re.compile(r"\b(required|threshold|minimum|fail.under)\b(?!.*\btotal\b)", re.IGNORECASE)


def printed_measures(names: Sequence[str], lines: Iterable[str]) -> dict[str, Value]:
    """Return the last number after each name. Coverage may also stand on a line of totals."""
    patterns = {name: _pattern(name) for name in names if words_of(name)}
    found: dict[str, Value] = {}
    total = None
    for line in lines:
        for name, pattern in patterns.items():
            for named in pattern.finditer(line):
                if value := _number_at_start(line[named.end() :][:80]):
                    found[name] = value
        if _TOTAL.search(line) and not _DEMAND.search(line):
            total = next(reversed(_PERCENTAGE.findall(line)), total)
    coverage = (name for name in patterns if name.lower().startswith("coverage"))
    return (dict.fromkeys(coverage, total) if total else {}) | found


def _pattern(name: str) -> re.Pattern[str]:
    words = r"[\s_-]+".join(map(re.escape, words_of(name)))
    return re.compile(rf"(?<![\w-]){words}(?!\w)[\"']?\s*[:=]?\s*[\"']?", re.IGNORECASE)


def _number_at_start(text: str) -> str | None:
    first = next(iter(find_quantities(text)), None)
    return text[: first.end] if first and not first.start else None
