"""`report.md`: the report for a pull request, an issue or an agent."""

from __future__ import annotations

import bisect
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from validate_core.api import Finding, Gate, Outline, Result, Run, write_text
from validate_plugins.reporters.quoting import block, code, prose, row

_Item = TypeVar("_Item")
_MAX_NOTES = 200
_MARKS = {"validated": "✅", "fix_required": "❌"}
_STATUS = {
    "met": "✅",
    "pass": "✅",
    "failed": "❌",
    "fail": "❌",
    "waiting": "⏳",
    "deferred": "➖",
}


class _ListSection(NamedTuple):
    """A heading and a list, which can be cut to fit."""

    head: str
    items: Sequence[str]
    total: int
    noun: str
    gap: str = "\n"

    def text(self, max_items: int) -> str:
        shown = self.items[:max_items]
        parts = [f"{self.head}\n{self.gap.join(shown)}".rstrip()]
        if hidden := self.total - len(shown):
            cut = Outline.count(hidden, f"more {self.noun}")
            parts.append(f"_Cut to fit: {cut} not shown. The run's report files hold them all._")
        return "\n\n".join(parts)


def write(run: Run, root: Path, path: Path) -> None:
    write_text(path, render(run))


def render(run: Run, limit: int | None = None) -> str:
    """Return the report, in at most `limit` bytes of UTF-8."""
    outline = Outline(run)
    opening = _opening(run, outline)
    sections = _sections(run, outline, None if limit is None else limit // 8)
    closing = [outline.HONESTY] if run.verdict.findings else []

    def text(max_items: int) -> str:
        return "\n\n".join([*opening, *(s.text(max_items) for s in sections), *closing]) + "\n"

    longest = max((len(section.items) for section in sections), default=0)
    if limit is None or len(text(longest).encode()) <= limit:
        return text(longest)
    too_many = bisect.bisect(
        range(longest), limit, key=lambda max_items: len(text(max_items).encode())
    )
    if too_many:
        return text(too_many - 1)
    brief = f"{opening[0]}\n\n{outline.summary}. _Cut to fit: see the run's report files._\n"
    return brief.encode()[:limit].decode(errors="ignore")


def _opening(run: Run, outline: Outline) -> list[str]:
    title = f"# {_MARKS.get(outline.verdict, '⏸️')} validate: {outline.verdict}"
    title += f" ({outline.caveat})" if outline.caveat else ""
    errors = [block(outline.text(error), 2) for error in run.verdict.errors[:10]]
    spent = ["**The rounds are spent: escalated to a person.**"] if run.verdict.escalate else []
    return [title, f"**{outline.summary}.** {prose(outline.scope)}.", *spent, *errors]


def _sections(run: Run, outline: Outline, max_items: int | None) -> list[_ListSection]:
    def listed(
        head: str, items: Sequence[_Item], show: Callable[[_Item], str], noun: str, cap: int | None
    ) -> list[_ListSection]:
        return [_ListSection(head, list(map(show, items[:cap])), len(items), noun)] if items else []

    bars = "## Bars\n\n| Status | Bar | Wanted | Measured |\n|---|---|---|---|"
    checks = "## Checks\n\n| Status | Check | Result | Time |\n|---|---|---|--:|"
    gates: Sequence[Gate] = run.gates
    results: Sequence[Result] = run.results
    if max_items is not None:
        gates = sorted(gates, key=lambda gate: gate.status == "met")
        results = sorted(results, key=lambda result: result.status == "pass")
    unclaimed = "## Unclaimed files\n\nThey changed, and no one claimed them. They were checked.\n"
    return [
        *_finding_sections(outline, max_items),
        *listed(
            "## Accepted by a person\n", outline.accepted, _note, "accepted finding", max_items
        ),
        *listed(bars, gates, _bar, "bar", max_items),
        *listed(checks, results, _check, "check", max_items),
        *listed("## Notes\n\nThese don't block.\n", outline.notes, _note, "note", _MAX_NOTES),
        *listed(unclaimed, run.scope.unclaimed, lambda path: f"- {code(path)}", "file", max_items),
        *listed("## About the plan\n", outline.remarks, _remark, "remark", max_items),
    ]


def _finding_sections(outline: Outline, max_items: int | None) -> list[_ListSection]:
    sections: list[_ListSection] = []
    first = 1
    for group in outline.groups:
        head = [] if sections else ["## Fix exactly these"]
        if group.hint or len(outline.groups) > 1:
            head += filter(None, (f"### {group.title}", group.hint))
        numbered = enumerate(group.findings[:max_items], first)
        items = [_finding(found, n, outline.missed_bars(found)) for n, found in numbered]
        total = len(group.findings)
        sections.append(_ListSection("\n\n".join(head) + "\n", items, total, "finding", "\n\n"))
        first += total
    return sections


def _finding(finding: Finding, number: int, bars: Sequence[str]) -> str:
    marker = f"{number}. "
    about = " · ".join(map(code, dict.fromkeys(filter(None, (finding.id, finding.rule)))))
    accept = Outline.accept_command(finding)
    log = finding.raw_log_path if finding.raw_log_path != finding.location else None
    advice = finding.advice or ""
    facts = {
        "To clear it": "" if "\n" in advice else prose(advice, 2000),
        "Reproduce": code(finding.reproduce or "", 4000),
        "Also fails": ", ".join(map(code, finding.related_checks[:20])),
        "Log": code(log or ""),
        "A person may accept it": code(accept or ""),
    }
    indent = " " * len(marker)
    parts = [
        f"{marker}{code(finding.location)} · {prose(finding.kind)} · {about}",
        block(Outline.text(finding.citation), len(marker)),
    ]
    if "\n" in advice:
        parts += [f"{indent}To clear it:", block(Outline.text(advice), len(marker))]
    listed = [*(("Bar", prose(bar, 600)) for bar in bars), *facts.items()]
    parts.append("\n".join(f"{indent}- {name}: {message}" for name, message in listed if message))
    return "\n\n".join(filter(None, parts))


def _note(note: Finding) -> str:
    headline = note.citation.strip().partition("\n")[0]
    about = prose(note.rule or note.kind)
    message = f"- {code(note.location) or 'Note'}: {code(headline, 300)} ({about})"
    if note.accepted:
        message += f"\n  - Accepted as {code(note.fingerprint)}: {prose(note.accepted)}"
    return message


def _remark(remark: str) -> str:
    return f"- Note: {prose(remark)}"


def _bar(gate: Gate) -> str:
    texts = (gate.bar.title + " (advisory)" * gate.bar.advisory, gate.bar.text, gate.measured)
    return row(_status(gate.status), *(prose(text, 200) for text in texts))


def _check(result: Result) -> str:
    took = "cached" if result.cached else Outline.duration(result.duration_s)
    message = prose(result.summary.strip().partition("\n")[0], 200)
    return row(_status(result.status), code(result.check_id), message, took)


def _status(status: str) -> str:
    return f"{_STATUS.get(status, '⚠️')} {status}"
