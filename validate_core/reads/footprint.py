"""What a check's result rests on besides its key, with the state in which the check met it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from validate_core.host.interfaces import Runner
from validate_core.reads.ignored import MOST_FILES, PathTest, Stamp
from validate_core.reads.names import is_code, is_log
from validate_core.reads.sources import Sources, Unseen
from validate_core.reads.trace import Trace
from validate_core.reads.world import GIT, World, digest, question, status_of
from validate_core.records.check import Check
from validate_core.toolkit.globs import matcher


@dataclass(frozen=True)
class Footprint:
    unseen: Unseen
    #: Questions for a `World`, each with its answer.
    answers: Mapping[str, str]
    #: The same, for the cache alone.
    guesses: Mapping[str, str]
    #: A digest of the other ignored files within its reach, which even native code may have read.
    ignored: str
    #: The variables that it was seen to read.
    variables: Sequence[str] = ()

    def holds(self, world: World) -> bool:
        return not (world.first_change(self.answers) or world.first_change(self.guesses))

    def has_same_ignored(self, reach: Reach, world: World) -> bool:
        return self.ignored == _digest_of_rest(reach.files(world, self.unseen), self.answers, world)


@dataclass(frozen=True)
class Reach:
    """The ignored files that a check could read."""

    check: Check
    runner: Runner
    is_input: PathTest

    def files(self, world: World, unseen: Unseen) -> dict[str, Stamp]:
        ignored = world.ignored
        listings = [ignored.plain, ignored.built if unseen == "anything" else {}]
        if any(len(listing) > MOST_FILES for listing in listings):
            return {path: stamp for listing in listings for path, stamp in listing.items()}
        plain, built = listings
        if built and not self.check.command:
            # Its runner builds these anew from the sources.
            is_rebuilt = ignored.byproducts_of(self.runner)
            built = {path: stamp for path, stamp in built.items() if not is_rebuilt(path)}
        found = {path: stamp for path, stamp in (plain | built).items() if self.is_input(path)}
        return found | ignored.linked(self.is_input)

    def matters(self, path: str, unseen: Unseen) -> bool:
        """Whether the check is likely to have read this one out of sight."""
        if unseen == "code":
            return is_code(path, self.runner.suffixes)
        return unseen == "anything" and not is_log(path)


def measure(sources: Sources, reach: Reach, world: World, began_ns: int) -> Footprint:
    files = reach.files(world, sources.unseen)
    asked = sources.inputs | sources.others
    root = world.snapshot.repository.root
    for path in filter(is_log, files if sources.unseen == "anything" else ()):
        # A log that it names and did not write is data.
        is_named = any(fnmatchcase(f"/{path}", glob) for glob in sources.logs)
        if is_named and files[path].changed_ns < began_ns:
            asked.add(question("read", os.path.join(root, path)))
    rewritten = {question("read", path) for path in _own_data(sources, reach, began_ns)} & asked
    asked -= rewritten
    guessed = sources.guesses | rewritten
    if reach.check.needs and sources.unseen != "nothing" and len(files) <= MOST_FILES:
        # What it needs may run again and build them otherwise, and then only content can tell.
        likely = (path for path in files if reach.matters(path, sources.unseen))
        guessed.update(question("read", os.path.join(root, path)) for path in likely)
    answers = {each: world.answer(each) for each in sorted(asked) if _is_theirs(each, world)}
    return Footprint(
        unseen=sources.unseen,
        answers=answers,
        guesses={each: world.answer(each) for each in sorted(guessed)},
        ignored=_digest_of_rest(files, answers, world),
        variables=sorted(sources.trace.variables),
    )


def _own_data(sources: Sources, reach: Reach, began_ns: int) -> Iterator[str]:
    """Such as the tests' database, which the same tests write again when a person runs them."""
    for path in sources.trace.read_back | sources.trace.altered:
        status = status_of(path)
        if status and status.st_mtime_ns >= began_ns and not is_code(path, reach.runner.suffixes):
            yield path


def joined_answers(footprints: Iterable[Footprint]) -> dict[str, str]:
    joined: dict[str, str] = {}
    for footprint in footprints:
        joined.update({**footprint.answers, **footprint.guesses})
    return joined


def why_unbounded(sources: Sources, reach: Reach, world: World) -> str | None:
    if sources.unbounded:
        return sources.unbounded[0]
    if len(reach.files(world, sources.unseen)) > MOST_FILES:
        return f"may read more than {MOST_FILES:,} files that git ignores"
    for folder in subjects(sources, "search"):
        if len(world.ignored.below([folder])) > MOST_FILES:
            return f"may read more than {MOST_FILES:,} files in {folder}"
    return None


def moved(sources: Sources, reach: Reach, world: World, began_ns: int) -> Iterator[str]:
    """What was written after the check began, so that it may have met another state of it."""
    for path in subjects(sources, "read"):
        status = status_of(path)
        if not world.is_ours(path) and (status is None or status.st_ctime_ns >= began_ns):
            yield path
    for path in subjects(sources, "probe"):
        if not is_log(path) and _is_new_file(path, sources.trace, world, began_ns):
            yield path
    for asked in sources.inputs:
        kind, *subject = asked.split("\0")
        if kind == "list" and (status := status_of(subject[0])) and status.st_mtime_ns >= began_ns:
            paths = (f"{subject[0]}/{name}" for name in world.names_in(*subject) or ())
            yield from (
                path for path in paths if _is_new_file(path, sources.trace, world, began_ns)
            )
    for folder in subjects(sources, "search"):
        files = world.ignored.below([folder])
        yield from (path for path, stamp in files.items() if stamp.changed_ns >= began_ns)
    if GIT in sources.inputs | sources.guesses and world.git_has_moved(began_ns):
        yield "git's history"
    yield from _moved_out_of_sight(sources, reach, world, began_ns)


def _moved_out_of_sight(
    sources: Sources, reach: Reach, world: World, began_ns: int
) -> Iterator[str]:
    root, check = world.snapshot.repository.root, reach.check
    if sources.unseen != "nothing":
        yield from filter(reach.is_input, world.rewritten(began_ns))
    for path, stamp in reach.files(world, sources.unseen).items():
        if stamp.changed_ns >= began_ns and reach.matters(path, sources.unseen):
            full = os.path.join(root, path)
            is_report = matcher(check.reports)(os.path.relpath(full, root / check.cwd))
            if not (is_report or sources.trace.is_own(full)):
                yield full


def _digest_of_rest(files: Mapping[str, Stamp], answers: Mapping[str, str], world: World) -> str:
    """Of those that `answers` doesn't know by their content."""
    root = str(world.snapshot.repository.root)
    rest = [row for row in files.items() if question("read", f"{root}/{row[0]}") not in answers]
    return digest(rest)


def _is_new_file(path: str, trace: Trace, world: World, began_ns: int) -> bool:
    status = status_of(path)
    if status is None or status.st_ctime_ns < began_ns or os.path.isdir(path):
        return False
    return not (trace.has_written(path) or world.is_ours(path))


def subjects(sources: Sources, kind: str) -> list[str]:
    start = question(kind, "")
    return [asked[len(start) :] for asked in sources.inputs if asked.startswith(start)]


def _is_theirs(asked: str, world: World) -> bool:
    kind, _, path = asked.partition("\0")
    return not (kind in ("read", "probe") and world.is_ours(path))
