"""The bars that `validate init` writes: it measures the project, and keeps those that are met."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from validate_core.change.tree import Tree
from validate_core.host.registry import installed_measures
from validate_core.records.bar import Bar, Gate
from validate_core.records.check import Check, Config, slug
from validate_core.workspace import Workspace


class Candidate(NamedTuple):
    title: str
    #: The bar. `{}` takes the number that `limit` makes of today's value.
    text: str
    measure: str
    #: It is only tried where a check that is planned with no bar gives this measure.
    needs: str | None = None
    limit: Callable[[float], int] | None = None

    def row(self, value: float) -> str:
        text = self.text.format(self.limit(value)) if self.limit else self.text
        return f"| {self.title} | {text} | `{self.measure}` |"


class StarterRows(NamedTuple):
    met: list[str]
    #: Those that the project misses today, or that nothing measures.
    others: list[str]


def _just_below(value: float) -> int:
    """Leave room, so that deleting tested code doesn't miss the floor."""
    return max(5 * math.ceil(value / 5) - 5, 0)


# Old debt doesn't fail a starter.
_CANDIDATES = (
    Candidate("Tests", "0 failures", "tests_failed", "tests_failed"),
    Candidate("Coverage", "at least {}%", "coverage_pct", "tests_failed", _just_below),
    Candidate(
        "Changed lines",
        "at least {}% covered",
        "diff_coverage_pct",
        "tests_failed",
        lambda value: min(80, 5 * int(value / 5)) or 80,
    ),
    Candidate("Lint", "0 new errors", "new_lint_errors", "lint_errors"),
    Candidate("Types", "0 new errors", "new_type_errors", "type_errors"),
    Candidate("Security scan", "0 new findings", "new_security_findings", "security_findings"),
    Candidate("Secrets", "0 new secrets", "new_secrets"),
    Candidate(
        "Complexity",
        "at most {} per function",
        "cyclomatic_complexity",
        limit=lambda value: max(10, math.ceil(value)),
    ),
    Candidate(
        "Duplication",
        "at most {}%",
        "duplicated_lines_pct",
        limit=lambda value: max(3, math.ceil(value) + 1),
    ),
)


def candidates(checks: Sequence[Check]) -> list[Candidate]:
    given = {None, *(name for check in checks for name in check.provides)}
    known = installed_measures()
    return [c for c in _CANDIDATES if c.needs in given and c.measure.removeprefix("new_") in known]


def trial_workspace(tried: Collection[Candidate]) -> type[Workspace]:
    """Return a workspace whose bars ask for each candidate's measure. It leaves no verdict."""

    class Trial(Workspace):
        name = "init"
        sets_status = False
        guarded = False
        restores_files = True

        def bars(self, config: Config, tree: Tree) -> Sequence[Bar]:
            # The smallest floor that is still a number.
            texts = (f"`{c.measure}` {'>= 2' if c.limit else '<= 0'}" for c in tried)
            return [
                Bar(slug(each.title), "gate", each.title, text, f"quality.md:{line}")
                for line, (each, text) in enumerate(zip(tried, texts, strict=True), 1)
            ]

    return Trial


def rows_from(tried: Sequence[Candidate], gates: Sequence[Gate]) -> StarterRows:
    rows = StarterRows([], [])
    for candidate, gate in zip(tried, gates, strict=True):
        values = [each.value for each in gate.readings if not isinstance(each.value, str)]
        is_floor = "least" in candidate.text
        value = (min if is_floor else max)(values, default=80 if is_floor else 0)
        if candidate.limit:
            is_met = gate.status != "unmeasured" and (
                not is_floor or 0 < candidate.limit(value) <= value
            )
        else:
            is_met = gate.status == "met"
        (rows.met if is_met else rows.others).append(candidate.row(value))
    return rows
