"""What a plugin implements. Subclass one, and hand it to the hook of the same name."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from validate_core.change.diff import Change
    from validate_core.change.git import Repository
    from validate_core.change.tree import Tree
    from validate_core.inputs.report_file import ReportFile
    from validate_core.jobs.job import Job
    from validate_core.judge.guard_context import GuardContext
    from validate_core.records.build import BuildOutput
    from validate_core.records.check import Check, Config
    from validate_core.records.evidence import Evidence
    from validate_core.records.finding import Finding
    from validate_core.records.run import NotRun, Request, Run


@dataclass(frozen=True)
class PlanContext:
    """What a runner may look at to plan. Read files through `tree`: it may be the base's."""

    #: The user's work tree, where its environments are installed.
    root: Path
    tree: Tree
    change: Change
    config: Config
    #: The built-in measures that some bar asks for.
    wanted: frozenset[str]
    #: Don't narrow to the change: `--all` was given, or there is no change.
    whole: bool
    #: Audit dependencies even if they didn't change.
    always_audit: bool = False


@dataclass(frozen=True)
class MissingTool:
    name: str
    #: The command that gets it.
    install: str


@dataclass(frozen=True)
class Mention:
    """Something that a bar names as its evidence."""

    #: "command": a code span, which may turn out to be none. "tool": a name, perhaps with options.
    #: "suite": the words before "tests", such as "integration".
    kind: Literal["command", "tool", "suite"]
    text: str
    #: The row's `path:line`.
    location: str
    #: The registered measures that the row asks for.
    measures: tuple[str, ...] = ()
    #: The row says "run" before it, so it is a command for certain, and may do anything.
    says_run: bool = False
    #: "none" if the row allows none of something, and "silence" if it asks for no output.
    asks: Literal["", "none", "silence"] = ""
    #: What the row says that its command must print.
    prints: str = ""
    #: The row allows no warning, and a command may print some and still succeed.
    forbids_warnings: bool = False
    #: The row has a number that is no registered measure, so the command may print it.
    reads_output: bool = False


@dataclass(frozen=True)
class Resolution:
    """What stands for a `Mention` in this project."""

    #: Planned checks, or new ones. The host names the new ones, and has their runners complete any
    #: that has no `tool`.
    checks: tuple[Check, ...] = ()
    #: Test files, folders or ids that the planned checks run, and that must all pass.
    tests: tuple[str, ...] = ()
    #: The folders and files to which it limits the row's coverage.
    paths: tuple[str, ...] = ()
    #: What the command itself demands and the checks don't, such as "`coverage_pct` >= 80".
    floors: tuple[str, ...] = ()
    #: Why it can't be had here, which leaves the row unmeasured.
    obstacle: str = ""


class Runner(ABC):
    """Describes the checks of one stack and interprets their output."""

    name: str
    #: The endings of its source files, such as ".py".
    suffixes: tuple[str, ...] = ()
    #: The keys that a declared check may set under `options`.
    options: tuple[str, ...] = ()
    #: A folder with a `<tool>.md` for each tool, which says why it is the pick for its stack.
    learnings: Path | None = None
    #: False if `run` never looks at the change, so that a cached result fits any base.
    reads_change: bool = True
    #: True if `detect` only turns settings into checks, so that `detect: false` leaves it on.
    detects_config: bool = False
    #: True if another plugin may register the same name, and then runs in its place.
    is_fallback: bool = False

    def detect(self, survey: PlanContext) -> Iterable[Check]:
        """Return the checks that the repository calls for. Starts no process."""
        return ()

    def not_run(self, survey: PlanContext) -> Iterable[NotRun]:
        """Return the project's own checks that `detect` leaves out, for `validate plan`."""
        return ()

    def resolve(
        self, mention: Mention, survey: PlanContext, planned: Sequence[Check]
    ) -> Resolution | None:
        """Return what answers for a bar's `mention`, or None if this runner doesn't know it."""
        return None

    def offered_commands(self, survey: PlanContext) -> Iterable[str]:
        """Return the project's commands that `validate plan` may offer for an unmeasured bar."""
        return ()

    def complete(self, check: Check, survey: PlanContext) -> Check:
        """Return a declared check, with `tool`, `provides` and `locks` filled in.

        Raise InputError, with just the cause, if this runner can't run it.
        """
        return check

    @abstractmethod
    def run(self, job: Job) -> Evidence:
        """Run `job.check` through `job`. Raise CheckError if no answer can be had."""

    def cache_key(self, job: Job) -> str | None:
        """Return a string with all that the result depends on outside the repository's files.

        That is the tool's version, installed dependencies and steering variables. None, the
        default, means that the result is never cached.
        """
        return None

    def test_files(self, check: Check, tree: Tree) -> Iterable[str]:
        """Return the files by which shards may split `check`. `run` must honour `other_shards`."""
        return ()

    def missing_tools(self, job: Job) -> Iterable[MissingTool]:
        """Return what `job.check` needs and the machine lacks, for `validate doctor`."""
        return ()

    def byproducts(self, root: Path) -> Iterable[str]:
        """Return `.gitignore` patterns for what its tools leave behind.

        Tracked files count whatever is listed here. Called on every run: keep it quick.
        """
        return ()

    def prepare_copy(self, origin: Path, copy: Path, tree: Tree) -> None:
        """Give a scratch copy its byproducts, such as installed packages.

        A run may write to them, so the user's must not be reachable through a link.
        """
        return

    def isolate(
        self, origin: Path, copy: Path, tree: Tree, env: Mapping[str, str]
    ) -> Mapping[str, str]:
        """Return variables to set over `env`, so that what is installed in `copy` stays there."""
        return {}

    def build_outputs(self, job: Job, changed: Collection[str]) -> Iterable[BuildOutput]:
        """Return the builds that the tests of `job.check` may load, in the order to build them.

        Asked for each check that runs tests in this runner's languages, whichever runner has it.
        The host rebuilds, in a scratch copy, what is older than its `changed` sources.
        """
        return ()


class Reader(ABC):
    """Reads one report format, whichever tool wrote it."""

    name: str

    @abstractmethod
    def recognizes(self, report: ReportFile) -> bool:
        """Return whether the content is in this format."""

    @abstractmethod
    def read(self, report: ReportFile) -> Evidence:
        """Return its content, with paths as it spells them. Raise InputError if it is broken."""


class Reporter:
    """Presents a finished run. It can't change the verdict."""

    name: str

    def report(self, run: Run, root: Path, out: Path) -> None:
        """Write into `out`. `root` is the repository's."""

    def publish(self, run: Run, request: Request, repository: Repository) -> None:
        """Tell someone outside. Only for the verdict that `validate status` answers for."""


class GuardRule(ABC):
    """Looks for one way of getting to green without doing the work."""

    name: str

    @abstractmethod
    def review(self, review: GuardContext) -> Iterable[Finding]:
        """Return findings and notes on the change. They can only add to the verdict."""
