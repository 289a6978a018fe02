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
    key = task["componentKey"]
    # Servers from 10.2 on know the first name, and the cloud the second.
    query = {"components": key, "componentKeys": key, "resolved": "false", **branch_query}
    if task.get("organization"):
        query["organization"] = task["organization"]
    found, total = _search(job, client, query)
    notes = []
    # Safe: the gate counts all issues, whichever of them are listed here.
    if total > len(found):
        notes.append(Fault(f"only {len(found)} of its {total} open issues could be listed"))
    edited = job.settings.change.changed_lines
    cited = [f for f in found if f.place and f.place.line in edited(f.place.path)]
    if widen and not cited:
        new_code = {"inNewCodePeriod": "true", "sinceLeakPeriod": "true"}
        cited = _search(job, client, query | new_code)[0] or found
    if len(cited) > _MAX_CITED:
        notes.append(Fault(f"{len(cited) - _MAX_CITED} more issues are on the dashboard"))
    shown = tuple(cited[:_MAX_CITED])
    return Evidence(
        measures={"sonar_issues": total},
        faults=shown if block else (),
        notes=(*notes, *(() if block else shown)),
    )


def _search(job: Job, client: SonarClient, query: Mapping[str, str]) -> tuple[list[Fault], int]:
    found: list[Fault] = []
    for page in range(1, _MAX_LISTED // _PAGE_SIZE + 1):
        data = client.get("api/issues/search", **query, ps=_PAGE_SIZE, p=page)
        total = data.get("paging", data)["total"]
        # A project's key may hold colons, so a file's key can't be cut at one.
        paths = {each["key"]: each.get("path") for each in data.get("components") or ()}
        for issue in data["issues"]:
            _, is_file, tail = issue["component"].partition(f"{query['components']}:")
            found.append(_fault(job, issue, paths.get(issue["component"]) or (is_file and tail)))
        if len(found) >= total or not data["issues"]:
            break
    return found, total


def _fault(job: Job, issue: Mapping[str, Any], path: str) -> Fault:
    line = issue.get("line") or (issue.get("textRange") or {}).get("startLine")
    place = None
    if path:
        place = Location(job.places.path(path) or join_path(job.check.cwd, path), line)
    return Fault(f"{issue['rule']}: {issue.get('message', '')}", place, issue["rule"])
