"""The functions that each test entered in the last whole run, cached outside the work tree."""

from __future__ import annotations

import contextlib
import hashlib
import marshal
import os
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from validate_core.api import Job, Repository, TestCase, cache_folder, is_within, write_bytes
from validate_runners.python import environment_state
from validate_runners.python.launch import absolute
from validate_runners.python.sessions import ObservedSession

#: Stands for imports, collection and the fixtures that tests share.
SHARED = ""
PROCESS = "<process>"
READ = "<read>"
_FORMAT = 1
_MAX_MAPS = 100


@dataclass(frozen=True)
class FunctionMap:
    #: See `environment_digest`.
    surroundings: str
    #: The tree that it was recorded on, and the text of the modules that no commit holds.
    entries: dict[str, str]
    texts: dict[str, str]
    #: The size and time of each file that was read, but that git ignores or that lies outside.
    ignored: dict[str, str]
    #: By test function: how many cases it has, how long they took, and whether any failed.
    tests: dict[str, tuple[int, float, bool]]
    #: By "path::function", the positions in `tests` of those that entered it; -1 is SHARED.
    entered: dict[str, list[int]]

    def reaching(self, functions: Iterable[str]) -> set[str]:
        """Return the tests that entered any of `functions`."""
        keys = [*self.tests, SHARED]
        return {keys[number] for name in functions for number in self.entered.get(name, ())}

    def reached_by(self, tests: set[str]) -> list[str]:
        """Return the functions that any of `tests` entered."""
        numbers = {number for number, key in enumerate(self.tests) if key in tests}
        return [name for name, entering in self.entered.items() if not numbers.isdisjoint(entering)]

    def changed_files(self, job: Job) -> list[str]:
        """Return the files that differ from the tree that the map was recorded on."""
        now = job.settings.tree.entries
        return sorted(p for p in {*now, *self.entries} if now.get(p) != self.entries.get(p))

    def text(self, job: Job, path: str) -> str | None:
        """Return the source of a module as it was when the map was recorded, or None."""
        if path in self.texts or path not in self.entries:
            return self.texts.get(path)
        git = Repository.containing(job.settings.origin).git
        answer = git.attempt("cat-file", "blob", self.entries[path][7:])
        return None if answer.exit else answer.stdout.decode("utf-8-sig", "replace")


def key_of(test_id: str) -> str:
    """Return the key of a test's function, which is its id without parameters."""
    path, separator, name = test_id.partition("::")
    return path + separator + name.partition("[")[0].partition("@")[0]


def environment_digest(job: Job) -> str:
    parts = [environment_state.environment_key(job), job.steering_variables()]
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def file_signature(job: Job, path: str) -> str:
    try:
        stat = os.stat(job.settings.root / path)
    except OSError:
        # Safe: this differs from the signature of any file.
        return "absent"
    return f"{stat.st_size} {stat.st_mtime_ns}"


def load(job: Job) -> FunctionMap | None:
    """Return the check's map, or None if it is absent or damaged."""
    try:
        # Plain data of our own, whose checksum the decompression tests.
        content = zlib.decompress(_map_file(job).read_bytes())
        version, fields = marshal.loads(content)  # nosemgrep: python-unsafe-pickle
        return FunctionMap(**fields) if version == _FORMAT else None
    except (OSError, EOFError, ValueError, TypeError, zlib.error):
        # Safe: with no map, every test runs.
        return None


def save(job: Job, session: ObservedSession, results: Sequence[TestCase], began_ns: int) -> None:
    """Store what a whole run recorded, unless a file was edited while it ran."""
    tree, change = job.settings.tree, job.settings.change
    tests: dict[str, tuple[int, float, bool]] = {}
    for test in results:
        count, seconds, failed = tests.get(key := key_of(test.id), (0, 0.0, False))
        tests[key] = (count + 1, seconds + test.duration_s, failed or test.failed or test.flaky)
    entered = _entered(job, session, list(tests))
    paths = {name.partition("::")[0] for name in entered} - {PROCESS}
    if not entered or any(_is_newer(job, path, began_ns) for path in paths if path in tree):
        return
    texts = {p: tree.read_source(p) for p in change.paths if p.endswith(".py") and p in tree}
    unlisted = (p for p in paths if p not in tree and not (job.settings.root / p).is_dir())
    ignored = {
        path: file_signature(job, path) for path in unlisted if not is_within(path, ".hypothesis")
    }
    ignored |= {path: file_signature(job, path) for path in _read_elsewhere(job, began_ns)}
    found = FunctionMap(environment_digest(job), dict(tree.entries), texts, ignored, tests, entered)
    # Safe: an older map is compared with its own tree, and with none every test runs.
    with contextlib.suppress(OSError):
        write_bytes(_map_file(job), zlib.compress(marshal.dumps((_FORMAT, vars(found))), 1))
        maps = sorted(_map_file(job).parent.glob("*.map"), key=os.path.getmtime)
        for path in maps[:-_MAX_MAPS]:
            path.unlink()


def _entered(job: Job, session: ObservedSession, keys: Sequence[str]) -> dict[str, list[int]]:
    root = absolute(job, ".")
    numbers = {f"{root}/{key}": number for number, key in enumerate(keys)}
    entered: dict[str, list[int]] = defaultdict(list)
    for event in session.all("reach"):
        for owner, reached in event["reached"].items():
            for index in reached:
                entered[event["names"][index]].append(numbers.get(owner, -1))
    return dict(entered)


def _read_elsewhere(job: Job, began_ns: int) -> Iterator[str]:
    """Yield the files outside the work tree that the tests read, and did not write."""
    reads = Path(job.env.get("VALIDATE_READS", os.devnull))
    covered = (absolute(job, ".") + "/", "/proc/", "/sys/", "/dev/", str(job.out.parent.parent))
    for line in os.fsdecode(reads.read_bytes() if reads.exists() else b"").split("\0\n"):
        kind, _, path = line.partition("\0")
        is_elsewhere = kind == "read" and not os.path.normpath(path).startswith(covered)
        if is_elsewhere and "-packages/" not in path and not _is_newer(job, path, began_ns):
            yield path


def _is_newer(job: Job, path: str, time_ns: int) -> bool:
    try:
        return os.stat(job.settings.root / path).st_ctime_ns >= time_ns
    except OSError:
        # Safe: it counts as edited, so nothing is kept on its account.
        return True


def _map_file(job: Job) -> Path:
    name = os.fsencode(f"{job.settings.origin}\0{job.check.check_id}\0{job.check.cwd}")
    return cache_folder() / "python" / f"{hashlib.sha256(name).hexdigest()[:32]}.map"
