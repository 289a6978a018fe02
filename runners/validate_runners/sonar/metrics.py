"""The project's metrics, and the issues or hotspots behind those that a bar asks about."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from validate_core.api import Evidence, Job, Location, Sample, join_path
from validate_runners.sonar import issues
from validate_runners.sonar.client import SonarClient
from validate_runners.sonar.measures import REVIEWED
from validate_runners.sonar.scanner import PROPERTIES

_COMMON = (
    *("ncloc", "coverage", "duplicated_lines_density", "violations", "bugs", "vulnerabilities"),
    *("code_smells", "security_hotspots", "new_coverage", "new_duplicated_lines_density"),
    "new_violations",
)
#: The server gives no percentage of nothing. For each: what it counts, and its value for none.
_OF_NOTHING = {
    REVIEWED: ("security_hotspots", 100),
    f"new_{REVIEWED}": ("new_security_hotspots", 100),
    "new_coverage": ("new_lines_to_cover", 100),
    "new_duplicated_lines_density": ("new_lines", 0),
}
#: What lies behind each metric, and the value that it has when nothing does.
_CAUSES = {
    "violations": ("BUG,VULNERABILITY,CODE_SMELL", 0),
    "bugs": ("BUG", 0),
    "reliability_rating": ("BUG", 1),
    "vulnerabilities": ("VULNERABILITY", 0),
    "security_rating": ("VULNERABILITY", 1),
    "code_smells": ("CODE_SMELL", 0),
    "sqale_rating": ("CODE_SMELL", 1),
    "maintainability_rating": ("CODE_SMELL", 1),
    "sqale_debt_ratio": ("CODE_SMELL", 0),
    "security_hotspots": (issues.HOTSPOT, 0),
    "security_review_rating": (issues.HOTSPOT, 1),
    REVIEWED: (issues.HOTSPOT, 100),
}
_Json = Mapping[str, Any]


def read(job: Job, client: SonarClient, task: _Json, branch_query: _Json) -> Evidence:
    """Return the project's measures. The server leaves out a metric with no data."""
    wanted = _wanted(job)
    counted = [_OF_NOTHING[metric][0] for metric in wanted if metric in _OF_NOTHING]
    keys = ",".join(dict.fromkeys((*_COMMON, *wanted, *counted)))
    query = {"component": task["componentKey"], "metricKeys": keys, **branch_query}
    rows = client.get("api/measures/component", **query)["component"].get("measures") or ()
    measures = dict(numeric((row["metric"], _value(row)) for row in rows))
    for metric, (count, value) in _OF_NOTHING.items():
        if metric in wanted and measures.get(f"sonar_{count}") == 0:
            measures.setdefault(f"sonar_{metric}", value)
    return Evidence(measures=measures)


def causes(
    job: Job, client: SonarClient, task: _Json, branch_query: _Json, measures: Mapping[str, object]
) -> Evidence:
    """Return a sample for each issue or hotspot that counts against a wanted measure."""
    settings = Location(join_path(job.check.cwd, PROPERTIES))
    samples = []
    for metric in _wanted(job):
        name, (kind, best) = f"sonar_{metric}", _CAUSES.get(metric.removeprefix("new_"), ("", 0))
        if kind and measures.get(name, best) != best:
            is_new = metric.startswith("new_")
            found = issues.worst(job, client, task, branch_query, kind, is_new=is_new)
            samples += [Sample(name, 1, each.place or settings, each.message) for each in found]
    return Evidence(samples=tuple(samples) or None)


def numeric(values: Iterable[tuple[str, Any]]) -> Iterator[tuple[str, int | float]]:
    for metric, text in values:
        # Safe: a measure that is left out meets no bar.
        with contextlib.suppress(TypeError, ValueError):
            if math.isfinite(number := float(text)):
                yield f"sonar_{metric}", int(number) if number.is_integer() else number


def _wanted(job: Job) -> list[str]:
    return [name.removeprefix("sonar_") for name in job.check.provides if name != "sonar_gate"]


def _value(row: _Json) -> object:
    """Return a measure's value. For new code it is under `period`, or `periods` in the cloud."""
    period: _Json = row.get("period") or next(iter(row.get("periods") or ()), {})
    return row.get("value", period.get("value"))
