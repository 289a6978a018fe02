"""The guard's part in a run. It needn't read a change again that it found nothing wrong with."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from validate_core.execute.bench import Bench
from validate_core.execute.cache_keys import code_version
from validate_core.execute.lab import Lab
from validate_core.judge.review import Review, apply_rules
from validate_core.records.finding import Finding
from validate_core.records.result import Result


@dataclass(frozen=True)
class _Cleared:
    notes: tuple[Finding, ...]


def guard(
    bench: Bench, results: Sequence[Result], lab: Lab, previous: Sequence[Finding]
) -> Sequence[Finding]:
    session, rules = bench.session, bench.session.host.guard_rules
    if not session.change.files:
        return ()
    question = repr(
        (
            [(rule.name, code_version(type(rule).__module__.partition(".")[0])) for rule in rules],
            (session.change.base, session.config, bench.plan.bars, session.request.manifest),
            [result.check_id for result in results],
            [finding.fingerprint for finding in previous],
        )
    )
    if all(result.cached for result in results) and (
        cleared := bench.recall_conclusion(question, _Cleared)
    ):
        return cleared.notes
    found = apply_rules(rules, Review(session, bench.plan, results, lab, previous))
    is_clear = all(r.status == "pass" for r in results) and not any(f.blocks for f in found)
    if is_clear and lab.is_repeatable:
        bench.conclude(question, _Cleared(tuple(found)))
    return found
