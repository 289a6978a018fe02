"""From a finished run to each criterion's status and the score. Pure."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal

from validate_core.api import Binding, BindingRule, Finding, Gate, Run, gates_for
from validate_plugins.claims.contracts import failures
from validate_plugins.claims.contracts.parser import Contract, Criterion
from validate_plugins.claims.contracts.terms import MISSING_SPEC
from validate_plugins.claims.workspace import overruling_findings

Rating = Literal["PASS", "PARTIAL", "FAIL"]
_POINTS = {"PASS": Fraction(1), "PARTIAL": Fraction(1, 2), "FAIL": Fraction(0)}


@dataclass(frozen=True)
class CriterionResult:
    """One criterion against its evidence."""

    id: str
    status: Rating
    expected: str
    actual: str
    #: What its Status cell says.
    claimed: str
    #: Its row.
    location: str
    #: All that it lacks is a person's answer, or a service that is down.
    waiting: bool = False
    reproduce: str | None = None
    #: The lines, logs and screenshots to look at.
    where: tuple[str, ...] = ()
    advice: str | None = None
    #: For `validate accept`, where it waits for a sign-off.
    fingerprint: str | None = None


@dataclass(frozen=True)
class Grade:
    contract: Contract
    iteration: int
    results: tuple[CriterionResult, ...]
    run: Run

    @property
    def score(self) -> Fraction:
        return 100 * sum((_POINTS[m.status] for m in self.results), Fraction()) / len(self.results)

    @property
    def blocking_findings(self) -> list[Finding]:
        no_spec = [found for found in self.run.verdict.findings if found.kind == MISSING_SPEC]
        return [*no_spec, *overruling_findings(self.run)]

    @property
    def passed(self) -> bool:
        return self.score >= self.contract.threshold and not self.blocking_findings

    @property
    def is_waiting(self) -> bool:
        """All that it lacks is the answer of people and services."""
        unmet = [result for result in self.results if result.status != "PASS"]
        return not (self.passed or self.blocking_findings) and all(
            result.waiting for result in unmet
        )

    @property
    def is_exhausted(self) -> bool:
        return (
            not (self.passed or self.is_waiting) and self.iteration >= self.contract.max_iterations
        )

    @property
    def exit_code(self) -> int:
        return 0 if self.passed else 3 if self.is_waiting or self.is_exhausted else 1


def display_score(score: Fraction) -> float:
    """Cut to two places, as rounding up could show a failing score at the threshold."""
    return int(score) if score.denominator == 1 else int(score * 100) / 100


def grade(contract: Contract, iteration: int, run: Run, out: str) -> Grade:
    results = (_criterion_result(contract, criterion, run, out) for criterion in contract.criteria)
    return Grade(contract, iteration, tuple(results), run)


def _criterion_result(
    contract: Contract, criterion: Criterion, run: Run, out: str
) -> CriterionResult:
    location = f"{contract.path}:{criterion.line}"
    pairs = zip(run.plan.bars, run.gates, strict=True)
    own = [(binding, gate) for binding, gate in pairs if gate.bar.location == location]
    gates = [gate for _, gate in own]
    result = CriterionResult(criterion.id, "PASS", criterion.text, "", criterion.claim, location)
    if all(gate.status == "met" for gate in gates):
        return replace(result, actual=failures.evidence_of(gates, run))
    failure = failures.failure_of(criterion, own, run, out)
    is_partial = any(_partly_met(binding, gate, run) for binding, gate in own)
    return replace(result, status="PARTIAL" if is_partial else "FAIL", **failure._asdict())


def _partly_met(binding: Binding, gate: Gate, run: Run) -> bool:
    """Each check, test and number that it names is one piece of evidence."""
    if gate.readings:
        # The check that measured a number which falls short is no evidence in its favour.
        counted = [
            r for r in gate.readings if r.measure != "tests_failed" or gate.status != "unmeasured"
        ]
        return any(reading.met for reading in counted)
    if binding.rule == BindingRule.MANUAL:
        return False
    # A screenshot shows nothing until a person has looked at it.
    shots = {c.check_id for c in run.plan.checks if c.options.get("mode") == "screenshot"}
    bare = Binding(replace(binding.bar, title="", text="", how=""), BindingRule.REFERENCE, "")
    pieces = [replace(bare, answering=(name,)) for name in binding.answering if name not in shots]
    if binding.rule != BindingRule.CHECK:
        pieces += [replace(bare, tests=(span,)) for span in binding.tests]
        pieces += [replace(bare, names=(name,)) for name in binding.names]
    met = [piece.status == "met" for piece in gates_for(pieces, run.results)]
    return any(met) and (gate.status == "met" or not all(met))
