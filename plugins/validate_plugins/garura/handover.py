"""The implement step's records. They admit an epic to a round, and never count as results."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path

from validate_core.api import YamlNode, parse_yaml, read_text
from validate_plugins.garura.issue_folder import IssueFolder
from validate_plugins.garura.settings import within
from validate_plugins.garura.spine import Epic, keyword

_CLAIM_FOLDERS = ("piece-reports", "evidence/implement/pieces")


def unmet_by_epic(epic: Epic) -> Iterator[str]:
    if epic.status != "in_delivery":
        status = epic.node["status"]
        yield f"{status.place}: the epic `{epic.id}` is {_shown(status)}, not `in_delivery`"
    if epic.issue is None:
        yield (
            f"{epic.node['issue_ref'].place}: the epic `{epic.id}` has no `issue_ref`, "
            'such as 512 or "#512" (with its quotes)'
        )


def unmet_by_records(folder: IssueFolder) -> Iterator[str]:
    """Where a record is in both layouts, both must hold."""
    for title, name, nested, wrapper, unmet in _RECORDS:
        places = (folder.path / name, folder.path / nested / name)
        if not (present := [path for path in places if path.exists()]):
            yield f"the implement step's {title} is missing: " + " or ".join(
                map(folder.show, places)
            )
        for path in present:
            yield from unmet(_read(folder, path, wrapper))


def read_claims(folder: IssueFolder) -> list[str]:
    """The files that the implement step says it changed, from the repository root."""
    reports = (
        _read(folder, path, "piece_report")
        for name in _CLAIM_FOLDERS
        for path in sorted((folder.path / name).glob("*"))
        if path.suffix.lower() in (".yaml", ".yml") and not path.name.startswith(".")
    )
    lists = (report["files_modified"] for report in reports)
    entries = (e for listed in lists for e in (listed.items() if listed.is_list else [listed]))
    return sorted({path for entry in entries if (path := _claim(entry, folder.repository.root))})


def no_claims(folder: IssueFolder) -> str:
    places = " or ".join(folder.show(folder.path / name / "*.yaml") for name in _CLAIM_FOLDERS)
    return f"there are no claims: no `files_modified` in {places} names a file of the repository"


def _read(folder: IssueFolder, path: Path, wrapper: str) -> YamlNode:
    name = folder.show(path)
    file = parse_yaml(read_text(path, name), name)
    return file[wrapper] if file[wrapper].is_mapping else file


def _claim(entry: YamlNode, root: Path) -> str | None:
    if entry.is_mapping:
        entry = entry["path"] if entry["file"].is_empty else entry["file"]
        entry.text()
    typed = entry.text("").strip()
    if "\\" in typed and not (root / typed.replace("\0", "")).exists():
        typed = typed.replace("\\", "/")
    return within(typed, root) if typed else None


def _shown(node: YamlNode) -> str:
    return f"`{node.text('')}`" if node.text("") else "not set"


def _unmet_by_plan(plan: YamlNode) -> Iterator[str]:
    pieces = [piece for piece in plan["pieces"].items() if not piece.is_empty]
    if not pieces:
        yield f"{plan['pieces'].place}: the plan has no pieces"
    for number, piece in enumerate(pieces, 1):
        if keyword((status := piece["status"]).text("")) != "done":
            name = piece["id"].text(str(number))
            cause = f"the status of the piece `{name}` is {_shown(status)}, not `done`"
            yield f"{status.place}: {cause}"


def _unmet_by_gates(gates: YamlNode) -> Iterator[str]:
    if keyword(gates["pass"].text("")) not in ("true", "yes", "on"):
        yield f"{gates['pass'].place}: the gates' `pass` is {_shown(gates['pass'])}, not `true`"


def _unmet_by_verdict(verdict: YamlNode) -> Iterator[str]:
    for key, wanted in (("authored_by", "quality-auditor"), ("verdict", "pass")):
        if keyword(verdict[key].text("")) != keyword(wanted):
            yield f"{verdict[key].place}: `{key}` is {_shown(verdict[key])}, not `{wanted}`"


#: Its title, its file's name, its folder in the nested layout, the key that may wrap it, its test.
_RECORDS: tuple[tuple[str, str, str, str, Callable[[YamlNode], Iterator[str]]], ...] = (
    ("plan", "plan.yaml", "specs/implement", "plan", _unmet_by_plan),
    ("gates record", "gates-results.yaml", "evidence/implement", "gates_results", _unmet_by_gates),
    ("verdict", "verdict.yaml", "evidence/implement", "verdict", _unmet_by_verdict),
)
