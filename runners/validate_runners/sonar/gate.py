"""The quality gate of one analysis, with the measures and issues behind it."""

from __future__ import annotations

import urllib.parse
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from validate_core.api import CheckError, Evidence, Fault, Job
from validate_runners.sonar import issues, metrics
from validate_runners.sonar.client import SonarClient

_NOT_JUDGED = "the gate passed with no condition evaluated, as on a first analysis"
_NOT_ABOUT_ISSUES = ("coverage", "duplicated", "hotspots")
_Json = Mapping[str, Any]


def read(job: Job, client: SonarClient, task: _Json) -> Evidence:
    """Return the evidence for the analysis that `task` made."""
    # Asked by the analysis's id. The project's key would give whichever was processed last.
    data = client.get("api/qualitygates/project_status", analysisId=task["analysisId"])
    gate = data["projectStatus"]
    if gate["status"] not in ("OK", "ERROR", "WARN"):
        raise CheckError(f"the project has no quality gate (its status is {gate['status']})")
    conditions = gate.get("conditions") or []
    compares = gate.get("ignoredConditions") and job.check.options.get("small_changes") != "waive"
    failed = [
        c
        for c in conditions
        if c["status"] in ("ERROR", "WARN") or (compares and _misses_threshold(c))
    ]
    branch_query = {key: task[key] for key in ("branch", "pullRequest") if task.get(key)}
    query = urllib.parse.urlencode({"id": task["componentKey"], **branch_query})
    link = f"{client.host}/dashboard?{query}"
    faults = [Fault(f"{_describe(each)}\n{link}", rule=each["metricKey"]) for each in failed]
    if gate["status"] != "OK" and not faults:
        faults.append(Fault(f"the quality gate is {gate['status']}\n{link}"))
    # Safe: these are the server's remarks on an analysis that it did judge.
    notes = [Fault(str(warning)) for warning in task.get("warnings") or ()]

    details = _details(job, client, task, branch_query, failed, has_failed=bool(faults))
    if not (conditions or faults):
        notes.append(Fault(_NOT_JUDGED))
        details = _block_on_doubts(details)
    status = "ERROR" if faults and gate["status"] == "OK" else gate["status"]
    measures = dict(metrics.numeric((c["metricKey"], c.get("actualValue")) for c in conditions))
    return replace(
        Evidence(faults=tuple(faults), notes=tuple(notes), examined=f"gate {status}") + details,
        measures={**details.measures, **measures, "sonar_gate": status},
    )


def _block_on_doubts(details: Evidence) -> Evidence:
    """Turn issues on changed lines, or the lack of a list of issues, into faults.

    A gate that evaluated no condition proves nothing about those lines.
    """
    is_listed = "sonar_issues" in details.measures
    doubts = [note for note in details.notes if note.place or not is_listed]
    faults = (replace(f, message=f"{f.message}\n{_NOT_JUDGED}", kind="unchecked") for f in doubts)
    notes = (note for note in details.notes if note not in doubts)
    return replace(details, faults=tuple(faults), notes=tuple(notes))


def _details(
    job: Job,
    client: SonarClient,
    task: _Json,
    branch_query: _Json,
    failed: Sequence[_Json],
    *,
    has_failed: bool,
) -> Evidence:
    """Return the measures and issues. If the token may not read them, return a note."""
    by_issues = any(_is_about_issues(condition["metricKey"]) for condition in failed)
    found = Evidence()
    questions: dict[str, Callable[[], Evidence]] = {
        "measures": lambda: metrics.read(job, client, task, branch_query),
        "issues": lambda: issues.read(
            job, client, task, branch_query, block=has_failed, widen=by_issues
        ),
        "bars' issues": lambda: metrics.causes(job, client, task, branch_query, found.measures),
    }
    for name, ask in questions.items():
        try:
            found += ask()
        except CheckError as error:
            # Safe: the gate has answered. A bar on a measure that is missing is unmeasured, and a
            # gate with no conditions needs its issues.
            if error.cause == "service" and not has_failed:
                raise
            found += Evidence(notes=(Fault(f"its {name} could not be read: {error}"),))
        except (KeyError, TypeError, AttributeError) as error:
            message = f"its {name} could not be read: the answer has another shape ({error!r})"
            found += Evidence(notes=(Fault(message),))
    return found


def _is_about_issues(metric: str) -> bool:
    return not any(word in metric for word in _NOT_ABOUT_ISSUES)


def _misses_threshold(condition: _Json) -> bool:
    try:
        actual, limit = float(condition["actualValue"]), float(condition["errorThreshold"])
    except (KeyError, TypeError, ValueError):
        # Safe: a condition with no value has no new code to judge.
        return False
    return {"LT": actual < limit, "GT": actual > limit}.get(condition.get("comparator", ""), False)


def _describe(condition: _Json) -> str:
    metric = condition["metricKey"]
    limit = condition.get("errorThreshold") or condition.get("warningThreshold")
    actual, limit = (
        _format_value(metric, value) for value in (condition.get("actualValue"), limit)
    )
    side = {"LT": "below", "GT": "worse than" if metric.endswith("rating") else "above"}
    message = (
        f"{metric} is {actual}, {side.get(condition.get('comparator', ''), 'against')} {limit}"
    )
    if condition["status"] == "OK":
        return (
            f"{message}; Sonar waives that for a small change, and `small_changes: waive` would too"
        )
    return f"the quality gate failed: {message}"


def _format_value(metric: str, value: object) -> str:
    letters = dict(zip("12345", "ABCDE", strict=True)) if metric.endswith("rating") else {}
    return letters.get(str(value), str(value))
