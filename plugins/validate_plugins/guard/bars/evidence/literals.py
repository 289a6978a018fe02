"""The places where a reported number stands as it is, with nothing that computes from it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

_NUMBER = re.compile(r"(?<![\w.$])(\d+(\.\d+)?|\.\d+)([eE]-\d+)?(?![\d.]*\d)")
#: An operand, a fallback or a bound is a part of a computation.
_COMPUTED_BEFORE = re.compile(r"([-+*/%<>?&]|[=!<>]=|\b(or|else))\s*$|\|\|[^;&|]*$|\b(max|get)\(")
_COMPUTED_AFTER = re.compile(r"\s*(\*|/(?!s\b|sec|min)|[-+]\s|if\b)|>")
_LABEL = re.compile(r"([A-Za-z_][\w-]*)[\"'\]]*\s*[=:]\s*[\"']?$|\b(return)\s+$")
_COMMENT = re.compile(r"\s*(#|//)")
_LONGEST_CONTEXT = 200


class Literal(NamedTuple):
    start: int
    end: int
    line: int
    #: The name that it is given to, if any.
    label: str


def number_in(value: object) -> Decimal | None:
    """Return the number of a reported value, without its sign or its unit."""
    found = _NUMBER.search(str(value))
    return Decimal(found[0]) if found else None


def marked(number: Decimal) -> Decimal:
    """Return a near number that is no whole one, so that no loop or count arrives at it."""
    places = -int(number.normalize().as_tuple().exponent)
    step = Decimal(1).scaleb(-max(places, 1))
    return number + step * (3 if (number + 3 * step) % 1 else 2)


def literals_of(number: Decimal, text: str) -> Iterator[Literal]:
    for found in _NUMBER.finditer(text):
        if Decimal(found[0]) != number:
            continue
        start, end = found.span()
        before = text[max(0, start - _LONGEST_CONTEXT) : start].rpartition("\n")[2]
        after = text[end : end + _LONGEST_CONTEXT].partition("\n")[0]
        if _COMMENT.match(before) or _COMPUTED_BEFORE.search(before):
            continue
        named = _LABEL.search(before)
        label = (named[1] or named[2]) if named else ""
        literal = Literal(start, end, text.count("\n", 0, start) + 1, label)
        if not (_COMPUTED_AFTER.match(after) or (label and _varies(literal, number, text))):
            yield literal


def _varies(literal: Literal, number: Decimal, text: str) -> bool:
    """Return whether its name can come to hold another value, as a counter's does."""
    name = rf"(?<![\w{{-]){re.escape(literal.label)}\b[\"'\]]*"
    later = text[literal.end :]
    if re.search(rf"{name}\s*(\+\+|--|[-+*/]=|[-+*/] )|(\+\+|--){name}", later):
        return True
    gives = r"\s+" if literal.label == "return" else r"\s*[=:](?!=)\s*"
    for given in re.finditer(rf"{name}{gives}[\"']?(.*)", text):
        value = _NUMBER.match(given[1])
        is_handed_on = re.match(rf"\W*({name}|%\w|\}})|[\"']", given[1])
        if value and Decimal(value[0]) != number:
            return True
        is_after = given.start() > literal.start or literal.label == "return"
        if not (value or is_handed_on) and is_after:
            return True
    return False
