"""One run's record of what each of its checks drew on."""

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
from validate_core.reads.footprint import Footprint, Reach
from validate_core.reads.grounds import Grounds, size_and_time, variable_digests
from validate_core.reads.ignored import PathTest
from validate_core.reads.names import is_code
from validate_core.reads.sources import Gatherer, Sources
from validate_core.reads.world import World, digest, status_of
from validate_core.records.check import Check
from validate_core.records.run import Plan
from validate_core.session import Session


@dataclass(eq=False)
class Entry:
    """One run of one check."""

    job: Job
    #: Which files are its inputs; None if its result won't be cached.
    is_input: PathTest | None
    began_ns: int = field(default_factory=time.time_ns)
    sources: Sources | None = None


class Ledger:
    def __init__(self, session: Session, plan: Plan) -> None:
        self._session = session
        self._plan = plan
        self._runners = session.host.runners
        self._suffixes = [s for runner in self._runners.values() for s in runner.suffixes]
        self._gatherer = Gatherer(session.temp_dir, self._suffixes)
        #: As it was before any check ran.
        self.world = self.world_of(session.snapshot)
        self._raw_state = self.world.raw_state()
        self._entries: list[Entry] = []
        #: The footprints of the cached results that the verdict rests on.
        self.recalled: dict[str, tuple[Reach, Footprint]] = {}
        #: Those of the cached runs in scratch copies.
        self.recalled_trials: list[Footprint] = []

    def world_of(self, snapshot: Snapshot) -> World:
        return World(snapshot, self._session.workspace.out)

    def reach(self, check: Check, is_input: PathTest | None) -> Reach:
        return Reach(check, self._runners[check.runner], is_input or bool)

    def watched(self, job: Job) -> Job:
        """Tell its observers where to write. All that runs in one scratch copy shares a file."""
        job.env[traces.VARIABLE] = str(self._trace_file(job))
        return job

    def open(self, job: Job, is_input: PathTest | None) -> Entry:
        """Call it just before `job` starts."""
        entry = Entry(job, is_input)
        if job.check.runner in self._runners:
            self._entries.append(entry)
        return entry

    def sources(self, entry: Entry) -> Sources:
        """For a scratch copy, call it before the copy is removed."""
        if entry.sources is None:
            job = entry.job
            needed = with_needs(job.check.needs, self._plan.checks) if job.settings.is_copy else ()
            trace = traces.Trace.load(self._trace_file(job))
            entry.sources = self._gatherer.gather(job, trace, [job.check, *needed], entry.is_input)
        return entry.sources

    def files_read(self, check_id: str) -> set[str]:
        """What a check was seen to read or start in the work tree, now or when it was cached."""
        if check_id in self.recalled:
            asked = (each.split("\0") for each in self.recalled[check_id][1].answers)
            return {fields[1] for fields in asked if fields[0] == "read"}
        ran = (entry for entry in self._entries if not entry.job.settings.is_copy)
        own = [self.sources(entry) for entry in ran if entry.job.check.check_id == check_id]
        return {path for sources in own for path in sources.trace.read}

    def footprint(self, entry: Entry, world: World) -> Footprint:
        return footprints.measure(self.sources(entry), self._reach_of(entry), world, entry.began_ns)

    def why_not_cached(self, entry: Entry, world: World) -> str | None:
        sources, reach = self.sources(entry), self._reach_of(entry)
        if why := footprints.why_unbounded(sources, reach, world):
            return f"it {why}"
        if (
            world.raw_state() != self._raw_state
            and world.snapshot.digest == self._session.snapshot.digest
        ):
            return "a file's mode or line ending changed while it ran"
        changed = next(footprints.moved(sources, reach, world, entry.began_ns), None)
        return changed and f"{self._display(changed)} changed while it ran"

    def grounds(self, world: World, tree: str, chosen_base: str | None) -> Grounds:
        """An audit is left out: it answers for the day that it ran, whatever the files."""
        entries = [entry for entry in self._entries if entry.job.check.check_class != "audit"]
        ran = [entry for entry in entries if not entry.job.settings.is_copy]
        measured = ((self._reach_of(entry), self.footprint(entry, world)) for entry in ran)
        every = [*measured, *self.recalled.values(), *self._run_elsewhere(ran)]
        trials = [self.footprint(entry, world) for entry in entries if entry.job.settings.is_copy]
        answers: dict[str, str] = {}
        for footprint in (*trials, *self.recalled_trials):
            answers.update(footprint.answers)
        ignored: dict[str, str] = {}
        suffixes: set[str] | None = None
        for reach, footprint in every:
            answers.update(footprint.answers)
            if footprint.unseen != "nothing":
                ignored.update(_out_of_sight(reach, footprint, world))
                is_blind = footprint.unseen == "anything"
                suffixes = {*(suffixes or ()), *(self._suffixes if is_blind else ())}
        known = sorted(suffixes or ())
        return Grounds(
            tree=tree,
            out=str(self._session.workspace.out),
            raw_state=self._raw_state
            if tree == self._session.snapshot.digest
            else world.raw_state(),
            answers=answers,
            ignored=ignored,
            suffixes=None if suffixes is None else known,
            unreached=[p for p in world.ignored.plain if p not in ignored and is_code(p, known)],
            variables=variable_digests(world),
            variables_read=sorted({name for _, each in every for name in each.variables}),
            edited=next(self._edited(ran), None),
            chosen_base=chosen_base,
        )

    def _run_elsewhere(self, ran: Sequence[Entry]) -> Iterator[tuple[Reach, Footprint]]:
        """Nothing is known of what a shard's checks read."""
        known = {*self.recalled, *(entry.job.check.check_id for entry in ran)}
        for check in self._plan.checks:
            is_unknown = check.check_id not in known and check.check_class != "audit"
            if is_unknown and check.runner in self._runners:
                yield self.reach(check, None), Footprint("anything", {}, {}, "")

    def _edited(self, ran: Sequence[Entry]) -> Iterator[str]:
        """What was written after a check began to read it, and surely by no check.

        Tracked files have a watch of their own. Ignored data may come from native code.
        """
        snapshot, every = self._session.snapshot, [self.sources(entry) for entry in ran]
        if any(sources.unseen == "anything" for sources in every):
            return
        for entry, sources in zip(ran, every, strict=True):
            for path in footprints.subjects(sources, "read"):
                status, name = status_of(path), self._display(path)
                if not status or min(status.st_mtime_ns, status.st_ctime_ns) < entry.began_ns:
                    continue
                is_loose_code = name not in snapshot.tree and is_code(path, self._suffixes)
                is_theirs = not (_is_written(path, every) or self.world.is_ours(path))
                if is_theirs and (is_loose_code or name in snapshot.untracked):
                    yield name

    def _reach_of(self, entry: Entry) -> Reach:
        return self.reach(entry.job.check, entry.is_input)

    def _trace_file(self, job: Job) -> Path:
        name = str(job.settings.root) if job.settings.is_copy else job.check.check_id
        return self._session.temp_dir / f"{digest(name)[:16]}.reads"

    def _display(self, path: str) -> str:
        return path.removeprefix(f"{self._session.repository.root}{os.sep}")


def _out_of_sight(reach: Reach, footprint: Footprint, world: World) -> dict[str, str]:
    files = reach.files(world, footprint.unseen).items()
    return {
        path: size_and_time(stamp.size, stamp.modified_ns)
        for path, stamp in files
        if reach.matters(path, footprint.unseen)
    }


def _is_written(path: str, every: Iterable[Sources]) -> bool:
    return any(sources.trace.has_written(path) for sources in every)
