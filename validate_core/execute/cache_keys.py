"""All that a result depends on, as one digest."""

from __future__ import annotations

import functools
import hashlib
import itertools
import json
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from validate_core.change.snapshot import Snapshot, digest_of
from validate_core.change.tree import matcher
from validate_core.execute.job import Job
from validate_core.host.interfaces import Runner
from validate_core.host.registry import PLUGIN_FAULTS
from validate_core.plan.blast_radius import foreign_folders
from validate_core.records.check import Check
from validate_core.records.codec import to_data

_MOST_IGNORED_FILES = 20_000


class Keys:
    def __init__(self, snapshot: Snapshot, projects: Sequence[str]) -> None:
        self._snapshot = snapshot
        self._projects = projects
        self._met: dict[tuple[str, str], bool] = {}

    def definition(self, runner: Runner, job: Job, entries: Mapping[str, str]) -> str | None:
        """All but the ignored files; None if the check is never remembered."""
        check, site = job.check, job.site
        if check.check_class == "audit" or (check.surface_check and check.check_class != "tests"):
            return None
        try:
            outside = runner.cache_key(job)
        except PLUGIN_FAULTS:
            return None
        if outside is None:
            return None
        is_input = self._is_input(check)
        parts = [
            outside,
            code_version(type(runner).__module__.partition(".")[0]),
            code_version("validate_core"),
            code_version("validate_plugins"),
            to_data(replace(check, reason="", declared_at=None, gates=())),
            self._inputs_digest(check, entries),
            job.steering_variables(),
            [str(site.origin), site.is_copy, site.only_tests, site.config.python],
            [site.scoped, sorted(site.other_shards)],
        ]
        if runner.reads_change:
            changed = site.changed and sorted(filter(is_input, site.changed))
            parts.append([site.change.base, changed or site.changed is None, sorted(site.wanted)])
        return _digest(parts)

    def full(self, definition: str, check: Check) -> str | None:
        """With the files that git ignores, such as `.env` or generated code, as they are now."""
        if self._ignored is None:
            return None
        is_input = self._is_input(check)
        return _digest([definition, [row for row in self._ignored if is_input(row[0])]])

    def whole(self, definitions: Sequence[str]) -> str | None:
        """All that a run of these checks could see."""
        if self._ignored is None:
            return None
        return _digest([definitions, self._snapshot.digest, self._ignored])

    def _inputs_digest(self, check: Check, entries: Mapping[str, str]) -> str:
        if not (check.inputs or foreign_folders(check, self._projects)):
            return digest_of(entries)
        return digest_of({path: entries[path] for path in filter(self._is_input(check), entries)})

    def _is_input(self, check: Check) -> Callable[[str], bool]:
        if check.inputs:
            if all(self._matches_a_file(p, check.cwd) for p in check.inputs if p[:1] != "!"):
                return _matcher(check.inputs, check.cwd)
            # A mistyped pattern must not keep a pass alive while the files that it meant change.
            return lambda path: True
        foreign = foreign_folders(check, self._projects)
        return lambda path: not path.startswith(foreign)

    def _matches_a_file(self, pattern: str, cwd: str) -> bool:
        if (pattern, cwd) not in self._met:
            ignored = (row[0] for row in self._ignored or ())
            paths = itertools.chain(self._snapshot.identity, ignored)
            self._met[pattern, cwd] = any(map(_matcher([pattern], cwd), paths))
        return self._met[pattern, cwd]

    @functools.cached_property
    def _ignored(self) -> list[tuple[str, int, int]] | None:
        rows: list[tuple[str, int, int]] = []
        if not self._snapshot.ignored:
            return rows
        is_byproduct = matcher(self._snapshot.byproducts)
        for row in self._walk(self._snapshot.ignored, is_byproduct):
            rows.append(row)
            if len(rows) > _MOST_IGNORED_FILES:
                return None
        return rows

    def _walk(
        self, paths: Sequence[str], is_byproduct: Callable[[str], bool]
    ) -> Iterator[tuple[str, int, int]]:
        for path in paths:
            if is_byproduct(path) or self._snapshot.own.owns(path):
                continue
            full = self._snapshot.repository.root / path
            try:
                if path.endswith("/"):
                    names = [
                        e.name + "/" * e.is_dir(follow_symlinks=False) for e in os.scandir(full)
                    ]
                    yield from self._walk([path + name for name in sorted(names)], is_byproduct)
                else:
                    stat = full.stat()
                    yield path, stat.st_size, stat.st_mtime_ns
            except OSError:
                continue


@functools.cache
def code_version(package: str) -> str:
    """Changes whenever the package is upgraded or edited."""
    file = getattr(sys.modules.get(package), "__file__", None)
    if file is None:
        return ""
    paths = [file]
    if file.endswith("__init__.py"):
        for top, folders, names in os.walk(os.path.dirname(file)):
            folders[:] = sorted(set(folders) - {"__pycache__"})
            paths += (f"{top}/{name}" for name in sorted(names))
    return _digest([(stat.st_size, stat.st_mtime) for stat in map(os.stat, paths)])


def _matcher(inputs: Sequence[str], cwd: str) -> Callable[[str], bool]:
    """From the root or from the check's folder: where it is unclear, both count."""
    patterns = [pattern.removeprefix("./") for pattern in inputs]
    patterns = ["**" if pattern in (".", "") else pattern for pattern in patterns]
    from_cwd = [f"{cwd}/{p}" for p in patterns if cwd != "." and p[0] != "!"]
    return matcher([*from_cwd, *patterns])


def _digest(parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
