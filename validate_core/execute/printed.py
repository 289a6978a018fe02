"""Reads a check's `printed` measures from its output."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable, Sequence

from validate_core.execute.labelled_numbers import DEMAND, labelled_numbers
from validate_core.gates import labels
from validate_core.gates.patterns import words_of
from validate_core.gates.quantities import dimension, find_quantities
from validate_core.records.evidence import Value

_TOTAL = re.compile(r"\bTOTAL\b|(?i:\bcoverage\b)")
_PERCENTAGE = re.compile(r"(?<![\w.])\d+(?:\.\d+)? ?%")
#: With more than these, only the labels that have no word of their own are kept.
_MOST_LABELS = 300
_LAST_LINES = 5000


def printed_measures(
    names: Sequence[str], lines: Iterable[str], *, last_counts: bool
) -> dict[str, Value]:
    """Return the number after each name. Coverage may also stand on a line of totals.

    Unless the `last_counts`, several numbers for one name give a value that no bar can compare.
    """
    patterns = {name: _pattern(name) for name in names if words_of(name)}
    found: dict[str, list[str]] = {name: [] for name in patterns}
    totals, others = list[str](), list[str]()
    for line in lines:
        for name, pattern in patterns.items():
            named = (each for each in pattern.finditer(line) if not _is_demand(line, each))
            found[name] += filter(None, (_number_at_start(line[n.end() :][:80]) for n in named))
        if _TOTAL.search(line):
            shares = [each[0] for each in _PERCENTAGE.finditer(line) if not _is_demand(line, each)]
            (totals if "TOTAL" in line else others).extend(shares[-1:])
    for name in (name for name in patterns if name.lower().startswith("coverage")):
        found[name] = found[name] or totals or others
    return {
        name: values[-1] if last_counts else " and ".join(list(dict.fromkeys(values))[:3])
        for name, values in found.items()
        if values
    }


def labelled_measures(rows: Sequence[str], lines: Iterable[str]) -> dict[str, Value]:
    """Return the numbers that may be those of some rows, by their labels in quotes."""
    wanted = labels.stems(" ".join(rows))
    found: dict[str, dict[str, dict[str, None]]] = {}
    for label, number in labelled_numbers(deque(lines, _LAST_LINES)):
        if label and labels.may_answer(label, wanted):
            quantity = find_quantities(number)[0].quantity
            kind = dimension(quantity.unit if quantity else "") or "count"
            found.setdefault(label, {}).setdefault(kind, {})[number] = None
    if len(found) > _MOST_LABELS:
        found = {label: kinds for label, kinds in found.items() if labels.stems(label) <= wanted}
    return {
        f'"{label}" ({kind})' if len(kinds) > 1 else f'"{label}"': " and ".join(list(values)[:3])
        for label, kinds in found.items()
        for kind, values in kinds.items()
    }


def _is_demand(line: str, found: re.Match[str]) -> bool:
    return bool(DEMAND.search(line[max(0, found.start() - 40) : found.start()]))


def _pattern(name: str) -> re.Pattern[str]:
    words = r"[\s_-]+".join(map(re.escape, words_of(name)))
    return re.compile(rf"(?<![\w-]){words}(?!\w)[\"']?\s*[:=]?\s*[\"']?", re.IGNORECASE)


def _number_at_start(text: str) -> str | None:
    first = next(iter(find_quantities(text)), None)
    return text[: first.end] if first and not first.start else None
