"""Whether the source of a Verified claim resolves, and what it rests on."""

from __future__ import annotations

import functools
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from validate_core.api import code_spans, looks_like_test, slug, split_code_spans
from validate_plugins.claims.builder.outcomes import GateOutcome, ProbeOutcome
from validate_plugins.claims.builder.project import BuilderProject

_GATES = re.compile(r"\bgates?[\s#-]*(\d(?:\s*(?:,|/|&|\+|and|[-–])\s*\d(?![\d/%]))*)\b", re.I)
_FILE = re.compile(
    r"(?P<path>[^\s:#]+?(?: [^\s:#]+?)*?)"
    r"(?:(?::|#L)(?P<line>\d{1,9})(?:[-–:,]L?(?P<end>\d{1,9}))?|(?:::|#|:| [>›] )(?P<name>.+))?"
)
_SUFFIX = re.compile(
    r"\.(py|[cm]?[jt]sx?|java|kt|cs|go|rs|rb|php|swift|c|cpp|h|sh|sql|md|txt|log|json|ya?ml|toml|xml"
    r"|html|css|png|jpe?g|vue|svelte|feature)$"
)
_TEST_NAME = re.compile(r"\b(?:test_\w+|[tT]est[A-Z]\w+)")
_SKIP_MARK = re.compile(
    r"@(?:\w+\.)*(?:skip|xfail|expectedFailure|Disabled|Ignore)\b|\[Ignore\b|Skip *="
)
#: Found, but no evidence: the claim's own documents.
_OWN = re.compile(r"docs/[^/]+-(verification|intent|design)\.md", re.IGNORECASE)


