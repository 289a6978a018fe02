"""Fits the checks to the bars that rest on them."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from validate_core.bars import is_tolerant, printed_names, timed_checks
from validate_core.host.analyses import is_analysis
from validate_core.records.bar import Binding
from validate_core.records.check import ALONE, Check
from validate_core.records.measures import BUILD_FAILURES, COMMAND_TIME, PEAK_MEMORY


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
        if check.check_id in for_bars or not check.declared_at:
            check = _with_printed(check, its_rows)
        is_timed = check.check_id in timed or (check.printed and any(map(_limits_time, its_rows)))
        kept.append(replace(check, locks=(*check.locks, ALONE)) if is_timed else check)
    return kept


def _limits_time(row: Binding) -> bool:
    return row.needs_base or any(each.unit in ("ns", "μs", "ms", "s") for each in row.thresholds)


def detected_for(
    measures: frozenset[str], checks: Sequence[Check], usual: Sequence[Check]
) -> set[str]:
    """Return the checks that were planned only for `measures`. `usual` were found without them."""
    known = set(map(_identity, usual))
    return {
        check.check_id
        for check in checks
        if not check.declared_at and _identity(check) not in known
        if not is_analysis(check) or (check.provides and measures.issuperset(check.provides))
    }


def _identity(check: Check) -> tuple[str, ...]:
    """Return what a detected check is known by, whatever number its id was given."""
    return check.runner, check.cwd, re.sub(r"-\d+$", "", check.check_id)


def counted_whole(checks: Sequence[Check], bindings: Sequence[Binding]) -> frozenset[str]:
    """Return a measure of each tool that must succeed, so that it examines all of its files."""
    named = {name for binding in bindings for name in binding.resolved}
    tools = (c.provides for c in checks if c.check_id in named and "findings_total" in c.provides)
    return frozenset(provides[-1] for provides in tools)


def _for_rows(check: Check, rows: Sequence[Binding]) -> Check:
    """Return a check that only these rows ask for. It blocks no more than they do."""
    counts = "findings_total" in check.provides and check.check_class != "tests"
    firm = [row for row in rows if not row.bar.advisory]
    only_counts = counts and all(is_tolerant(row, check.check_id) for row in firm)
    return replace(check, advisory=not firm, only_counts=check.only_counts or only_counts)


def _with_printed(check: Check, rows: Sequence[Binding]) -> Check:
    """Have the rows' numbers read from the output of a command that has no report."""
    if not check.command or set(check.provides) - {COMMAND_TIME, PEAK_MEMORY, BUILD_FAILURES}:
        return check
    own = (row for row in rows if check.check_id in row.answering)
    printed = (name for row in own for name in printed_names(row))
    return replace(check, printed=tuple(dict.fromkeys((*check.printed, *printed))))
