"""What is known of a result's causes before the check runs, as one digest."""

from __future__ import annotations

import functools
import os
from collections.abc import Mapping
from dataclasses import replace

from validate_core.cache import environment
from validate_core.change.snapshot import digest_of
from validate_core.execute.cache_inputs import PathTest, feeding, input_test
from validate_core.host.interfaces import Runner
from validate_core.host.registry import PLUGIN_FAULTS
from validate_core.jobs.job import Job
from validate_core.reads.world import World, digest
from validate_core.records.check import Check
from validate_core.records.codec import to_data
from validate_core.records.run import Plan


class CacheKeys:
    def __init__(self, world: World, plan: Plan) -> None:
        self._world = world
        self._plan = plan
        self._input_tests: dict[object, PathTest | None] = {}

    def definition(self, runner: Runner, job: Job, entries: Mapping[str, str]) -> str | None:
        """None if the check is never cached."""
        check, settings = job.check, job.settings
        if check.check_class == "audit" or (check.surface_check and check.check_class != "tests"):
            return None
        try:
            outside = runner.cache_key(job)
        except PLUGIN_FAULTS:
            # Safe: with no key the check runs.
            return None
        if outside is None:
            return None
        is_input = self.input_test(check)
        inputs = (
            {path: entries[path] for path in filter(is_input, entries)} if is_input else entries
        )
        parts: list[object] = [
            outside,
            code_version(type(runner).__module__.partition(".")[0]),
            code_version("validate_core"),
            code_version("validate_plugins"),
            [_definition(each) for each in (check, *feeding(check, self._plan))],
            digest_of(inputs),
            None if settings.is_copy else self._world.raw_state(is_input),
            self._programs,
            job.steering_variables(),
            [str(settings.origin), settings.is_copy, settings.only_tests, settings.config.python],
            [settings.scoped, sorted(settings.other_shards), settings.only_names],
        ]
        if runner.reads_change:
            changed = settings.changed and sorted(filter(is_input, settings.changed))
            parts.append(
                [settings.change.base, changed or settings.changed is None, sorted(settings.wanted)]
            )
        return digest(parts)

    def input_test(self, check: Check) -> PathTest | None:
        """None if every file counts."""
        key = (check.cwd, check.inputs, check.needs, check.folders)
        if key not in self._input_tests:
            tree, ignored = self._world.snapshot.tree, list(self._world.ignored.plain)
            self._input_tests[key] = input_test(check, self._plan, tree, ignored)
        return self._input_tests[key]

    @functools.cached_property
    def _programs(self) -> str:
        return digest(environment.programs_on_path(os.environ.get("PATH", "")))


@functools.cache
def code_version(package: str) -> str:
    return digest(environment.package_state(package))


def _definition(check: Check) -> object:
    return to_data(replace(check, reason="", declared_at=None, gates=()))
