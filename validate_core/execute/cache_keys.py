"""All that a result depends on, as one digest."""

from __future__ import annotations

import functools
import hashlib
import itertools
import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from validate_core.change.snapshot import Snapshot, digest_of
from validate_core.change.tree import matcher
from validate_core.execute import surroundings
from validate_core.execute.cache_inputs import PathTest, feeding, input_test
from validate_core.execute.job import Job
from validate_core.host.interfaces import Runner
from validate_core.host.registry import PLUGIN_FAULTS
from validate_core.records.check import Check
from validate_core.records.codec import to_data
from validate_core.records.run import Plan

_LINK = "120000"
_MOST_STAMPS = 20_000
_SETTINGS = re.compile(r"(^|/)\.env|\.(env|ini|cfg|conf|toml|ya?ml)$")
#: The path, size and time of a file whose content git doesn't hold.
_Stamp = tuple[str, int, int]


class Keys:
    def __init__(self, snapshot: Snapshot, plan: Plan) -> None:
        self._snapshot = snapshot
        self._plan = plan
        self._input_tests: dict[object, PathTest | None] = {}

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
        is_input = self._input_test(check)
        inputs = (
            {path: entries[path] for path in filter(is_input, entries)} if is_input else entries
        )
        parts = [
            outside,
            code_version(type(runner).__module__.partition(".")[0]),
            code_version("validate_core"),
            code_version("validate_plugins"),
            [_definition(each) for each in (check, *feeding(check, self._plan))],
            digest_of(inputs),
            self._programs,
            job.steering_variables(),
            [str(site.origin), site.is_copy, site.only_tests, site.config.python],
            [site.scoped, sorted(site.other_shards), site.only_names],
        ]
        if runner.reads_change:
            changed = site.changed and sorted(filter(is_input, site.changed))
            parts.append([site.change.base, changed or site.changed is None, sorted(site.wanted)])
        return _digest(parts)

    def full(self, definition: str, check: Check) -> str | None:
        """With the files that git ignores, such as `.env` or generated code, as they are now."""
        is_input = self._input_test(check) or _any_file
        linked = self._stamps(self._linked(is_input))
        if self._ignored is None or linked is None:
            return None
        return _digest([definition, [row for row in self._ignored if is_input(row[0])], linked])

    def whole(self, definitions: Sequence[str]) -> str | None:
        """All that a run of these checks could see."""
        if self._ignored is None:
            return None
        return _digest([definitions, self._snapshot.digest, self._ignored])

    def settings(self, check: Check) -> set[_Stamp]:
        """Its ignored inputs that a person edits. The others may be what checks write anew."""
        is_input = self._input_test(check) or _any_file
        ignored = () if check.needs else self._ignored or ()
        return {stamp for stamp in ignored if _SETTINGS.search(stamp[0]) and is_input(stamp[0])}

    def _input_test(self, check: Check) -> PathTest | None:
        key = (check.cwd, check.inputs, check.needs, check.folders)
        if key not in self._input_tests:
            ignored = [stamp[0] for stamp in self._ignored or ()]
            self._input_tests[key] = input_test(check, self._plan, self._snapshot.tree, ignored)
        return self._input_tests[key]

    def _linked(self, is_input: PathTest) -> list[str]:
        """What the symbolic links among the inputs lead to, unless it is an input anyway."""
        repository, targets = self._snapshot.repository, []
        for link in self._links:
            target = Path(os.path.realpath(repository.root / link))
            name = repository.display(target)
            if name.startswith("/") or not is_input(name):
                if os.path.isdir(target):
                    targets.append(f"{name}/")
                elif is_input(link):
                    targets.append(name)
        return targets

    @functools.cached_property
    def _links(self) -> list[str]:
        return [
            path for path, entry in self._snapshot.tree.entries.items() if entry.startswith(_LINK)
        ]

    @functools.cached_property
    def _programs(self) -> str:
        return _digest(surroundings.programs_on(os.environ.get("PATH", "")))

    @functools.cached_property
    def _ignored(self) -> list[_Stamp] | None:
        return self._stamps([*self._snapshot.ignored, *self._snapshot.nested])

    def _stamps(self, paths: Sequence[str]) -> list[_Stamp] | None:
        """Of the files at or below `paths`; None if they are too many."""
        if not paths:
            return []
        walk = self._walk(paths, matcher([*self._snapshot.byproducts, ".git/"]))
        stamps = list(itertools.islice(walk, _MOST_STAMPS + 1))
        return stamps if len(stamps) <= _MOST_STAMPS else None

    def _walk(self, paths: Sequence[str], is_byproduct: PathTest) -> Iterator[_Stamp]:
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
    return _digest(surroundings.code_of(package))


def _definition(check: Check) -> object:
    return to_data(replace(check, reason="", declared_at=None, gates=()))


def _any_file(path: str) -> bool:
    return True


def _digest(parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
