"""A finished run, on standard output."""

from __future__ import annotations

import os
import sys
import textwrap
from collections.abc import Sequence
from pathlib import Path

from validate_core.cli.progress import result_row
from validate_core.cli.screen import Screen, Span, screen_for
from validate_core.outline import Outline
from validate_core.records.bar import Gate
from validate_core.records.finding import Finding
from validate_core.records.run import Run

_FULL_FINDINGS = 20
_BRIEF_FINDINGS = 30
_NOTES = 8
_ROWS = 60
_CITATION_LINES = 12
_COLOURS = {"validated": "green", "fix_required": "red"}
_MEASURED = {"met": "green", "failed": "red", "unmeasured": "yellow"}


def show_run(run: Run, root: Path, out: Path) -> None:
    screen, outline = screen_for(sys.stdout), Outline(run, root)
    screen.line((outline.scope, "dim"))
    _checks(screen, run)
    _bars(screen, run.gates)
    _new_evidence(screen, outline)
    _findings(screen, outline)
    _notes(screen, outline, run)
    screen.line()
    for error in run.verdict.errors:
        _paragraph(screen, error, "yellow")
    if any(finding.owner == "code" for finding in run.verdict.findings):
        screen.line((outline.HONESTY, "dim"))
        screen.line()
    took = Outline.duration(run.duration_s)
    screen.line((f"Took {took}. Reports: {_near(out / 'report')}.md and .html", "dim"), wrap=False)
    banner = screen.banner(outline.verdict, _COLOURS.get(outline.verdict, "yellow"))
    screen.line(banner, (f" {outline.summary}", "bold"))


def _heading(screen: Screen, title: str, style: str = "") -> None:
    screen.line()
    screen.line((title, f"bold {style}"))


def _more(screen: Screen, hidden: int) -> None:
    if hidden > 0:
        screen.line((f"and {hidden:,} more in the report", "dim"), indent=2)


def _checks(screen: Screen, run: Run) -> None:
    results = list(run.results)
    if len(results) > _ROWS:
        results.sort(key=lambda result: result.status == "pass")
    if results:
        _heading(screen, "Checks")
        screen.table([result_row(result, screen) for result in results[:_ROWS]])
        _more(screen, len(results) - _ROWS)


def _bars(screen: Screen, gates: Sequence[Gate]) -> None:
    if len(gates) > _ROWS:
        gates = sorted(gates, key=lambda gate: gate.status == "met")
    rows = [
        [
            screen.mark(gate.status),
            (Outline.text(gate.bar.title, 80) + " (advisory)" * gate.bar.advisory, "bold"),
            (Outline.text(gate.bar.text * (gate.bar.text != gate.bar.title), 120), ""),
            (Outline.text(gate.measured or gate.status, 160), _MEASURED.get(gate.status, "dim")),
        ]
        for gate in gates[:_ROWS]
    ]
    if rows:
        _heading(screen, "Bars")
        screen.table([[("", ""), ("", ""), ("wanted", "dim"), ("measured", "dim")], *rows])
        _more(screen, len(gates) - _ROWS)


def _new_evidence(screen: Screen, outline: Outline) -> None:
    if outline.new_evidence:
        _heading(screen, outline.NEW_EVIDENCE_TITLE, "yellow")
        screen.line((outline.NEW_EVIDENCE_HINT, "dim"))
    for note in outline.new_evidence[:_ROWS]:
        screen.line((note.location, "bold cyan"), indent=2, wrap=False)
        _paragraph(screen, note.citation, "", indent=4)
    _more(screen, len(outline.new_evidence) - _ROWS)


