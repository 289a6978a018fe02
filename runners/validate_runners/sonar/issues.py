"""A project's open issues, and which of them explain a failed gate."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from validate_core.api import Evidence, Fault, Job, Location, join_path
from validate_runners.sonar.client import SonarClient

_PAGE_SIZE = 500
# The server refuses to go further.
_MAX_LISTED = 10_000
_MAX_CITED = 100
HOTSPOT = "hotspot"
# Servers from 9.4 on know the first name, and the cloud the second.
_NEW_CODE = {"inNewCodePeriod": "true", "sinceLeakPeriod": "true"}


def read(
    job: Job,
    client: SonarClient,
    task: Mapping[str, Any],
    branch_query: Mapping[str, str],
    *,
    block: bool,
    widen: bool,
) -> Evidence:
    """Return the issues on changed lines: as faults if `block`, else as notes.

    `widen` says that issues failed the gate. If none is on a changed line, those in Sonar's new
    code are cited.
    """
    query = _open_issues(task, branch_query)
    found, total = _search(job, client, query)
    notes = []
    # Safe: the gate counts all issues, whichever of them are listed here.
    if total > len(found):
        notes.append(Fault(f"only {len(found)} of its {total} open issues could be listed"))
    edited = job.settings.change.changed_lines
    cited = [f for f in found if f.place and f.place.line in edited(f.place.path)]
    if widen and not cited:
        cited = _search(job, client, query | _NEW_CODE)[0] or found
    if len(cited) > _MAX_CITED:
        notes.append(Fault(f"{len(cited) - _MAX_CITED} more issues are on the dashboard"))
    shown = tuple(cited[:_MAX_CITED])
    return Evidence(
        measures={"sonar_issues": total},
        faults=shown if block else (),
        notes=(*notes, *(() if block else shown)),
    )


def worst(
    job: Job,
    client: SonarClient,
    task: Mapping[str, Any],
    branch_query: Mapping[str, str],
    kind: str,
    *,
    is_new: bool,
) -> list[Fault]:
    """Return the worst open issues of some types, or the hotspots that wait for a review."""
    key, page = task["componentKey"], {"ps": str(_MAX_CITED), "p": "1"}
    page |= _NEW_CODE if is_new else {}
    if kind == HOTSPOT:
        # Servers from 10.2 on know the first name.
        query = {"project": key, "projectKey": key, "status": "TO_REVIEW", **branch_query}
        return _faults(job, client.get("api/hotspots/search", **query, **page), "hotspots", key)
    query = _open_issues(task, branch_query) | {"types": kind, "s": "SEVERITY", "asc": "false"}
    return _faults(job, client.get("api/issues/search", **query, **page), "issues", key)


def _open_issues(task: Mapping[str, Any], branch_query: Mapping[str, str]) -> dict[str, str]:
    key = task["componentKey"]
    # Servers from 10.2 on know the first name, and the cloud the second.
    query = {"components": key, "componentKeys": key, "resolved": "false", **branch_query}
    if task.get("organization"):
        query["organization"] = task["organization"]
    return query


def _search(job: Job, client: SonarClient, query: Mapping[str, str]) -> tuple[list[Fault], int]:
    found: list[Fault] = []
    for page in range(1, _MAX_LISTED // _PAGE_SIZE + 1):
        data = client.get("api/issues/search", **query, ps=_PAGE_SIZE, p=page)
        total = data.get("paging", data)["total"]
        found += _faults(job, data, "issues", query["components"])
        if len(found) >= total or not data["issues"]:
            break
    return found, total


def _faults(job: Job, page: Mapping[str, Any], listed: str, project: str) -> list[Fault]:
    # A project's key may hold colons, so a file's key can't be cut at one.
    paths = {each["key"]: each.get("path") for each in page.get("components") or ()}
    found = []
    for issue in page[listed]:
        _, is_file, tail = issue["component"].partition(f"{project}:")
        found.append(_fault(job, issue, paths.get(issue["component"]) or (is_file and tail)))
    return found


def _fault(job: Job, issue: Mapping[str, Any], path: str) -> Fault:
    line = issue.get("line") or (issue.get("textRange") or {}).get("startLine")
    place = None
    if path:
        place = Location(job.places.path(path) or join_path(job.check.cwd, path), line)
    rule = issue["rule"] if "rule" in issue else issue.get("ruleKey", HOTSPOT)
    return Fault(f"{rule}: {issue.get('message', '')}", place, rule)
