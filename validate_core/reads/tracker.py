"""Tracks what each check of a run read."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from validate_core.change.snapshot import Snapshot
from validate_core.jobs.job import Job
from validate_core.plan.needs import with_needs
from validate_core.reads import footprint as footprints
from validate_core.reads import trace as traces
from validate_core.reads.file_kinds import is_code
from validate_core.reads.footprint import Footprint, ReachableFiles
from validate_core.reads.ignored import PathTest
from validate_core.reads.machine_state import MachineState, digest, stat_or_none
from validate_core.reads.run_inputs import InputCollector, RunInputs
from validate_core.reads.verdict_inputs import VerdictInputs, size_and_time, variable_digests
from validate_core.records.check import Check
from validate_core.records.run import Plan
from validate_core.session import Session


@dataclass(eq=False)
class TrackedRun:
    """One run of one check."""

    job: Job
    #: Which files are its inputs; None if its result won't be cached.
    is_input: PathTest | None
    began_ns: int = field(default_factory=time.time_ns)
    sources: RunInputs | None = None


class ReadTracker:
    def __init__(self, session: Session, plan: Plan) -> None:
        self._session = session
        self._plan = plan
        self._runners = session.host.runners
        self._suffixes = [s for runner in self._runners.values() for s in runner.suffixes]
        self._collector = InputCollector(session.temp_dir, self._suffixes)
        #: As it was before any check ran.
        self.state = self.state_of(session.snapshot)
        self._raw_state = self.state.raw_state()
        self._runs: list[TrackedRun] = []
        #: The footprints of the cached results that the verdict depends on.
        self.cached: dict[str, tuple[ReachableFiles, Footprint]] = {}
        #: Those of the cached runs in scratch copies.
        self.cached_copy_runs: list[Footprint] = []

    def state_of(self, snapshot: Snapshot) -> MachineState:
        return MachineState(snapshot, self._session.workspace.out)

    def reachable(self, check: Check, is_input: PathTest | None) -> ReachableFiles:
        return ReachableFiles(check, self._runners[check.runner], is_input or bool)

    def with_trace_file(self, job: Job) -> Job:
        """Tell the job's observers where to write. All runs in one scratch copy share a file."""
        job.env[traces.VARIABLE] = str(self._trace_file(job))
        return job

    def open(self, job: Job, is_input: PathTest | None) -> TrackedRun:
        """Start tracking `job`. Call it just before the job starts."""
        run = TrackedRun(job, is_input)
        if job.check.runner in self._runners:
            self._runs.append(run)
        return run

    def sources(self, run: TrackedRun) -> RunInputs:
        """Return the run's inputs. For a scratch copy, call it before the copy is removed."""
        if run.sources is None:
            job = run.job
            needed = with_needs(job.check.needs, self._plan.checks) if job.settings.is_copy else ()
            trace = traces.Trace.load(self._trace_file(job))
            run.sources = self._collector.collect(job, trace, [job.check, *needed], run.is_input)
        return run.sources

    def files_read(self, check_id: str) -> set[str]:
        """Return what a check was seen to read or start in the work tree, now or when cached."""
        if check_id in self.cached:
            asked = (each.split("\0") for each in self.cached[check_id][1].answers)
            return {fields[1] for fields in asked if fields[0] == "read"}
        ran = (run for run in self._runs if not run.job.settings.is_copy)
        own = [self.sources(run) for run in ran if run.job.check.check_id == check_id]
        return {path for sources in own for path in sources.trace.read}

    def footprint(self, run: TrackedRun, state: MachineState) -> Footprint:
        return footprints.measure(self.sources(run), self._reachable_for(run), state, run.began_ns)

    def why_not_cached(self, run: TrackedRun, state: MachineState) -> str | None:
        """Return why the run's result must not be cached, or None."""
        sources, reachable = self.sources(run), self._reachable_for(run)
        if why := footprints.why_unbounded(sources, reachable, state):
            return f"it {why}"
        is_same_tree = state.snapshot.digest == self._session.snapshot.digest
        if is_same_tree and state.raw_state() != self._raw_state:
            return "a file's mode or line ending changed while it ran"
        changed = next(footprints.changed_during_run(sources, reachable, state, run.began_ns), None)
        return changed and f"{self._display(changed)} changed while it ran"

    def verdict_inputs(
        self, state: MachineState, tree: str, chosen_base: str | None
    ) -> VerdictInputs:
        """Return what the verdict depends on. An audit is left out: it holds for its day only."""
        runs = [run for run in self._runs if run.job.check.check_class != "audit"]
        ran = [run for run in runs if not run.job.settings.is_copy]
        measured = ((self._reachable_for(run), self.footprint(run, state)) for run in ran)
        every = [*measured, *self.cached.values(), *self._run_elsewhere(ran)]
        copy_runs = [self.footprint(run, state) for run in runs if run.job.settings.is_copy]
        answers: dict[str, str] = {}
        for footprint in (*copy_runs, *self.cached_copy_runs):
            answers.update(footprint.answers)
        ignored: dict[str, str] = {}
        suffixes: set[str] | None = None
        for reachable, footprint in every:
            answers.update(footprint.answers)
            if footprint.unseen != "nothing":
                ignored.update(_unobserved_files(reachable, footprint, state))
                is_blind = footprint.unseen == "anything"
                suffixes = {*(suffixes or ()), *(self._suffixes if is_blind else ())}
        known = sorted(suffixes or ())
        is_same_tree = tree == self._session.snapshot.digest
        return VerdictInputs(
            tree=tree,
            out=str(self._session.workspace.out),
            raw_state=self._raw_state if is_same_tree else state.raw_state(),
            answers=answers,
            ignored=ignored,
            suffixes=None if suffixes is None else known,
            unreached=[p for p in state.ignored.plain if p not in ignored and is_code(p, known)],
            variables=variable_digests(state),
            variables_read=sorted({name for _, each in every for name in each.variables}),
            edited=next(self._edited(ran), None),
            chosen_base=chosen_base,
        )

    def _run_elsewhere(
        self, ran: Sequence[TrackedRun]
    ) -> Iterator[tuple[ReachableFiles, Footprint]]:
        """Yield a footprint of "anything" for each check that another shard ran."""
        known = {*self.cached, *(run.job.check.check_id for run in ran)}
        for check in self._plan.checks:
            is_unknown = check.check_id not in known and check.check_class != "audit"
            if is_unknown and check.runner in self._runners:
                yield self.reachable(check, None), Footprint("anything", {}, {}, "")

    def _edited(self, ran: Sequence[TrackedRun]) -> Iterator[str]:
        """Yield the files that were written after a check began to read them, and by no check.

        Tracked files are monitored elsewhere. Ignored data may come from native code.
        """
        snapshot, every = self._session.snapshot, [self.sources(run) for run in ran]
        if any(sources.unseen == "anything" for sources in every):
            return
        for run, sources in zip(ran, every, strict=True):
            for path in footprints.subjects(sources, "read"):
                status, name = stat_or_none(path), self._display(path)
                if not status or min(status.st_mtime_ns, status.st_ctime_ns) < run.began_ns:
                    continue
                is_loose_code = name not in snapshot.tree and is_code(path, self._suffixes)
                is_theirs = not (_is_written(path, every) or self.state.is_ours(path))
                if is_theirs and (is_loose_code or name in snapshot.untracked):
                    yield name

    def _reachable_for(self, run: TrackedRun) -> ReachableFiles:
        return self.reachable(run.job.check, run.is_input)

    def _trace_file(self, job: Job) -> Path:
        name = str(job.settings.root) if job.settings.is_copy else job.check.check_id
        return self._session.temp_dir / f"{digest(name)[:16]}.reads"

    def _display(self, path: str) -> str:
        return path.removeprefix(f"{self._session.repository.root}{os.sep}")


def _unobserved_files(
    reachable: ReachableFiles, footprint: Footprint, state: MachineState
) -> dict[str, str]:
    files = reachable.files(state, footprint.unseen).items()
    return {
        path: size_and_time(info.size, info.modified_ns)
        for path, info in files
        if reachable.matters(path, footprint.unseen)
    }


def _is_written(path: str, every: Iterable[RunInputs]) -> bool:
    return any(sources.trace.has_written(path) for sources in every)
