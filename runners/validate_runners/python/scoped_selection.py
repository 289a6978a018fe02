"""For `regression: scoped`: selects the tests that an edit can reach."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass

from validate_core.api import COVERAGE_MEASURES, Job
from validate_runners.python import function_map, module_diff, suites
from validate_runners.python.function_map import PROCESS, READ, SHARED, FunctionMap
from validate_runners.python.tool_settings import has_coverage_floor

_NEED_ALL = (*COVERAGE_MEASURES, "tests_total", "tests_passed", "tests_skipped", "duration_s")


class CannotSelect(Exception):
    """The whole suite must run. The message says why."""


@dataclass(frozen=True)
class ScopedSelection:
    #: Test functions and whole files.
    keys: list[str]
    left_out: int


def select(job: Job) -> ScopedSelection:
    """Return the tests that reach what changed since the last whole run, or failed in it."""
    known = _usable_map(job)
    files = set(suites.test_sources(job.settings.tree, job.check.cwd))
    changed = known.changed_files(job)
    functions = [name for path in changed for name in _edited(job, known, path, path in files)]
    keys = known.reaching(functions)
    _refuse_if_cached(job, known.reached_by(keys))
    if SHARED in known.reaching([PROCESS]):
        raise CannotSelect(
            "an import or a shared fixture starts a process, which the map can't see into"
        )
    keys |= known.reaching([PROCESS, *(f"{path}::{READ}" for path in changed)]) - {SHARED}
    keys |= {key for key, (_, _, failed) in known.tests.items() if failed}
    whole_files = files.intersection([*changed, *job.settings.change.paths])
    whole_files |= {key for key in keys if "::" not in key}
    if not (functions or whole_files):
        raise CannotSelect("no function has changed since the last whole run")
    left_out = sum(
        count
        for key, (count, _, _) in known.tests.items()
        if key not in keys and key.partition("::")[0] not in whole_files
    )
    return ScopedSelection(sorted(keys | whole_files), left_out)


def _usable_map(job: Job) -> FunctionMap:
    """Return the last whole run's map, or raise CannotSelect if it doesn't apply."""
    if asked := sorted(job.settings.wanted.intersection(_NEED_ALL)):
        raise CannotSelect(f"a bar asks for {asked[0]}")
    if job.settings.other_shards or job.check.check_class == "coverage":
        raise CannotSelect("it is split into shards, or measures coverage")
    if has_coverage_floor(job.settings.tree, job.check.cwd):
        raise CannotSelect("the project sets a floor for its coverage")
    known = function_map.load(job)
    if known is None:
        raise CannotSelect(
            "no whole run on Python 3.12 or later has recorded what each test reaches"
        )
    if known.surroundings != function_map.environment_digest(job):
        raise CannotSelect("the interpreter, its packages or the environment variables changed")
    for path, signature in known.ignored.items():
        if function_map.file_signature(job, path) != signature:
            raise CannotSelect(f"{path}, which the tests read, changed")
    return known


def _edited(job: Job, known: FunctionMap, path: str, is_test: bool) -> list[str]:
    """Return the map's functions that changed in `path`. Raise CannotSelect if more did."""
    tree = job.settings.tree
    if not path.endswith(".py") or path.rpartition("/")[2] == "conftest.py":
        raise CannotSelect(f"{path} changed, and any test may depend on it")
    old = known.text(job, path)
    edit = (
        module_diff.compare(old, tree.read_source(path))
        if old is not None
        else module_diff.ModuleDiff()
    )
    if (edit.outside or path not in tree) and not (is_test and _stands_alone(job, path)):
        how = "is new" if old is None else "changed outside its functions' bodies"
        raise CannotSelect(f"{path} {how if path in tree else 'was deleted'}")
    names = [f"{path}::{function}" for function in sorted(edit.functions)]
    for name in names:
        if SHARED in known.reaching([name]):
            raise CannotSelect(f"{name} runs on import, or in a fixture that tests share")
        if name not in known.entered and not is_test:
            raise CannotSelect(f"no test is known to reach {name}")
    return [name for name in names if name in known.entered]


def _stands_alone(job: Job, path: str) -> bool:
    """Return whether no other module names this one."""
    tree = job.settings.tree
    mentions = re.compile(rf"\b{re.escape(path.rpartition('/')[2].removesuffix('.py'))}\b").search
    others = (other for other in tree.under(job.check.cwd, ".py") if other != path)
    return not any(mentions(tree.read_source(other)) for other in others)


def _refuse_if_cached(job: Job, functions: Iterable[str]) -> None:
    """Raise CannotSelect if a test could get a cached result of changed code without calling it."""
    by_file: dict[str, set[str] | None] = {}
    for path, _, function in (name.partition("::") for name in functions if name != PROCESS):
        if function == "<module>":
            raise CannotSelect(f"a test that reaches the change is the first to import {path}")
        if function != READ:
            if path not in by_file:
                by_file[path] = module_diff.caching_functions(job.settings.tree.read_source(path))
            caching_functions = by_file[path]
            if caching_functions is None or function in caching_functions:
                raise CannotSelect(f"{path}::{function} may remember a result of the changed code")
