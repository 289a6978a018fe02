"""The run stage of one shard, and that of the merge, which runs nothing."""

from __future__ import annotations

import functools
import operator
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from validate_core.errors import InputError
from validate_core.execute.attempt import Attempt
from validate_core.execute.context import RunContext
from validate_core.execute.executor import Executor
from validate_core.execute.scratch import ScratchRunner
from validate_core.execute.status import to_result
from validate_core.jobs.settings import RunSettings
from validate_core.listener import Listener
from validate_core.plan.needs import with_needs
from validate_core.records.check import Check
from validate_core.records.evidence import Evidence, Fault, TestCase
from validate_core.shards.record import Shard
from validate_core.shards.split import Share


class ShardExecutor(Executor):
    def __init__(
        self,
        context: RunContext,
        scratch: ScratchRunner,
        listener: Listener,
        shares: Sequence[Share],
        index: int,
    ) -> None:
        super().__init__(context, scratch, listener)
        self._own = shares[index - 1]
        self._others = [share for share in shares if share is not self._own]

    def _choose(self, planned: Sequence[Check]) -> Sequence[Check]:
        return super()._choose(with_needs(self._own, planned))

    def _settings(self, check: Check) -> RunSettings:
        elsewhere = (path for share in self._others for path in share.get(check.check_id, ()))
        return replace(self._context.settings, other_shards=frozenset(elsewhere))


class MergeExecutor(Executor):
    def __init__(
        self,
        context: RunContext,
        scratch: ScratchRunner,
        listener: Listener,
        shards: Mapping[Path, Shard],
    ) -> None:
        super().__init__(context, scratch, listener)
        self._shards = shards
        self.findings = [finding for shard in shards.values() for finding in shard.findings]

    def _choose(self, planned: Sequence[Check]) -> Sequence[Check]:
        return planned

    def _attempt(self, check: Check) -> Attempt:
        name, parts, is_split = check.check_id, [], False
        for folder, shard in self._shards.items():
            share = shard.shares[shard.index - 1]
            is_split = is_split or bool(share.get(name))
            if name in shard.attempts:
                parts.append(shard.attempts[name])
            elif name in share:
                raise InputError(f"has no result for its check `{name}`", str(folder))
        if not parts:
            raise InputError(f"no shard has a result for the check `{name}`")
        if is_split:
            return _join_attempts(parts)
        # What several shards needed ran in each, and must have passed in each.
        return next((part for part in parts if to_result(check, part).status != "pass"), parts[0])


def _join_attempts(parts: Sequence[Attempt]) -> Attempt:
    evidence: Evidence = functools.reduce(operator.add, (part.evidence for part in parts))
    errors = [
        Fault(f"the shards give different values for `{name}`")
        for name, value in evidence.measures.items()
        if any(part.evidence.measures.get(name, value) != value for part in parts)
    ]
    if any(test.failed for test in evidence.tests or ()):
        # Another shard's failure, which a person may accept, must not explain this one's exit.
        for part in parts:
            if part.evidence.exit and not _reports_a_failure(part.evidence):
                message = f"a shard ended with exit {part.evidence.exit}, and reported no failure"
                errors.append(Fault(message))
    evidence = replace(
        evidence,
        tests=evidence.tests and _each_test_once(parts),
        faults=tuple(dict.fromkeys(evidence.faults)),
        errors=tuple(dict.fromkeys([*evidence.errors, *errors])),
        notes=tuple(dict.fromkeys(evidence.notes)),
        examined="",
    )
    worst = next((part for part in parts if part.evidence.exit), parts[0])
    seconds = round(sum(part.duration_s for part in parts), 3)
    return replace(worst, evidence=evidence, duration_s=seconds)


def _reports_a_failure(evidence: Evidence) -> bool:
    has_failed_test = any(test.failed for test in evidence.tests or ())
    return bool(has_failed_test or evidence.faults or evidence.errors or evidence.diagnostics)


def _each_test_once(parts: Sequence[Attempt]) -> tuple[TestCase, ...]:
    """Return each test with its worst outcome. One in no listed file runs in every shard."""
    kept: dict[str, list[TestCase]] = {}
    for part in parts:
        own: dict[str, list[TestCase]] = {}
        for test in part.evidence.tests or ():
            own.setdefault(test.id, []).append(test)
        for name, same in own.items():
            if name not in kept or any(test.failed for test in same):
                kept[name] = same
    tests = (test for same in kept.values() for test in same)
    return tuple(sorted(tests, key=lambda test: test.place.path if test.place else ""))
