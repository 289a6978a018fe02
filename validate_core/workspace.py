"""A workspace says where the scope and the bars come from, and where the stamp goes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from validate_core.bars import read_bars
from validate_core.change.diff import Change
from validate_core.change.git import Repository
from validate_core.change.snapshot import OwnFiles
from validate_core.change.tree import Tree
from validate_core.errors import InputError
from validate_core.lazy import lazy_imports
from validate_core.outputs.folder import DEFAULT_OUT
from validate_core.records.bar import Bar, Gate
from validate_core.records.check import Config
from validate_core.records.finding import Finding, Verdict
from validate_core.records.result import Result
from validate_core.records.run import Plan, Request, Run, Scope
from validate_core.system.state import read_record

with lazy_imports():
    from validate_core.outputs import artifacts


class Workspace:
    """The git branch. A plugin's workspace overrides what differs.

    The methods stand in the order of a run, all of which is under the work tree's lock. Any of
    them may raise InputError (exit 2) or Halt (exit 3).
    """

    name = "branch"
    #: Audit dependencies even if they didn't change.
    always_audit = False
    #: Put back the files that a check changed. On a branch, a person may be editing them.
    restores_files = False
    #: Names, as globs, of files that a check may change. Only where it doesn't set the status.
    rewritable: tuple[str, ...] = ()
    #: Its verdict is the one that `validate status` answers for.
    sets_status = True
    #: The guard reads the change. Only a workspace that doesn't set the status can do without.
    guarded = True

    def __init__(self, request: Request, repository: Repository) -> None:
        self.request = request
        self.repository = repository

    @classmethod
    def own_files(cls, repository: Repository) -> OwnFiles:
        """Return what it writes outside `out`. Every workspace is asked, whichever is in use."""
        return OwnFiles()

    @classmethod
    def records(cls, repository: Repository) -> Sequence[Path]:
        """Return the paths outside `out` that it alone writes. Every workspace is asked.

        What isn't committed of these leaves the work tree while checks run.
        """
        return ()

    @classmethod
    def open(cls, request: Request, repository: Repository) -> Workspace | None:
        """Return the workspace for this run, or None if it doesn't apply."""
        return cls(request, repository)

    @property
    def out(self) -> Path:
        """The folder for the artifacts."""
        return self.request.out or self.repository.root / DEFAULT_OUT

    def resume(self, tree: str) -> Run | None:
        """Return a run on the content `tree` that was judged, but cut short before `close`."""
        return None

    def configure(self, config: Config, tree: Tree) -> Config:
        """Return the settings for `tree`, which may be the base's, given its `validate.yaml`."""
        return config

    def scope(self, change: Change) -> Scope:
        files = tuple(file.path for file in change.files)
        return Scope("git", files, change.base, change.base_ref)

    def claimed(self) -> Sequence[str]:
        """Return files that the plan must cover as if they had changed, whatever git shows."""
        return ()

    def bars(self, config: Config, tree: Tree) -> Sequence[Bar]:
        """Return the bars of `tree`, which may be the base's."""
        quality = config.quality or tree.find_typed("quality.md")
        return read_bars(tree, quality, config.measure or tree.find_typed("measure.md"))

    def previous(self) -> tuple[Finding, ...] | None:
        """Return the findings of the run or round before this one."""
        try:
            return read_record(self.out / "verdict.json", Verdict).findings
        except InputError:
            # Safe: they only say what to try first, and which findings to mark as new.
            return None

    def amend(self, plan: Plan, tree: Tree) -> Plan:
        """Return the plan with this workspace's notes and findings. Writes nothing."""
        return plan

    def approve(self, plan: Plan) -> None:
        """Called once the plan is written, before anything runs."""

    def review(self, results: Sequence[Result], gates: Sequence[Gate]) -> Sequence[Finding]:
        """Return its own findings on the results. They can only add to the verdict."""
        return ()

    def stamp(self, run: Run) -> Verdict:
        """Record the verdict, and return it with `stamped` and `escalate` set.

        Not called when there is no verdict. The host keeps every other field as it was.
        """
        return replace(run.verdict, stamped=not self.request.no_stamp)

    def close(self, run: Run) -> None:
        """Called last, once the verdict and the reports are written; also with no verdict."""

    def parting_words(self) -> Sequence[str]:
        """Return lines for the very end of the output, such as the next step."""
        return ()

    def rewrite(self, run: Run) -> None:
        """Write the records of a resumed run again, where another run has replaced them."""
        artifacts.write_plan(self.repository, self.out, run.scope, run.plan)
        artifacts.write_results(self.out, run.results)
        artifacts.write_verdict(self.out, run)
