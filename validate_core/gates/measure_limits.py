"""What a clause's number means for one measure, and how topics see that number."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from validate_core.gates.limits import ZERO, Clause, Limit
from validate_core.gates.quantities import GRADE, Quantity, dimension
from validate_core.gates.vocabulary import Words
from validate_core.host.measures import Measure, Wording
from validate_core.records.measures import COVERAGE_PERCENTAGES


def limits_for(measure: Measure, clause: Clause) -> tuple[Limit, ...]:
    """Return the clause's limits, with what it leaves unsaid taken from `measure`."""
    if clause.bare and measure.kind == "each":
        return (Limit("<=" if measure.direction == "lower" else ">=", clause.bare),)
    if measure.kind == "score" and clause.bare:
        clause = clause._replace(limits=(Limit(">=", clause.bare),))
    if measure.kind == "score" and clause.limits:
        return tuple(map(_out_of_100, clause.limits))
    if clause.bare and measure.name in ("tests_passed", "tests_total"):
        return (Limit(">=", clause.bare),)
    if measure.kind == "count" and any(each.quantity.unit[:1] == "/" for each in clause.limits):
        # "52/52" counts to 52.
        scaled = [each for each in clause.limits if each.quantity.unit[1:].isdecimal()]
        return tuple(Limit(o, Quantity(q.number)) for o, q, _ in scaled) or clause.limits
    if measure.grades and clause.limits and clause.limits[0].quantity.unit == GRADE:
        edge = measure.grades[int(clause.limits[0].quantity.number) - 1]
        return (Limit("<=" if measure.direction == "lower" else ">", Quantity(Fraction(edge))),)
    if measure.name in COVERAGE_PERCENTAGES and len(clause.limits) == 2:
        # "80-90%" is not missed by more.
        return clause.limits[:1]
    if clause.assumes_floor and measure.direction == "lower" and measure.unit == "%":
        return tuple(Limit("<=", limit.quantity) for limit in clause.limits)
    if clause.states_number or measure.kind == "status":
        return clause.limits
    if measure.default_floor is None:
        return (ZERO,)
    return (Limit(">=", Quantity(Fraction(measure.default_floor))),)


def is_all(clause: Clause) -> bool:
    return [str(limit) for limit in clause.limits] in (["≥ 100%"], ["= 100%"])


def _out_of_100(limit: Limit) -> Limit:
    """Tools also write a score of 90 as 0.9. A limit of 1 stays ambiguous."""
    number, unit = limit.quantity
    is_fraction = 0 < number < 1 and not (unit or limit.from_base)
    return limit._replace(quantity=Quantity(number * 100, "")) if is_fraction else limit


def is_zero(limits: Sequence[Limit]) -> bool:
    return any(
        limit.operator in ("<=", "==") and not (limit.quantity.number or limit.from_base)
        for limit in limits
    )


def wordings(clause: Clause, words: Words) -> list[Wording]:
    """Return the clause as topics see it. "Does not grow" could be said of any dimension."""
    if not clause.states_number:
        return [Wording(words, "none")]
    kind = dimension(clause.limits[0].quantity.unit if clause.limits else "")
    if clause.limits and kind == f"/{clause.limits[0].quantity.number}" != "/10":
        kind = ""
    if clause.is_relative and kind in ("", "percent"):
        return [Wording(words, "number", each) for each in ("", "time", "size", "percent")]
    return [Wording(words, "zero" if is_zero(clause.limits) else "number", kind)]
