"""Finds what a row's commands, tools, suites and folders are in the project at hand.

The outcome is a plainer row, whose other words mean measures, and the checks that alone may
answer for it.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Protocol

from validate_core.gates import names, subjects
from validate_core.gates.evidence_refs import EvidenceRef, is_manual, refs_in
from validate_core.gates.patterns import words_of
from validate_core.gates.requirements import Requirement, requirements_of
from validate_core.gates.timing import timed_measure
from validate_core.gates.vocabulary import Vocabulary
from validate_core.host.interfaces import Mention, Resolution
from validate_core.inputs.markdown import code_spans
from validate_core.records.bar import Bar
from validate_core.records.check import Check
from validate_core.records.measures import BUILD_FAILURES, TEST_MEASURES

#: An option by which a command holds a number or a grade itself, and fails if that is missed.
_OWN_LIMIT = re.compile(
    r"(?<!\S)--?[\w-]*(?:fail|max|min|threshold|limit|budget|least|warn|deny)[\w-]*"
    r"(?:[= ]([\d.]+|[A-E])\b)?|(?<!\S)-D ?warnings",
    re.IGNORECASE,
)
_WHOLE_SUITE = (*TEST_MEASURES, "tests_passed_pct", BUILD_FAILURES)


class Project(Protocol):
    """What interpreting asks of the project. Nothing is started."""

    #: The declared and detected checks.
    checks: Sequence[Check]

    def resolve(self, mention: Mention, bar: Bar) -> Resolution | None:
        """Return what the first runner that knows `mention` makes of it, with its checks named."""

    def paths(self, name: str) -> Sequence[str]:
        """Return the folders, files or globs of source code that go by `name`."""


@dataclass
class Interpretation:
    #: The row, less the words that the other fields stand for.
    plain: Bar
    checks: list[Check] = field(default_factory=list)
    tests: list[str] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)
    obstacles: list[str] = field(default_factory=list)
    #: The commands that the row gives, as it has them.
    commands: list[str] = field(default_factory=list)
    #: The measures of the command's own run that it asks for.
    timed: list[str] = field(default_factory=list)

    @property
    def own_limits(self) -> list[str]:
        """The value of each option that sets a command's own limit, or "" if it has none."""
        return [value for command in self.commands for value in _OWN_LIMIT.findall(command)]


def interpret(
    bar: Bar, project: Project, vocabulary: Vocabulary, *, is_bound: bool
) -> Interpretation:
    """Return the row's interpretation. If a check or a card `is_bound` to it, only paths count."""
    return _Interpreter(bar, project, vocabulary).read(is_bound)


