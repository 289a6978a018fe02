"""Turns a limit that is relative to the base into a plain one."""

from __future__ import annotations

from fractions import Fraction

from validate_core.gates.limits import Limit, Operator
from validate_core.gates.measurements import Measurement
from validate_core.gates.quantities import Quantity, converted, dimension
from validate_core.records.measures import COMMAND_TIME, PEAK_MEMORY

#: Two runs of the same code differ by this much, in the measure's own unit.
_NOISE = {COMMAND_TIME: Fraction(1, 50), "duration_s": Fraction(1), PEAK_MEMORY: Fraction(10**6)}


def absolute_limit(limit: Limit, before: Measurement) -> Limit | str:
    """Return the limit, given the base's value; or else why there is none."""
    if not (amount := before.amount):
        return f'at the base it is "{before.value}", which is not a number'
    number, unit = amount[0].number, before.unit
    # A percentage of a percentage is in points.
    if limit.quantity.unit == "%" != unit:
        margin: Fraction | None = abs(number) * limit.quantity.number / 100
    else:
        margin = converted(limit.quantity, unit)
    if margin is None:
        return f"the unit of {limit.quantity} doesn't agree with its own"
    operator: Operator = limit.operator
    if limit.from_base == "worse":
        direction = _direction(before)
        if direction is None:
            return 'it is ambiguous which way is worse; write "≤ base" or "≥ base"'
        if direction == "higher":
            operator, margin = ">=", -margin
    if operator[0] == "<":
        margin = max(margin, _NOISE.get(before.measure, margin))
    return Limit(operator, Quantity(number + margin, unit))


def _direction(measurement: Measurement) -> str | None:
    kind = dimension(measurement.unit)
    if measurement.kind == "findings" or kind in ("time", "size"):
        return "lower"
    if measurement.definition:
        return measurement.definition.direction
    return "higher" if kind.endswith("/time") else None
