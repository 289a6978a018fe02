"""`escalation.md`: what a person needs to take over an epic that was rejected three times."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from validate_core.api import Finding, Outline, write_text
from validate_plugins.garura.issue_folder import IssueFolder
from validate_plugins.garura.progress import Journal
from validate_plugins.garura.rounds import PastRound
from validate_plugins.reporters.quoting import block, code

_MAX_LISTED = 100


def write_escalation(folder: IssueFolder, epic_id: str, rejected: Sequence[PastRound]) -> None:
    parts = [
        f"# Escalation: epic {code(epic_id)}",
        f"It was rejected {len(rejected)} times, and no further round starts. A person decides "
        "whether the work, the bars or the epic has to change. To allow more rounds, move "
        f"{code(folder.show(folder.status.parent))} out of the way and set the epic back to "
        "`in_delivery`.",
    ]
    for number, past in enumerate(rejected, 1):
        parts += [f"## Round {number}", f"Record: {code(folder.show(folder.record(past.label)))}"]
        if number > 1:
            changes = _changes(folder, rejected[number - 2], past)
            parts += [f"### What changed since round {number - 1}", "\n".join(changes)]
        parts += [f"### {Outline.count(len(past.findings), 'finding')}"]
        parts += map(_long_form, past.findings[:_MAX_LISTED])
    write_text(folder.escalation, "\n\n".join(parts) + "\n")


def _changes(folder: IssueFolder, before: PastRound, after: PastRound) -> Iterator[str]:
    first, second = (Journal.read(folder, past.label) for past in (before, after))
    if first and second:
        old, new = first.progress.files, second.progress.files
        edited = [code(path) for path in sorted({*old, *new}) if old.get(path) != new.get(path)]
        yield f"- Files edited: {_listed(edited)}"
    was, now = ({finding.fingerprint: finding for finding in p.findings} for p in (before, after))
    for title, findings in (
        ("Cleared", [was[key] for key in was if key not in now]),
        ("Still there", [now[key] for key in now if key in was]),
        ("New", [now[key] for key in now if key not in was]),
    ):
        yield f"- {title}: {_listed([_short_form(finding) for finding in findings])}"


def _listed(items: Sequence[str]) -> str:
    more = f", and {len(items) - _MAX_LISTED:,} more" if items[_MAX_LISTED:] else ""
    return ", ".join(items[:_MAX_LISTED]) + more or "none"


def _short_form(finding: Finding) -> str:
    return f"{code(finding.id)} at {code(finding.location)}"


def _long_form(finding: Finding) -> str:
    return f"- {_short_form(finding)} ({code(finding.kind)})\n\n" + block(
        Outline.text(finding.citation, 1000), 2
    )
