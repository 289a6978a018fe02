"""One row while it is being interpreted, and its questions to the project."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Protocol

from validate_core.gates.patterns import word_set, words_of
from validate_core.gates.quantities import unit_named
from validate_core.gates.requirements import Requirement, requirements_of
from validate_core.gates.timing import timed_measure
from validate_core.gates.vocabulary import Vocabulary
from validate_core.host.interfaces import Mention, Resolution
from validate_core.records.bar import Bar
from validate_core.records.check import Check
from validate_core.records.measures import COVERAGE_PERCENTAGES

#: An option by which a command fails at a limit of its own.
_OWN_LIMIT = re.compile(r"(?<!\S)-(-?[\w-]*(fail|max|min|threshold|limit|warn|deny)|D)")
#: An option, a variable or a key, and its value.
_NAMED_NUMBER = re.compile(
    r"(?<![\w-])(-{0,2}[a-zA-Z][\w-]{1,60})(?:[\"']? ?[=:] ?[\"']?|(?<=\w) )(\d[\d_.]*|[A-E])\b"
)
#: A number that a script compares with, and that is too long to be there by chance.
_COMPARED_NUMBER = re.compile(r"(?: [<>]=?| -[lg][te]) (\d[\d_]{4,})\b")
_LIMITING = word_set(
    "max min maximum minimum threshold limit budget least under over cap floor ceiling error"
)
_OF_ANY_LIMIT = word_set("fail at absolute average modules score level percent total hard allowed")
_PRINTS = re.compile(r"(?i)(?:(?:must )?(?:prints?|shows?|outputs?) )?`([^`…<*]+)`\.?")
_SILENCE = re.compile(r"\b(no output|empty( output)?$|(prints|returns|outputs) nothing)", re.I)
#: A benchmark harness runs for a set time, however slow the code has become.
_HARNESS = re.compile(r"[ -]bench(?:marks?)?(?![\w./])")


class Project(Protocol):
    """What interpreting asks of the project. Nothing is started."""

    #: The declared and detected checks.
    checks: Sequence[Check]

    def resolve(self, mention: Mention, bar: Bar) -> Resolution | None:
        """Return what the first runner that knows `mention` makes of it, with its checks named."""

    def configures(self, tool: str) -> bool:
        """Return whether the project has settings for the tool, or a command that runs it."""

    def settings_of(self, tool: str) -> str:
        """Return the text of the files that hold the tool's settings."""

    def scripts_of(self, check: Check) -> str:
        """Return the commands that the check's own command comes to, and their scripts."""

    def reads(self, check: Check, path: str) -> bool:
        """Return whether the check's tool may examine a file that fits `path`."""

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
    #: The row's numbers that its command or its tool is given as limits.
    enforced: list[str] = field(default_factory=list)

    @property
    def sets_own_limit(self) -> bool:
        return bool(self.enforced) or any(map(_OWN_LIMIT.search, self.commands))


class Lookup:
    def __init__(self, bar: Bar, project: Project, vocabulary: Vocabulary) -> None:
        self.bar, self.project, self.vocabulary = bar, project, vocabulary
        self.found = Interpretation(replace(bar, title="" if bar.title == bar.text else bar.title))

    @property
    def row(self) -> Bar:
        """The row as it now stands."""
        return self.found.plain

    @row.setter
    def row(self, row: Bar) -> None:
        self.found.plain = row

    @property
    def requirements(self) -> tuple[Requirement, ...]:
        return requirements_of(self.row, self.vocabulary)

    def timed(self, command: str) -> list[str]:
        """Return the measures of the command's own run that the row asks for."""
        is_harness = _HARNESS.search(command)
        asking = (r for r in self.requirements if not (is_harness and r.clause.is_relative))
        return list(filter(None, (timed_measure(each, self.row.title) for each in asking)))

    def own_limits(self, check: Check, command: str = "") -> Iterator[str]:
        """Yield each number that the check is given as a limit on what the row is about."""
        canonical = self.vocabulary.canonical
        subject = canonical(words_of(f"{self.bar.title} {self.bar.text}"))
        text = "\n".join((command, self.project.scripts_of(check)))
        for name, value in _NAMED_NUMBER.findall(text):
            words = set(words_of(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))
            rest = {word for word in words - _LIMITING - _OF_ANY_LIMIT if not unit_named(word)}
            if words & _LIMITING and canonical(rest) <= subject:
                yield value.replace("_", "")
        yield from (value.replace("_", "") for value in _COMPARED_NUMBER.findall(text))

    def ask(
        self, kind: Literal["command", "tool", "suite"], text: str, row: Bar, says_run: bool = False
    ) -> Resolution | None:
        requirements = requirements_of(row, self.vocabulary)
        measures = [each.measure for each in requirements if each.measure]
        measures += self.timed(text) if kind == "command" else ()
        mention = Mention(kind, text, self.bar.location, tuple(dict.fromkeys(measures)), says_run)
        forbids = any(each.is_zero and not each.is_implied for each in requirements)
        quoted = _PRINTS.fullmatch(row.text)
        if quoted and not any(each.limits or each.exact for each in requirements):
            is_status = self.vocabulary.canonical(words_of(quoted[1])) <= {"pass"}
            mention = replace(mention, prints="" if is_status else quoted[1])
        counted = (r.clause.words or words_of(row.title) for r in requirements if r.is_zero)
        if any("warning" in w and "new" not in w for w in map(self.vocabulary.canonical, counted)):
            mention = replace(mention, forbids_warnings=True)
        if any(self._may_be_printed(each, text) for each in requirements):
            mention = replace(mention, reads_output=True)
        said = f"{row.title} {row.text}"
        if _SILENCE.search(row.text):
            mention = replace(mention, asks="silence")
        elif forbids or words_of(row.title)[:1] == ("no",) or "clean" in words_of(said):
            mention = replace(mention, asks="none")
        return self.project.resolve(mention, self.bar)

    def _may_be_printed(self, each: Requirement, command: str) -> bool:
        if not each.limits or each.exact or each.is_zero or each.asks_success:
            return False
        if each.measure in COVERAGE_PERCENTAGES or ("test" in each.meaning and each.measure):
            return False
        is_share = each.limits[0].quantity.unit == "%"
        return not (is_share and "coverage" in self.vocabulary.canonical(words_of(command)))

    def take(self, resolution: Resolution) -> None:
        found = self.found
        found.checks += (check for check in resolution.checks if check not in found.checks)
        found.tests += resolution.tests
        found.paths += resolution.paths
        if resolution.obstacle:
            found.obstacles.append(resolution.obstacle)
        if resolution.floors:
            self.row = replace(self.row, text="; ".join((self.row.text, *resolution.floors)))
