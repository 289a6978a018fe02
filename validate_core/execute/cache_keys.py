"""A check's cache key: all that its result is known to depend on before it runs."""

from __future__ import annotations

import functools
import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from validate_core.cache import environment
from validate_core.cache.store import CacheMiss
from validate_core.change.snapshot import digest_of
from validate_core.execute.cache_inputs import PathTest, feeding_checks, input_filter
from validate_core.host.interfaces import Runner
from validate_core.host.registry import PLUGIN_FAULTS, describe_fault
from validate_core.jobs.job import Job
from validate_core.jobs.settings import RunSettings
from validate_core.reads.machine_state import MachineState, digest
from validate_core.records.check import Check, Config
from validate_core.records.codec import to_data
from validate_core.records.run import Plan

#: The parts of a key that can be broken down further.
FILES, VARIABLES = "its input files", "environment variables"
#: The part that catches an edit which git's filters hide.
FILE_STATES = "its files' sizes or modes"
_HOST_SETTINGS = (
    *("base", "quality", "measure", "detect", "guard", "regression"),
    *("checks", "surface", "secrets", "pass_env"),
)


class CacheKey(NamedTuple):
    digest: str
    #: What went into the digest, each under the name that `--verbose` gives it.
    parts: Mapping[str, Any]


class CacheKeys:
    def __init__(self, state: MachineState, plan: Plan) -> None:
        self._state = state
        self._plan = plan
        self._input_filters: dict[object, PathTest | None] = {}

    def key(self, runner: Runner, job: Job, entries: Mapping[str, str]) -> CacheKey:
        """Return the key of `job` on the tree `entries`. Raise CacheMiss if it is never cached."""
        check, settings = job.check, job.settings
        runner_key = _runner_key(runner, job)
        is_input = self.input_filter(check)
        if is_input:
            entries = {path: entries[path] for path in filter(is_input, entries)}
        checks = (check, *feeding_checks(check, self._plan))
        packages = (package_of(runner), "validate_core", "validate_plugins")
        parts: dict[str, Any] = {
            "its tool, its dependencies or a file that its command names": runner_key,
            "the version of validate or of its runner": [code_version(name) for name in packages],
            "the check's definition": [_definition(each) for each in checks],
            FILES: digest_of(entries),
            FILE_STATES: None if settings.is_copy else self._state.raw_state(is_input),
            "the programs on the PATH": self._programs,
            VARIABLES: job.steering_variables(),
            "the work tree's path": [str(settings.origin), settings.is_copy],
            "a setting in validate.yaml": _settings_for_runners(settings.config),
            "the tests asked for": [
                settings.only_tests,
                settings.only_names,
                settings.scoped,
                sorted(settings.other_shards),
            ],
        }
        if runner.reads_change:
            parts["the merge base"] = settings.change.base
            parts["which files the change touches"] = _touched(settings, is_input)
            parts["the measures that bars ask for"] = sorted(settings.wanted)
        return CacheKey(digest(list(parts.values())), parts)

    def input_filter(self, check: Check) -> PathTest | None:
        """Return the test for the files that `check` depends on, or None if all count."""
        key = (check.cwd, check.inputs, check.needs, check.folders)
        if key not in self._input_filters:
            tree, ignored = self._state.snapshot.tree, list(self._state.ignored.plain)
            self._input_filters[key] = input_filter(check, self._plan, tree, ignored)
        return self._input_filters[key]

    @functools.cached_property
    def _programs(self) -> str:
        return digest(environment.programs_on_path(os.environ.get("PATH", "")))


@functools.cache
def code_version(package: str) -> str:
    """Return a digest that changes whenever `package` is upgraded or edited."""
    return digest(environment.package_state(package))


def package_of(plugin_object: object) -> str:
    return type(plugin_object).__module__.partition(".")[0]


def _touched(settings: RunSettings, is_input: PathTest | None) -> object:
    """A copy of the base lacks the added files, though one of them can widen the run there too."""
    if settings.changed is None:
        return None
    statuses = {file.path: file.status for file in settings.change.files}
    return [
        sorted(filter(is_input, settings.changed)),
        [(path, statuses[path]) for path in sorted(filter(is_input, statuses))],
    ]


def _runner_key(runner: Runner, job: Job) -> str:
    check = job.check
    if check.check_class == "audit":
        raise CacheMiss("an audit is never cached")
    if check.surface_check and check.check_class != "tests":
        raise CacheMiss("a surface check is never cached")
    try:
        key = runner.cache_key(job)
    except PLUGIN_FAULTS as error:
        # Safe: with no key the check runs.
        reason = f"the runner `{runner.name}` failed to give a key: {describe_fault(error)}"
        raise CacheMiss(reason) from None
    if key is None:
        raise CacheMiss(f"the runner `{runner.name}` gives it no key")
    return key


def _settings_for_runners(config: Config) -> object:
    """Return the config without the settings that only the host reads, or that become checks."""
    defaults = Config()
    return to_data(replace(config, **{name: getattr(defaults, name) for name in _HOST_SETTINGS}))


def _definition(check: Check) -> object:
    return to_data(replace(check, reason="", declared_at=None, origin=None, gates=()))
