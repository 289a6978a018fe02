"""Tests that ran on an old build are no evidence. They run again, on a new one in a copy."""

from __future__ import annotations

import math
import re
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from validate_core.change.diff import Change
from validate_core.change.tree import is_within
from validate_core.execute import builds
from validate_core.execute.context import RunContext
from validate_core.execute.rebuild import stale_fault
from validate_core.execute.scratch import ScratchRunner
from validate_core.execute.used_builds import used_builds
from validate_core.plan.suite_runs import suite_runs
from validate_core.records.build import BuildOutput
from validate_core.records.check import Check
from validate_core.records.finding import Finding, fingerprint
from validate_core.records.result import Result

#: Seconds, for the time between the last check's end and this step.
_SLACK = 1


def with_fresh_builds(
    context: RunContext, scratch: ScratchRunner, results: Sequence[Result]
) -> tuple[Result, ...]:
    """Return `results`, where each that used an old build is replaced by a run on a new one.

    Asked after the run, so that a build by the tests' own command counts.
    """
    checks = {check.check_id: check for check in context.plan.checks}
    began = time.time() - _SLACK - max(map(_end, results), default=0)
    fresh_results = []
    for result in results:
        check = checks[result.check_id]
        was_rebuilt_meanwhile = any(_built_meanwhile(other, result) for other in results)
        stale = _stale(context, check, result, began if was_rebuilt_meanwhile else math.inf)
        fresh_results.append(_rebuilt(check, result, stale, scratch) if stale else result)
    return tuple(fresh_results)


def make_acceptable(findings: Iterable[Finding], change: Change) -> Iterator[Finding]:
    """Yield `findings`, with those on stale builds open to a person's acceptance.

    Only a person can tell that a file is no source of the build after all.
    """
    for finding in findings:
        if finding.kind == builds.STALE_BUILD:
            content = [(path, change.tree.entries.get(path)) for path in sorted(change.paths)]
            identity = fingerprint(finding.fingerprint, content)
            yield replace(finding, fingerprint=identity, acceptable=True)
        else:
            yield finding


def _stale(context: RunContext, check: Check, result: Result, deadline: float) -> list[BuildOutput]:
    if result.blocked_by or (result.status == "error" and result.cause != "code"):
        return []
    settings = context.settings
    job = context.job(check, settings, context.new_folder().with_suffix(".log"))
    stale = []
    runners = context.session.host.runners
    outputs = builds.outputs_for(job, runners, settings.change.paths)
    if suite_runs(check, settings.tree, runners):
        # What a runner knows of, it may be able to build again.
        known = [path for output in outputs for path in output.paths]
        for used in used_builds(check, settings, context.files_read(check)):
            if not any(is_within(used.paths[0], path) for path in known):
                outputs.append(used)
    for output in outputs:
        if builds.is_missing(output, settings.root):
            # Tests that did without it don't load it.
            is_needed = output.required or (bool(output.command) and builds.lacks_files(result))
        elif any(settings.tree.under(path) for path in output.paths) and result.status != "pass":
            # It is committed, so the failure is what every user of this change gets.
            is_needed = False
        else:
            limit = deadline if output.command else math.inf
            is_needed = builds.is_stale(output, settings.root, unless_before=limit)
            is_needed = is_needed or builds.holds_old_code(output, settings.root, settings.change)
        if is_needed:
            stale.append(output)
    return stale


def _rebuilt(
    check: Check, result: Result, stale: Sequence[BuildOutput], scratch: ScratchRunner
) -> Result:
    if unbuildable := [output for output in stale if output.required and not output.command]:
        return _as_stale_error(result, unbuildable[0])
    fresh = scratch.run(check, at="head", coverage=True)
    if fresh.status == "pass" and not _passed(result).isdisjoint(_skipped(fresh)):
        return _as_stale_error(result, stale[0])
    building = "".join(
        dict.fromkeys(_as_prefix(output.by_hand) for output in stale if output.by_hand)
    )
    tests = fresh.tests and tuple(
        replace(test, reproduce=test.reproduce and building + test.reproduce)
        for test in fresh.tests
    )
    is_unbuilt = any(fault.kind == builds.STALE_BUILD for fault in fresh.errors)
    return replace(
        fresh,
        tests=tests,
        summary=fresh.summary + ("" if is_unbuilt else ", in a copy without the old build"),
        measures={**_duration(result), **fresh.measures},
        reproduce=fresh.reproduce if is_unbuilt else building + (result.reproduce or "true"),
        started_s=result.started_s,
        duration_s=result.duration_s,
    )


def _as_prefix(command: str) -> str:
    return f"({command}) && " if command.startswith("cd ") else f"{command} && "


def _as_stale_error(result: Result, output: BuildOutput) -> Result:
    fault = stale_fault(output)
    return replace(
        result,
        status="error",
        summary=fault.message.partition("\n")[0],
        measures=_duration(result),
        reproduce=output.by_hand or result.reproduce,
        cause="code",
        tests=None,
        coverage=None,
        errors=(fault,),
    )


def _built_meanwhile(other: Result, tests: Result) -> bool:
    """Return whether `other` may have rebuilt the output after the tests had loaded it."""
    is_build = other.check_class == "build" or re.search(r"\bbuild", other.command)
    has_run = other is not tests and not other.cached
    return bool(is_build) and has_run and (tests.cached or _end(other) > tests.started_s)


def _end(result: Result) -> float:
    return result.started_s + result.duration_s


def _duration(result: Result) -> dict[str, int | float | str]:
    return {name: value for name, value in result.measures.items() if name == "duration_s"}


def _passed(result: Result) -> set[str]:
    return {test.id for test in result.tests or () if test.outcome == "passed"}


def _skipped(result: Result) -> set[str]:
    return {test.id for test in result.tests or () if test.outcome == "skipped"}
