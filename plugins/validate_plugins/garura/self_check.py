"""A second look at a round, from its files alone. Each function gives what is wrong."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from validate_core.api import InputError, YamlNode, decode_text, parse_yaml, read_bytes
from validate_plugins.garura.progress import PendingStamp
from validate_plugins.garura.spine_edit import to_plain_data


def verdict_problems(out: Path) -> list[str]:
    try:
        return [f"self-check: {problem}" for problem in _verdict_problems(out)]
    except (InputError, OSError, ValueError, KeyError, TypeError) as error:
        return [f"self-check: the round's files can't be read: {error}"]


def spine_problems(snapshot: Path, spine: Path, ref: str, intent: PendingStamp) -> list[str]:
    """Whether the spine says what its snapshot does, but for the stamp."""
    try:
        expected, actual = (to_plain_data(_yaml(path).raw) for path in (snapshot, spine))
        [epic] = [e for e in expected["epics"] if e and (e.get("id") or "").strip() == ref]
    except (InputError, ValueError, KeyError, TypeError) as error:
        return [f"self-check: the spine can't be compared with its snapshot: {error}"]
    epic["status"] = intent.verdict
    epic["metadata"] = (epic.get("metadata") or {}) | {"version": str(intent.version)}
    if intent.verdict == "validated":
        epic["surface_verified"] = "true"
    if actual == expected:
        return []
    return [f"self-check: the spine differs from {snapshot.name} by more than the stamp"]


def _verdict_problems(out: Path) -> Iterator[str]:
    verdict, summary = _json(out / "verdict.json"), _json(out / "results/summary.json")
    judged = parse_yaml((out / "findings.yaml").read_text("utf-8"), "findings.yaml")
    findings, notes = (to_plain_data(judged[key].raw) for key in ("findings", "notes"))
    settled = findings + [note for note in notes if note["accepted"]]
    answered = {name for found in settled for name in (found["id"], *found["related_checks"])}

    recomputed = "fix_required" if findings else "validated"
    if verdict["verdict"] != recomputed or len(verdict["findings"]) != len(findings):
        yield f"findings.yaml gives {recomputed}, with other findings than verdict.json has"
    if not 0 < len(summary["results"]) == verdict["checks"]["total"]:
        yield "results/summary.json and verdict.json count different checks"
    for name in (result["check_id"] for result in summary["results"]):
        result = _json(out / f"results/{name}.json")
        if result["status"] != "pass" and not result.get("advisory") and name not in answered:
            yield f"the check `{name}` did not pass, and has no finding"
    for gate in _json(out / "gates-map.json")["gates"]:
        is_open = gate["status"] not in ("met", "deferred") and not gate["bar"].get("advisory")
        if is_open and not settled:
            yield f"the bar `{gate['id']}` is {gate['status']}, and has no finding"
    for finding in findings:
        if not (finding["citation"] and finding["location"]):
            yield f"a finding of `{finding['id']}` cites nothing"


def _json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _yaml(path: Path) -> YamlNode:
    return parse_yaml(decode_text(read_bytes(path), path.name), path.name)
