"""What a bar asks about a command, a tool or a suite, and the checks that answer it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from validate_core.api import (
    Check,
    Location,
    Mention,
    PlanContext,
    Resolution,
    Tree,
    installed_languages,
    join_path,
)
from validate_runners.common.own_checks.model import Step

TEST_CLASSES = ("tests", "coverage")
#: A second suite may want the ports and the database that the first one has.
ALONE = ("*",)
_SAYS_TESTS = frozenset({"test", "testing", "spec", "suite", "pytest"})
_FILLERS = _SAYS_TESTS | {"run", "py", ""}
_SKIPS = re.compile(r"skip|xfail|todo|xit\(|xdescribe|expectedFailure|@Disabled|assum", re.I)
_SPELLINGS = {"endtoend": "e2e", "end2end": "e2e", "integ": "integration", "perf": "performance"}


@dataclass(frozen=True)
class Query:
    mention: Mention
    context: PlanContext
    planned: Sequence[Check]
    #: All the steps of the command that is being answered.
    steps: Sequence[Step] = ()

    @property
    def tree(self) -> Tree:
        return self.context.tree

    @property
    def place(self) -> Location:
        path, _, line = self.mention.location.rpartition(":")
        return Location(path, int(line)) if line.isdecimal() else Location(self.mention.location)

    def row_says(self, pattern: str) -> bool:
        """Return whether the row's line has a word that changes how its tool must run."""
        lines = self.tree.read_source(self.place.path).split("\n")
        line = "".join(lines[(self.place.line or 1) - 1 :][:1])
        return bool(re.search(pattern, line, re.IGNORECASE))

    @property
    def needs_number(self) -> bool:
        """Whether the row asks for more than that its tests pass."""
        return not set(self.mention.measures) <= {"tests_failed"}

    def suites(self, runner: str) -> list[Check]:
        """Return the planned checks in which `runner` runs tests."""
        return [c for c in self.planned if c.runner == runner and c.check_class in TEST_CLASSES]

    def builds(self, runner: str, folder: str) -> list[Check]:
        """Return the planned checks in which `runner` builds `folder` in its own way."""
        key = (runner, "build", folder, None)
        return [c for c in self.planned if (c.runner, c.check_class, c.cwd, c.command) == key]

    def may_skip(self, files: Iterable[str]) -> bool:
        """A skipped test leaves a row's `tests` unproven, where its command would pass."""
        return any(_SKIPS.search(self.tree.read_source(path)) for path in files)

    def has_path(self, folder: str, word: str) -> bool:
        path = join_path(folder, word)
        return path in self.tree or bool(self.tree.under(path))


@dataclass(frozen=True)
class Answer:
    """A `Resolution` in parts, which add up. An empty one is for a step that decides nothing."""

    checks: Sequence[Check] = ()
    tests: Sequence[str] = ()
    paths: Sequence[str] = ()
    floors: Sequence[str] = ()
    obstacle: str = ""
    #: False if the checks give the step's numbers, but may pass where the step itself fails.
    is_exact: bool = True

    def __add__(self, other: Answer) -> Answer:
        return Answer(
            (*self.checks, *(check for check in other.checks if check not in self.checks)),
            tuple(dict.fromkeys((*self.tests, *other.tests))),
            tuple(dict.fromkeys((*self.paths, *other.paths))),
            tuple(dict.fromkeys((*self.floors, *other.floors))),
            self.obstacle or other.obstacle,
            self.is_exact and other.is_exact,
        )

    def resolution(self) -> Resolution:
        if self.obstacle:
            return Resolution(obstacle=self.obstacle)
        paths = () if "." in self.paths else tuple(self.paths)
        return Resolution(tuple(self.checks), tuple(self.tests), paths, tuple(self.floors))


def joined(answers: Iterable[Answer | None]) -> Answer | None:
    """Return the sum of those that are answers, or None if none is."""
    given = [each for each in answers if each]
    return sum(given, Answer()) if given else None


def checks_or_obstacle(checks: Sequence[Check], name: str) -> Answer:
    return Answer(checks, obstacle="" if checks else f"nothing in this project is for {name}")


def floor(value: str, measure: str = "coverage_pct") -> tuple[str, ...]:
    """Return a command's floor of coverage in a bar's exact form, if it is one."""
    is_floor = re.fullmatch(r"\d+(\.\d+)?", value) and float(value)
    return (f"`{measure}` >= {value}",) if is_floor else ()


def values_of(text: str, option: str) -> list[str]:
    """Return the values that a command's text gives to the options that match `option`."""
    found = re.findall(rf"(?<!\S)(?:{option})(?:=|\s+(?!-))[\"']?([^\s\"']+)", text)
    return [part for value in found for part in value.split(",")]


class SuiteName:
    """A suite's name, however it is spelled: `test:e2e`, `EndToEndTests`, `contracts`."""

    def __init__(self, text: str) -> None:
        self.key = _key(text)

    def fits(self, name: str) -> bool:
        return bool(self.key) and _key(name) == self.key

    def holder(self, path: str, start: str = ".") -> str | None:
        """Return the outermost folder of this name below `start`, or the file if it has it."""
        parts = path.split("/")
        for at in range(0 if start == "." else start.count("/") + 1, len(parts) - 1):
            if self.fits(parts[at]):
                return "/".join(parts[: at + 1])
        stem = parts[-1].rpartition(".")[0]
        # As in `cart.e2e.test.js` and `cart_integration_test.go`.
        words = [word for word in _words(stem) if word not in _FILLERS]
        return path if self.fits(stem) or (words and self.fits(words[-1])) else None


def says_tests(name: str) -> bool:
    return not _SAYS_TESTS.isdisjoint(_words(name))


def _words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name).lower()
    return [re.sub(r"(?<=[^s])s$", "", word) for word in re.split(r"[^a-z\d]+", spaced)]


def _key(name: str) -> str:
    key = "".join(word for word in _words(name) if word not in _FILLERS)
    return _SPELLINGS.get(key, key)


class Stack:
    """What one language's runner knows of the names in a bar. None is for what it doesn't."""

    def of_step(self, step: Step, query: Query) -> Answer | None:
        """Answer for one command, such as the one that starts its tests."""
        return None

    def of_tool(self, name: str, options: Sequence[str], query: Query) -> Answer | None:
        return None

    def of_suite(self, name: SuiteName, query: Query) -> Answer | None:
        return None


@runtime_checkable
class _HasStack(Protocol):
    @property
    def stack(self) -> Stack: ...


def stacks() -> list[Stack]:
    """Return every language's. They are asked together, as one command may start several."""
    return [each.stack for each in installed_languages().values() if isinstance(each, _HasStack)]
