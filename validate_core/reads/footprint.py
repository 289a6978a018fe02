"""What a check's result depends on besides its key, with the state in which the check saw it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from validate_core.host.interfaces import Runner
from validate_core.reads.file_kinds import is_code, is_log
from validate_core.reads.ignored import MAX_FILES, FileStat, PathTest
from validate_core.reads.machine_state import GIT, MachineState, digest, query, stat_or_none
from validate_core.reads.run_inputs import RunInputs, Unseen
from validate_core.reads.trace import Trace
from validate_core.records.check import Check
from validate_core.toolkit.globs import matcher


@dataclass(frozen=True)
class Footprint:
    """It is stored with a cached result, which is only used while it still holds."""

    unseen: Unseen
    #: Queries for a `MachineState`, each with its answer.
    answers: Mapping[str, str]
    #: The same, but used only by the cache, and not by `status`.
    guesses: Mapping[str, str]
    #: A digest of the other reachable ignored files, which native code may have read.
    ignored: str
    #: The variables that it was seen to read.
    variables: Sequence[str] = ()

    def holds(self, state: MachineState) -> bool:
        return not (state.first_change(self.answers) or state.first_change(self.guesses))

    def has_same_ignored(self, reachable: ReachableFiles, state: MachineState) -> bool:
        return self.ignored == _digest_of_rest(
            reachable.files(state, self.unseen), self.answers, state
        )


@dataclass(frozen=True)
class ReachableFiles:
    """The ignored files that a check could read."""

    check: Check
    runner: Runner
    is_input: PathTest

    def files(self, state: MachineState, unseen: Unseen) -> dict[str, FileStat]:
        ignored = state.ignored
        listings = [ignored.plain, ignored.built if unseen == "anything" else {}]
        if any(len(listing) > MAX_FILES for listing in listings):
            return {path: info for listing in listings for path, info in listing.items()}
        plain, built = listings
        if built and not self.check.command:
            # Its runner builds these anew from the sources.
            is_rebuilt = ignored.byproducts_of(self.runner)
            built = {path: info for path, info in built.items() if not is_rebuilt(path)}
        found = {path: info for path, info in (plain | built).items() if self.is_input(path)}
        return found | ignored.linked(self.is_input)

    def matters(self, path: str, unseen: Unseen) -> bool:
        """Return whether the check is likely to have read the file unobserved."""
        if unseen == "code":
            return is_code(path, self.runner.suffixes)
        return unseen == "anything" and not is_log(path)


def measure(
    sources: RunInputs, reachable: ReachableFiles, state: MachineState, began_ns: int
) -> Footprint:
    """Return the footprint of a run that began at `began_ns`."""
    files = reachable.files(state, sources.unseen)
    queried = sources.inputs | sources.others
    root = state.snapshot.repository.root
    for path in filter(is_log, files if sources.unseen == "anything" else ()):
        # A log that it names and did not write is data.
        is_named = any(fnmatchcase(f"/{path}", glob) for glob in sources.logs)
        if is_named and files[path].changed_ns < began_ns:
            queried.add(query("read", os.path.join(root, path)))
    rewritten = {query("read", path) for path in _own_data(sources, reachable, began_ns)} & queried
    queried -= rewritten
    guessed = sources.guesses | rewritten
    if reachable.check.needs and sources.unseen != "nothing" and len(files) <= MAX_FILES:
        # The checks that it needs may rebuild these, so only their content can be compared.
        likely = (path for path in files if reachable.matters(path, sources.unseen))
        guessed.update(query("read", os.path.join(root, path)) for path in likely)
    answers = {each: state.answer(each) for each in sorted(queried) if _is_users(each, state)}
    return Footprint(
        unseen=sources.unseen,
        answers=answers,
        guesses={each: state.answer(each) for each in sorted(guessed)},
        ignored=_digest_of_rest(files, answers, state),
        variables=sorted(sources.trace.variables),
    )


def _own_data(sources: RunInputs, reachable: ReachableFiles, began_ns: int) -> Iterator[str]:
    """Yield the data files that the run rewrote, such as the tests' database."""
    for path in sources.trace.read_back | sources.trace.altered:
        status = stat_or_none(path)
        is_rewritten = status is not None and status.st_mtime_ns >= began_ns
        if is_rewritten and not is_code(path, reachable.runner.suffixes):
            yield path


