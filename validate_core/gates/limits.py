"""A cell's clauses, and the limits that they state."""

from __future__ import annotations

import operator
from fractions import Fraction
from typing import Literal, NamedTuple

from validate_core.gates.quantities import Quantity

Operator = Literal["<", "<=", ">", ">=", "=="]
OPPOSITE: dict[Operator, Operator] = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "=="}
_COMPARE = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
}


class Limit(NamedTuple):
    """A comparison with a quantity, such as "≤ 200 ms"."""

    operator: Operator
    quantity: Quantity
    #: If set, the comparison is with the base's value, plus `quantity`. With "worse" it is written
    #: for a measure that is better when lower, and is turned round for the others.
    from_base: Literal["", "plus", "worse"] = ""

    def __str__(self) -> str:
        sign = {"<=": "≤", ">=": "≥", "==": "="}.get(self.operator, self.operator)
        if not self.from_base:
            return f"{sign} {self.quantity}"
        number = self.quantity.number
        amount = self.quantity._replace(number=abs(number))
        if self.from_base == "worse":
            return f"at most {amount} worse than the base" if number else "no worse than the base"
        return f"{sign} base {'-' if number < 0 else '+'} {amount}" if number else f"{sign} base"

    def allows(self, number: Fraction) -> bool:
        return bool(_COMPARE[self.operator](number, self.quantity.number))


ZERO = Limit("<=", Quantity(Fraction(0)))


class Clause(NamedTuple):
    """A part of a cell that has at most one threshold."""

    text: str
    #: In lower case, without the numbers and comparisons that became limits.
    words: tuple[str, ...]
    limits: tuple[Limit, ...] = ()
    #: Why the number that it states can't be compared.
    problem: str = ""
    #: It reads as a formula ("p95 < 200 ms"), not as a sentence that happens to hold a number.
    is_formula: bool = False
    #: Its limit is a bare percentage, which is taken for a floor unless its measure says otherwise.
    assumes_floor: bool = False
    #: A number with no direction, which is its `problem` unless its measure has only one.
    bare: Quantity | None = None

    @property
    def states_number(self) -> bool:
        return bool(self.limits or self.problem)

    @property
    def is_relative(self) -> bool:
        return any(limit.from_base for limit in self.limits)