def _findings(screen: Screen, outline: Outline) -> None:
    number = 0
    for group in outline.groups:
        title = group.title if group.hint else "Fix exactly these"
        _heading(screen, title, "yellow" if group.hint else "red")
        if group.hint:
            screen.line((group.hint, "dim"))
        for finding in group.findings[:_FULL_FINDINGS]:
            number += 1
            _finding(screen, outline, finding, number)
        if brief := group.findings[_FULL_FINDINGS : _FULL_FINDINGS + _BRIEF_FINDINGS]:
            screen.line()
        for finding in brief:
            screen.line(*_briefly(finding), indent=2)
        _more(screen, len(group.findings) - _FULL_FINDINGS - _BRIEF_FINDINGS)


def _finding(screen: Screen, outline: Outline, finding: Finding, number: int) -> None:
    labels = ", ".join(dict.fromkeys(filter(None, (finding.kind, finding.id, finding.rule))))
    screen.line()
    where = (finding.location, "bold cyan")
    screen.line((f"{number:>3}. ", "bold"), where, (f"  {labels}", "dim"), wrap=False)
    _paragraph(screen, finding.citation, "bold", indent=5)
    _source(screen, outline, finding)
    if finding.advice:
        _paragraph(screen, finding.advice, "", indent=5)
    for bar in outline.missed_bars(finding):
        screen.line(("bar: ", "dim"), (bar, "red"), indent=5)
    if finding.related_checks:
        screen.line((f"also in: {', '.join(finding.related_checks)}", "dim"), indent=5)
    advised = finding.fingerprint in (finding.advice or "")
    for label, command in (
        ("reproduce", finding.reproduce),
        ("a person may run", None if advised else outline.accept_command(finding)),
        ("log", None if outline.place(finding).line else finding.raw_log_path),
    ):
        if command and command != finding.location:
            screen.line((f"{label}: ", "dim"), (command, "cyan"), indent=5, wrap=False)


def _paragraph(screen: Screen, text: str, headline: str, indent: int = 0) -> None:
    lines = [line for line in Outline.text(text).split("\n") if line.strip()]
    for number, line in enumerate(lines[:_CITATION_LINES]):
        screen.line((Outline.text(line, 400), "" if number else headline), indent=indent)
    if len(lines) > _CITATION_LINES:
        screen.line((f"({len(lines) - _CITATION_LINES} more lines)", "dim"), indent=indent)


def _source(screen: Screen, outline: Outline, finding: Finding) -> None:
    lines = outline.source(finding)
    texts = textwrap.dedent("\n".join(line.text for line in lines)).split("\n")
    for line, text in zip(lines, texts, strict=False):
        margin = f"{line.number:>{len(str(lines[-1].number))}} {screen.gutter} "
        pointer = (f"{screen.pointer} " if line.cited else "  ", "bold red")
        screen.code(pointer, (margin, "dim"), (text, "" if line.cited else "dim"), indent=5)


def _briefly(finding: Finding) -> list[Span]:
    headline = Outline.text(finding.citation, 200).partition("\n")[0]
    return [(finding.location, "cyan"), (f"  {headline}", "")]


def _notes(screen: Screen, outline: Outline, run: Run) -> None:
    if outline.accepted:
        _heading(screen, "Accepted by a person", "magenta")
    for finding in outline.accepted[:_ROWS]:
        screen.line(*_briefly(finding), indent=2)
        screen.line((finding.accepted or "", "dim"), indent=4)
    _more(screen, len(outline.accepted) - _ROWS)
    remarks = outline.remarks
    if unclaimed := run.scope.unclaimed:
        listed = ", ".join(unclaimed[:5]) + (", ..." if unclaimed[5:] else "")
        remarks.insert(0, f"{outline.count(len(unclaimed), 'unclaimed file')}: {listed}")
    if outline.notes or remarks:
        _heading(screen, "Notes (these don't block)")
    for note in outline.notes[:_NOTES]:
        screen.line(*_briefly(note), indent=2)
    for remark in remarks[:_NOTES]:
        screen.line((remark, "dim"), indent=2)
    _more(screen, len(outline.notes[_NOTES:]) + len(remarks[_NOTES:]))


def _near(path: Path) -> str:
    relative = os.path.relpath(path)
    return str(path) if relative.startswith("../../") else relative
