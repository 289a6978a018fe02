"""The records of past rounds, from which the next one's number follows."""

from __future__ import annotations

import itertools
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from validate_core.api import Finding, InputError, fingerprint, parse_yaml, read_text
from validate_plugins.garura.issue_folder import IssueFolder
from validate_plugins.garura.settings import within
from validate_plugins.garura.spine import Epic, Product, last_segment
from validate_plugins.garura.spine_edit import to_plain_data

MAX_ROUNDS = 3
_RECORD_NAME = re.compile(r"verdict-round-([0-9]+(?:-[0-9]+)?)\.json")
_TEXT_FIELDS = ("rule", "raw_log_path", "reproduce", "advice")


@dataclass(frozen=True)
class PastRound:
    label: str
    rejected: bool
    findings: tuple[Finding, ...]


def past_rounds(folder: IssueFolder, product: Product, epic: Epic) -> list[PastRound]:
    """Oldest first. Records that the framework's own scripts wrote count too."""
    names = (_RECORD_NAME.fullmatch(path.name) for path in _listing(folder.status))
    labels = sorted((name[1] for name in names if name), key=lambda n: [*map(int, n.split("-"))])
    other_epics = {other.id for other in product.epics} - {epic.id}
    rounds = []
    for label in labels:
        path = folder.record(label)
        record = read_state(folder, path)
        if record.get("verdict") not in ("validated", "fix_required"):
            cause = "a round record needs a `verdict`, `validated` or `fix_required`; restore it"
            raise InputError(cause, folder.show(path))
        if last_segment(str(record.get("epic_id"))) not in other_epics:
            findings = tuple(map(_finding, _listed_findings(folder, record)))
            rounds.append(PastRound(label, record["verdict"] == "fix_required", findings))
    return rounds


def rejections(rounds: Sequence[PastRound]) -> list[PastRound]:
    return [past for past in rounds if past.rejected]


def free_label(folder: IssueFolder, number: int) -> str:
    """An epic that launch sent back has its round again, and the earlier record stays."""
    labels = itertools.chain([str(number)], (f"{number}-{n}" for n in itertools.count(2)))
    return next(label for label in labels if not folder.record(label).exists())


def read_state(folder: IssueFolder, path: Path) -> dict[str, Any]:
    name = folder.show(path)
    try:
        data = json.loads(read_text(path, name))
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON: {error.msg}", name, error.lineno) from None
    except (RecursionError, ValueError):
        raise InputError("not valid JSON", name) from None
    if not isinstance(data, dict):
        raise InputError("must hold one JSON object", name)
    if data.get("schema_version", 1) != 1:
        raise InputError("was written by another version of validate; upgrade to read it", name)
    return data


def _listing(folder: Path) -> list[Path]:
    """Unlike a glob, it fails on a folder that can't be read."""
    return list(folder.iterdir()) if folder.exists() else []


def _listed_findings(folder: IssueFolder, record: dict[str, Any]) -> list[dict[str, Any]]:
    listed, root = record.get("findings"), folder.repository.root
    if not isinstance(listed, list):
        report = within(str(record.get("report")), root)
        if not (report and (root / report).is_file()):
            # Safe: the round still counts. Its findings only add to the scope, which has every
            # changed file anyway.
            return []
        file = parse_yaml(read_text(root / report, report), report)
        listed = [to_plain_data(item.raw) for item in file["findings"].items()]
    return [entry for entry in listed if isinstance(entry, dict)]


def _finding(entry: dict[str, Any]) -> Finding:
    kind, name, citation, location, known = (
        str(entry.get(key) or "") for key in ("kind", "id", "citation", "location", "fingerprint")
    )
    texts: dict[str, Any] = {key: str(entry[key]) for key in _TEXT_FIELDS if entry.get(key)}
    related = entry.get("related_checks")
    texts["related_checks"] = tuple(map(str, related)) if isinstance(related, list) else ()
    return Finding(kind, name, citation, location, known or fingerprint(kind, name), **texts)