class _Interpreter:
    def __init__(self, bar: Bar, project: Project, vocabulary: Vocabulary) -> None:
        self.bar, self.project, self.vocabulary = bar, project, vocabulary
        title = "" if bar.title == bar.text else bar.title
        self.found = Interpretation(replace(bar, title=title))
        self.check_ids = [check.check_id for check in project.checks]
        self.has_reference = False

    @property
    def row(self) -> Bar:
        return self.found.plain

    @property
    def requirements(self) -> tuple[Requirement, ...]:
        return requirements_of(self.row, self.vocabulary)

    def read(self, is_bound: bool) -> Interpretation:
        found, vocabulary = self.found, self.vocabulary
        if not is_bound:
            self._read_commands()
        found.plain, missing = subjects.with_real_paths(self.row, self.project, vocabulary)
        found.obstacles += (f"no file is in `{path}`" for path in missing)
        if not (is_bound or self.has_reference):
            self._read_prose()
        found.plain = replace(self.row, title=self.row.title or self.row.text)
        return found

    def _read_prose(self) -> None:
        found, vocabulary = self.found, self.vocabulary
        title, text = map(names.without_this_platform, (self.row.title, self.row.text))
        found.plain = replace(self.row, title=title, text=text)
        found.plain = subjects.with_folders(self.row, self.project, vocabulary)
        if found.commands:
            if found.paths or not any(map(self._is_planned_suite, found.checks)):
                found.plain = subjects.without_title(self.row, found.paths, vocabulary)
        elif not self._read_suites():
            self._read_tools()
        if found.checks or found.tests or any(each.exact for each in self.requirements):
            self._read_conditions()

    def _ask(
        self, kind: Literal["command", "tool", "suite"], text: str, row: Bar, says_run: bool = False
    ) -> Resolution | None:
        requirements = requirements_of(row, self.vocabulary)
        asked = [each.measure for each in requirements]
        if kind == "command":
            asked += (timed_measure(each, row.title) for each in requirements)
        measures = tuple(dict.fromkeys(filter(None, asked)))
        mention = Mention(kind, text, self.bar.location, measures, says_run)
        return self.project.resolve(mention, self.bar)

    def _take(self, resolution: Resolution) -> None:
        found = self.found
        found.checks += (check for check in resolution.checks if check not in found.checks)
        found.tests += resolution.tests
        found.paths += resolution.paths
        if resolution.obstacle:
            found.obstacles.append(resolution.obstacle)
        if resolution.floors:
            found.plain = replace(self.row, text="; ".join((self.row.text, *resolution.floors)))

    # Commands.

    def _read_commands(self) -> None:
        vocabulary = self.vocabulary
        for cell in (self.row.title, self.row.text):
            for span in names.commands_in_sentence(cell):
                self._read_sentence_span(span)
        spans = code_spans(self.bar.how)
        refs = refs_in(self.bar.how, vocabulary, self.check_ids)
        for span, ref in zip(filter(None, spans), refs, strict=True):
            says_run = ref.kind == "command"
            if self._is_plain_reference(span, ref):
                self.has_reference = True
            elif not self._read_command(span, says_run):
                self.has_reference = self.has_reference or ref.kind != "name"
        if not (self.found.commands or self.has_reference or is_manual(self.bar.how)):
            for text in names.unquoted_commands(self.bar.how, vocabulary):
                if (resolution := self._ask("command", text, self.row)) and resolution.checks:
                    self._read_command(text, says_run=False)

    def _is_plain_reference(self, span: str, ref: EvidenceRef) -> bool:
        """Return whether the span binds as it stands, with no need to ask a runner."""
        if self._names_evidence(span):
            return True
        if ref.kind == "command" or (ref.kind == "test" and span != ref.text):
            return not self._needs_number
        return ref.kind == "test" and not span.startswith("./")

    def _read_sentence_span(self, span: str) -> None:
        """Move a command from the title or the bar to "How checked"."""
        if self._names_evidence(span) and span not in self.check_ids:
            return
        before = self.row
        title, text = (cell.replace(f"`{span}`", " ") for cell in (before.title, before.text))
        says_run = bool(re.search(rf"\brun `{re.escape(span)}`", before.text, re.IGNORECASE))
        self.found.plain = replace(before, title=title, text=text, how=f"{before.how}; `{span}`")
        (ref,) = refs_in(f"`{span}`", self.vocabulary) or (None,)
        if ref and ref.kind == "test" and not says_run and not span.startswith("./"):
            self.has_reference = True
        elif not self._read_command(span, says_run=False):
            self.found.plain = before

    def _names_evidence(self, span: str) -> bool:
        """Return whether the span is a measure's name, or a check's id or declared command."""
        if self.vocabulary.registered_name(span):
            return True
        return any(
            span.lower() == check.check_id.lower()
            or (span == check.command and check.declared_at not in (None, self.bar.location))
            or (check.declared_at is None and check.check_id.startswith(f"{span}."))
            for check in self.project.checks
            if check.declared_at != self.bar.location
        )

    @property
    def _needs_number(self) -> bool:
        return any(each.limits and not each.asks_success for each in self.requirements)

    def _read_command(self, text: str, says_run: bool) -> bool:
        resolution = self._ask("command", text, self.row, says_run)
        if resolution is None or (says_run and not resolution.checks):
            return False
        # Its words stay, since they may say what the row's number is of.
        how = self.row.how.replace(f"`{text}`", " ".join(words_of(text)))
        self.found.plain = replace(self.row, how=how, text=self.row.text.strip() or "passes")
        self.found.commands.append(text)
        timed = (timed_measure(each, self.row.title) for each in self.requirements)
        self.found.timed += filter(None, timed)
        self._take(resolution)
        return True

    def _is_planned_suite(self, check: Check) -> bool:
        return check.check_class in ("tests", "coverage") and check in self.project.checks

    # Suites and tools.

    def _read_suites(self) -> bool:
        bar = self.bar
        if names.other_platform(bar.title, bar.text, ""):
            return False
        suites, plain = subjects.suites_of(self.row, self.vocabulary)
        resolutions = [self._ask("suite", name, plain) for name in suites]
        is_counted = not all(each.asks_success for each in requirements_of(plain, self.vocabulary))
        if not suites or not all(resolutions):
            return False
        # A count of all tests is no answer for some of them.
        if is_counted and any(each and each.tests for each in resolutions):
            return False
        self.found.plain = plain
        for resolution in filter(None, resolutions):
            self._take(resolution)
        return True

    def _read_tools(self) -> None:
        vocabulary, row = self.vocabulary, self.row
        title, text = (names.without_options(cell, vocabulary) for cell in (row.title, row.text))
        row = replace(row, title=title, text=text)
        tools = self._named_tools()
        if tools and not any(vocabulary.runs_tests(tool.split()[0]) for tool in tools):
            row = subjects.without_title(row, (), vocabulary)
        requirements = requirements_of(row, vocabulary)
        has_suite = any(vocabulary.runs_tests(tool.split()[0]) for tool in tools)
        prose = [r for r in requirements if not (r.exact or (r.asks_success and not has_suite))]
        if len(prose) == len(requirements):
            return
        is_exact = any(each.exact for each in requirements)
        unknown = self._unknown_names(requirements, beside_tools=bool(tools))
        for name in (*tools, *unknown):
            resolution = self._ask("tool", name, row) or self._planned_tool(name)
            if resolution:
                self.found.plain = replace(row, text=self.row.text if self.found.checks else text)
                self._take(resolution)
            elif is_exact and not vocabulary.only_displays(name.split()[0]):
                self.found.obstacles.append(f"the row names {name}, which no check here runs")
        if self.found.checks:
            self.found.obstacles += (f'nothing measures "{each.clause.text}"' for each in prose)

    def _named_tools(self) -> list[str]:
        """Return each tool that the row names, with its options."""
        vocabulary, row = self.vocabulary, self.row
        cells = (row.title, row.text, row.how.replace("`", ""))
        named: dict[str, str] = {}
        for cell in cells:
            for tool in names.tools_in(cell, vocabulary):
                for name in vocabulary.tools_for(tool.name, row.title):
                    named[name] = named.get(name) or tool.options
        if "strict" in words_of(" ".join(cells)):
            checkers = [c.tool for c in self.project.checks if "type_errors" in c.provides]
            is_about_types = any(each.measure == "type_errors" for each in self.requirements)
            for name in named or (checkers if is_about_types else ()):
                if vocabulary.checks_types(name) and "--strict" not in named.get(name, ""):
                    named = named | {name: named.get(name, "") + " --strict"}
        return [name + options for name, options in named.items()]

    def _unknown_names(self, requirements: Iterable[Requirement], beside_tools: bool) -> list[str]:
        vocabulary, how = self.vocabulary, self.row.how
        counts_findings = any(vocabulary.kind(each.measure) == "findings" for each in requirements)
        # Beside a test tool, another name is one of its libraries.
        if is_manual(how) or (beside_tools and not counts_findings):
            return []
        spans = [span for span in code_spans(how) if re.fullmatch(r"[a-z][a-z0-9-]+", span)]
        spans = [span for span in spans if not any(names.tools_in(span, vocabulary))]
        unknown = [span for span in spans if names.is_unknown(span, vocabulary)]
        return list(dict.fromkeys([*unknown, *names.unknown_names(how, vocabulary)]))

    def _planned_tool(self, name: str) -> Resolution | None:
        checks = tuple(check for check in self.project.checks if check.tool == name.lower())
        return Resolution(checks) if checks else None

    # Platforms and versions.

    def _read_conditions(self) -> None:
        bar, found = self.bar, self.found
        requirements = self.requirements
        if not all(r.measure in _WHOLE_SUITE or not (r.exact or r.limits) for r in requirements):
            # In "How checked" these only say where CI takes a number that is the same anywhere.
            bar = replace(bar, how="")
        commands = " ".join(found.commands).lower()
        platform = names.other_platform(bar.title, bar.text, bar.how)
        versions = names.versions(bar.title, bar.text, bar.how, self.vocabulary)
        # The team's own command may well start each version, but no other operating system.
        is_own = any(check.command in found.commands for check in found.checks)
        is_own = is_own and not any(check.provides for check in found.checks)
        if platform and platform.lower() not in commands:
            if not (is_own and re.search("version|interpreter|browser|matrix", platform, re.I)):
                found.obstacles.append(f'the row is about "{platform}", and nothing ran there')
        elif versions and not is_own:
            found.obstacles.append(f'the row is about "{versions}", and no check stands for that')
