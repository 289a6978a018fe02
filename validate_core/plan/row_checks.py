"""Fits the checks to the bars that rest on them."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace

from validate_core.bars import is_tolerant, printed_names, timed_checks
from validate_core.records.bar import Binding
from validate_core.records.check import ALONE, Check
from validate_core.records.measures import COMMAND_TIME, PEAK_MEMORY


def fitted(
    checks: Sequence[Check], bindings: Sequence[Binding], for_bars: Collection[str]
) -> list[Check]:
    """Return the checks to run. Those in `for_bars` would not be planned but for some bar."""
    timed = {name for binding in bindings for name in timed_checks(binding)}
    rows: dict[str, list[Binding]] = {}
    for binding in bindings:
        for name in binding.checks:
            rows.setdefault(name, []).append(binding)
    needed = {name for check in checks for name in check.needs}
    kept = []
    for check in checks:
        its_rows = rows.get(check.check_id, [])
        if check.check_id in for_bars and check.check_id not in needed:
            if not its_rows:
                continue
            check = _for_rows(check, its_rows)
        kept.append(
            replace(check, locks=(*check.locks, ALONE)) if check.check_id in timed else check
        )
    return kept


def _for_rows(check: Check, rows: Sequence[Binding]) -> Check:
    """Return a check that only these rows ask for. It blocks no more than they do."""
    counts = "findings_total" in check.provides and check.check_class != "tests"
    firm = [row for row in rows if not row.bar.advisory]
    only_counts = counts and all(is_tolerant(row, check.check_id) for row in firm)
    check = replace(check, advisory=not firm, only_counts=check.only_counts or only_counts)
    if check.command and not set(check.provides) - {COMMAND_TIME, PEAK_MEMORY}:
        printed = (name for row in rows for name in printed_names(row))
        check = replace(check, printed=tuple(dict.fromkeys((*check.printed, *printed))))
    return check