def joined_answers(footprints: Iterable[Footprint]) -> dict[str, str]:
    joined: dict[str, str] = {}
    for footprint in footprints:
        joined.update({**footprint.answers, **footprint.guesses})
    return joined


def why_unbounded(sources: RunInputs, reachable: ReachableFiles, state: MachineState) -> str | None:
    """Return why no footprint can cover the run, in words that follow "it", or None."""
    if sources.unbounded:
        return sources.unbounded[0]
    if len(reachable.files(state, sources.unseen)) > MAX_FILES:
        return f"may read more than {MAX_FILES:,} files that git ignores"
    for folder in subjects(sources, "search"):
        if len(state.ignored.below([folder])) > MAX_FILES:
            return f"may read more than {MAX_FILES:,} files in {folder}"
    return None


def changed_during_run(
    sources: RunInputs, reachable: ReachableFiles, state: MachineState, began_ns: int
) -> Iterator[str]:
    """Yield the inputs that were written after the check began, perhaps after it read them."""
    for path in subjects(sources, "read"):
        status = stat_or_none(path)
        if not state.is_ours(path) and (status is None or status.st_ctime_ns >= began_ns):
            yield path
    for path in subjects(sources, "probe"):
        if not is_log(path) and _is_new_file(path, sources.trace, state, began_ns):
            yield path
    for queried in sources.inputs:
        kind, *subject = queried.split("\0")
        status = stat_or_none(subject[0]) if kind == "list" else None
        if status and status.st_mtime_ns >= began_ns:
            for name in state.names_in(*subject) or ():
                if _is_new_file(f"{subject[0]}/{name}", sources.trace, state, began_ns):
                    yield f"{subject[0]}/{name}"
    for folder in subjects(sources, "search"):
        files = state.ignored.below([folder])
        yield from (path for path, info in files.items() if info.changed_ns >= began_ns)
    if GIT in sources.inputs | sources.guesses and state.git_has_moved(began_ns):
        yield "git's history"
    yield from _unobserved_changes(sources, reachable, state, began_ns)


def _unobserved_changes(
    sources: RunInputs, reachable: ReachableFiles, state: MachineState, began_ns: int
) -> Iterator[str]:
    root, check = state.snapshot.repository.root, reachable.check
    if sources.unseen != "nothing":
        yield from filter(reachable.is_input, state.rewritten(began_ns))
    for path, info in reachable.files(state, sources.unseen).items():
        if info.changed_ns >= began_ns and reachable.matters(path, sources.unseen):
            full = os.path.join(root, path)
            is_report = matcher(check.reports)(os.path.relpath(full, root / check.cwd))
            if not (is_report or sources.trace.is_own(full)):
                yield full


def _digest_of_rest(
    files: Mapping[str, FileStat], answers: Mapping[str, str], state: MachineState
) -> str:
    """Return a digest of the files whose content `answers` doesn't cover."""
    root = str(state.snapshot.repository.root)
    rest = [row for row in files.items() if query("read", f"{root}/{row[0]}") not in answers]
    return digest(rest)


def _is_new_file(path: str, trace: Trace, state: MachineState, began_ns: int) -> bool:
    status = stat_or_none(path)
    if status is None or status.st_ctime_ns < began_ns or os.path.isdir(path):
        return False
    return not (trace.has_written(path) or state.is_ours(path))


def subjects(sources: RunInputs, kind: str) -> list[str]:
    """Return the paths in the run's queries of one kind."""
    start = query(kind, "")
    return [queried[len(start) :] for queried in sources.inputs if queried.startswith(start)]


def _is_users(queried: str, state: MachineState) -> bool:
    kind, _, path = queried.partition("\0")
    return not (kind in ("read", "probe") and state.is_ours(path))