@dataclass(frozen=True)
class EvidenceSources:
    project: BuilderProject
    #: The last status that the log gives each gate.
    logged: Mapping[int, str]
    gates: Mapping[int, GateOutcome]
    probes: Sequence[ProbeOutcome]

    def why_unsupported(self, evidence: str, links: Sequence[str]) -> str | None:
        """Why it doesn't bear the claim out. There must be a source, and each must hold."""
        answers = [
            *map(self._gate, self._cited_gates(evidence)),
            *map(self.of_probe, self._cited_probes(evidence)),
            *self._files(evidence, links),
        ]
        if not answers:
            return f"`{evidence}` names no gate, file, test or check" if evidence else "it has none"
        return next(filter(None, answers), None)

    def of_probe(self, probe: ProbeOutcome) -> str:
        is_against = probe.status in ("FAIL", "Blocked")
        return f"{probe.name} is {probe.status} now: {probe.result}" if is_against else ""

    def _cited_gates(self, evidence: str) -> Iterator[int]:
        for listed in _GATES.findall(evidence):
            for first, last in re.findall(r"(\d)(?:\s*[-–]\s*(\d))?", listed):
                yield from range(int(first), max(int(first), int(last or first)) + 1)
        spans = code_spans(evidence)
        for gate in self.project.profile.gates:
            if gate.number in self.gates and {gate.command, gate.coverage_command} & {*spans}:
                yield gate.number

    def _gate(self, number: int) -> str:
        logged, fresh = self.logged.get(number), self.gates.get(number)
        if not logged:
            return f"the log has no result for gate {number}"
        if logged != "PASS":
            return f"it rests on gate {number}, which is logged as {logged}"
        if fresh is None:
            return f"it rests on gate {number}, which the profile doesn't have"
        return self._fresh(number)

    def _fresh(self, number: int) -> str:
        gate = self.gates[number]
        message = f"it rests on gate {number}, which is {gate.status} now: {gate.reason}"
        return "" if gate.status == "PASS" else message

    def _test_gate(self) -> str:
        """A test is evidence through the gate that runs it."""
        runs = any(
            gate.number == 3 and gate.type != "manual" for gate in self.project.profile.gates
        )
        if runs and self.logged.get(3):
            return self._gate(3)
        if runs and 3 in self.gates:
            return self._fresh(3)
        passed = (gate for gate in self.gates.values() if gate.status == "PASS")
        # Safe: another gate has printed that tests passed, or a person has signed gate 3 off.
        has_run = any(gate.tests_passed or gate.gate == 3 for gate in passed)
        return "" if has_run else "it cites a test, and no gate ran any; gate 3 is the one for that"

    def _skipped(self, path: str, name: str) -> str:
        """A test that is switched off leaves its gate green."""
        text = self.project.tree.read_source(path) if name and path in self.project.tree else ""
        return f"`{name}` is skipped in {path}" if name and _is_skipped(name, text) else ""

    def _test(self, name: str) -> str:
        paths = self._test_files.get(name)
        if not paths:
            return f"no test file has `{name}`"
        return min(self._skipped(path, name) for path in paths) or self._test_gate()

    def _cited_probes(self, evidence: str) -> Iterator[ProbeOutcome]:
        spans, words = code_spans(evidence), f"-{slug(evidence)}-"
        for probe in self.probes:
            name = slug(re.split(r"(?<=\d)[:.]", probe.name)[0])
            if probe.command in spans or (probe.command and "-" in name and f"-{name}-" in words):
                yield probe

    def _files(self, evidence: str, links: Sequence[str]) -> Iterator[str]:
        parts = split_code_spans(evidence)
        words = list(links)
        for at, part in enumerate(parts):
            whole = _FILE.fullmatch(part) if at % 2 else None
            is_one = whole and self._find(whole["path"])
            words += [part] if is_one else re.findall(r"[^\s,;()“”\"'→]+", part)
        for word in (word.rstrip(".:") for word in words if "://" not in word):
            found = _FILE.fullmatch(word.replace("\\", "/"))
            if not found:
                continue
            name = found["path"]
            is_file = _SUFFIX.search(name) and not re.fullmatch(r"[A-Z]\w+\.js", name)
            path = self._find(name) if is_file or re.search(r"[/.]|file$", name) else None
            if path and not _OWN.fullmatch(path):
                yield self._within(path, found)
                if looks_like_test(path):
                    yield self._skipped(path, _name_in(found)) or self._test_gate()
            elif is_file and not path:
                yield f"{name} does not exist"
            elif not path and _TEST_NAME.fullmatch(test := word.rpartition("::")[2]):
                yield self._test(test)

    def _find(self, name: str) -> str | None:
        root = self.project.root
        for folder in (".", self.project.cwd, "docs"):
            path = posixpath.normpath(posixpath.join(folder, name.lstrip("/")))
            if not path.startswith("..") and path != "." and _exists(root / path):
                return path
        return next(iter(self.project.tree.ending_in(name)), None)

    def _within(self, path: str, found: re.Match[str]) -> str:
        if not (found["line"] or found["name"]) or not (self.project.root / path).is_file():
            return ""
        text = (self.project.root / path).read_text("utf-8", "replace")
        if found["line"]:
            count = len(text.splitlines())
            return "" if 0 < int(found["line"]) <= count else f"{path} has no line {found['line']}"
        name = _name_in(found)
        # A link's anchor has dashes for the spaces of its heading.
        pattern = r"\W+".join(re.findall(r"\w+", name))
        return "" if re.search(rf"(?i)\b{pattern}\b", text) else f"{path} has no `{name}`"

    @functools.cached_property
    def _test_files(self) -> dict[str, list[str]]:
        """The files that have each test's name."""
        tree, files = self.project.tree, dict[str, list[str]]()
        for path in filter(looks_like_test, tree.files):
            for name in set(_TEST_NAME.findall(tree.read_source(path))):
                files.setdefault(name, []).append(path)
        return files


def _name_in(found: re.Match[str]) -> str:
    return re.split(r"::| [>›] ", re.sub(r"\[.*|\(\)$", "", found["name"] or ""))[-1]


def _is_skipped(name: str, source: str) -> bool:
    """Whatever the machine: a mark with a condition may not apply."""
    quoted = re.escape(name)
    if re.search(rf"\b(?:\w+\.(?:skip|todo)|xit|xtest)\(\s*['\"`]{quoted}['\"`]", source):
        return True
    marks = re.search(rf"(?m)((?:^[ \t]*[@\[].*\n){{1,20}})[\w \t]* {quoted}\(", source)
    return bool(marks and _SKIP_MARK.search(marks[1]))


def _exists(path: Path) -> bool:
    try:
        return path.exists()
    except OSError:
        return False  # Safe: prose may be too long for a name, and then is no source.
