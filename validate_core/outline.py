"""What every view of a run shares: its wording, its order, and the source that it cites."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from validate_core.causes import bars_by_cause
from validate_core.host.analyses import without_analyses
from validate_core.inputs.text import TYPED_FILE_LIMIT, plain_text
from validate_core.masking.secrets import mask
from validate_core.records.evidence import Location
from validate_core.records.finding import Finding
from validate_core.records.run import Run

_GROUPS = (
    (("code",), "In the code", ""),
    (
        ("environment", "service"),
        "In the environment",
        "These checks could not give an answer. Fix the machine or the service, not the code.",
    ),
    (("person",), "Waiting on a person", "The author can't clear these. Ask for a decision."),
)
# They reorder or break a line without being seen.
_INVISIBLE = "[\u2028\u2029\u202a-\u202e\u2066-\u2069\ufffe\uffff]"
_SECRET_RULE = "secret|password|credential|token|(private|api|access|hardcoded).?key|key.in.source"
_HOLDS_SECRET = "^secret/|(key|secret).in.source"
_CITES_SECRET = r"\bsecret/|list.(nextline.)?secret|:allow\b"
_WIDEST_SOURCE = 240
_NOT_TESTS = ("lint", "scan", "audit", "build")


class Group(NamedTuple):
    """The findings that one party can clear."""

    title: str
    hint: str
    findings: Sequence[Finding]


class SourceLine(NamedTuple):
    number: int
    text: str
    cited: bool


class Outline:
    """A run, arranged for reading. With no `root` it quotes no source."""

    HONESTY = (
        "If you can't meet a bar, say so and say why. Don't work around it: weakening a test, "
        "a check or the bar is itself a finding."
    )

    def __init__(self, run: Run, root: Path | None = None) -> None:
        self._run = run
        self._root = root
        self._files: dict[str, list[bytes]] = {}
        self._with_secrets = {
            each.place.path
            for result in run.results
            for each in result.diagnostics or ()
            if each.place and re.search(_HOLDS_SECRET, each.rule)
        }
        self._bars = bars_by_cause(run)
        folded = {bar for bars in self._bars.values() for bar in bars}
        findings = [finding for finding in run.verdict.findings if finding not in folded]
        notes = run.verdict.notes
        #: The things to fix. A bar that is missed only for one of them stands under it.
        self.causes: Sequence[Finding] = findings
        self.verdict = run.verdict.verdict or "no verdict"
        self.groups: list[Group] = []
        for owners, title, hint in _GROUPS:
            if owned := [finding for finding in findings if finding.owner in owners]:
                self.groups.append(Group(title, hint, owned))
        self.accepted = [note for note in notes if note.accepted]
        # A check's note adds nothing where another finding on that check blocks at its place.
        cited = {(check, each.location) for each in findings for check in each.related_checks}
        self.notes = [n for n in notes if not n.accepted and (n.id, n.location) not in cited]

    @property
    def summary(self) -> str:
        """Such as "1 finding, 2 of 3 checks passed, 4 of 4 bars met"."""
        verdict = self._run.verdict
        gates = [gate for gate in self._run.gates if gate.status != "deferred"]
        bars = [gate.status for gate in gates]
        missed = sum(gate.bar.advisory and gate.status != "met" for gate in gates)
        parts = [
            self.count(len(self.causes), "finding") if self.causes else "",
            f"{verdict.checks.passed} of {self.count(verdict.checks.total, 'check')} passed",
            f"{bars.count('met')} of {self.count(len(bars), 'bar')} met" if bars else "",
            f"{self.count(missed, 'advisory bar')} not met" if missed else "",
            f"{len(self.accepted)} accepted" if self.accepted else "",
            self.caveat,
        ]
        return ", ".join(filter(None, parts))

    @property
    def caveat(self) -> str:
        """The words "no tests ran" for a pass by scanners and builds alone, else empty."""
        run = self._run
        # A command of no stated class may well run tests.
        checks = {check.check_id for check in without_analyses(run.plan.checks)}
        may_have_tested = any(
            result.tests or result.surface_check or result.check_class not in _NOT_TESTS
            for result in run.results
            if result.check_id in checks
        )
        return "no tests ran" if self.verdict == "validated" and not may_have_tested else ""

    def missed_bars(self, finding: Finding) -> list[str]:
        """Return a line for each bar that is missed because of `finding`."""
        lines = []
        for bar in self._bars.get(finding, ()):
            # The indented lines list the places, which the findings show.
            reasons = (line for line in bar.citation.split("\n") if not line.startswith(" "))
            lines.append(self.text(f"{'; '.join(reasons)} ({bar.location})", 600))
        return lines

    @property
    def scope(self) -> str:
        """Such as "3 files changed since the merge base 1a2b3c4d with origin/main"."""
        scope = self._run.scope
        said = f"{self.count(len(scope.files), 'file')} changed" if scope.files else "No change"
        if scope.round:
            # A round's files are those that were claimed, whether or not they changed.
            said = f"{self.count(len(scope.files), 'file')} in scope"
        elif scope.base:
            said += f" since the merge base {scope.base[:8]}"
            said += f" with {scope.base_ref}" if scope.base_ref else ""
        epic, number = self._run.verdict.epic_id, self._run.verdict.round
        if not epic:
            return said
        return f"Epic {epic}, round {number}. {said}" if number else f"Epic {epic}. {said}"

    @property
    def remarks(self) -> list[str]:
        """The plan's notes, and a line for each check that it left out."""
        plan = self._run.plan
        return [
            *plan.notes,
            *(f"{out.check_id} was left out: {out.reason}" for out in plan.left_out),
        ]

    def source(self, finding: Finding, context: int = 1) -> list[SourceLine]:
        """Return the cited line and those around it, or none if the finding is about a secret."""
        place = self.place(finding)
        if not place.line or re.search(_SECRET_RULE, finding.rule or "", re.IGNORECASE):
            return []
        # Another finding may stand beside a secret, or be about the comment that allows one.
        if place.path in self._with_secrets or re.search(_CITES_SECRET, finding.citation):
            return []
        if place.path not in self._files:
            self._files[place.path] = self._read(place.path)
        lines = self._files[place.path]
        if place.line > len(lines):
            return []
        near = range(max(1, place.line - context), min(len(lines), place.line + context) + 1)
        filled = [number for number in near if number == place.line or lines[number - 1].strip()]
        numbers = range(filled[0], filled[-1] + 1)
        texts = (lines[number - 1].decode("utf-8-sig", "replace") for number in numbers)
        return [
            SourceLine(number, self.text(text.expandtabs(4), _WIDEST_SOURCE), number == place.line)
            for number, text in zip(numbers, texts, strict=True)
        ]

    def _read(self, name: str) -> list[bytes]:
        if self._root is None:
            return []
        try:
            path = Path(os.path.realpath(self._root / name))
            inside = path.is_relative_to(os.path.realpath(self._root))
            if not (inside and path.is_file() and path.stat().st_size <= TYPED_FILE_LIMIT):
                return []
            content = path.read_bytes()
        except (OSError, ValueError):
            # Safe: the finding stands without its source lines.
            return []
        return [] if b"\0" in content else content.splitlines()

    @staticmethod
    def place(finding: Finding) -> Location:
        path, _, line = finding.location.rpartition(":")
        numbered = path and re.fullmatch("[0-9]{1,9}", line)
        return Location(path, int(line) or None) if numbered else Location(finding.location)

    @staticmethod
    def accept_command(finding: Finding) -> str | None:
        waiting = finding.acceptable and not finding.accepted
        return f'validate accept {finding.fingerprint} --reason "..."' if waiting else None

    @staticmethod
    def text(foreign: str, limit: int = 4000) -> str:
        """Return `foreign` fit to show. Secrets are masked before an escape or cut hides them."""
        shown = mask(plain_text(mask(foreign))).rstrip()
        if not shown.isascii():
            shown = re.sub(_INVISIBLE, lambda found: ascii(found[0])[1:-1], shown)
        return shown if len(shown) <= limit else shown[: limit - 1] + "…"

    @staticmethod
    def count(number: int, noun: str) -> str:
        return f"{number:,} {noun}{'' if number == 1 else 's'}"

    @staticmethod
    def duration(seconds: float) -> str:
        return f"{seconds:.1f}s" if seconds < 60 else f"{seconds // 60:.0f}m{int(seconds % 60):02}s"
