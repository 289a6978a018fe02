"""The floors in a sentence that is not a lens row, such as a gate of a product's profile.

What is not taken for a floor here is only listed, so a floor amid other words must still be found.
"""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import replace

from validate_core.gates.demands import Demand, demands_of
from validate_core.gates.phrases import word_set
from validate_core.gates.targets import words_of
from validate_core.gates.vocabulary import KNOWN, canonical
from validate_core.records.bar import Bar

_STATES_NUMBER = re.compile(r"\d|\bzero\b|\bno\b", re.IGNORECASE)
#: These lead up to a part of the product: "of the core logic".
_NARROWING = word_set("of for on in across within per each every")
#: These may stand before "coverage" where it is the tests' own, as "docstring" may not.
_LEADING = word_set(
    "test line branch unit integration overall new unless if when until while with require "
    "needs need ensure hold has"
)


def split_floors(bar: Bar, unwanted: Collection[str] = ()) -> tuple[Bar | None, tuple[str, ...]]:
    """`bar` cut down to its numbers for built-in measures but `unwanted`, and its other clauses."""
    floors: dict[str, None] = {}
    rest: dict[str, None] = {}
    is_whole = True
    for demand in demands_of(bar):
        if demand.plain and demand.measure not in unwanted:
            floors[demand.clause.text] = None
        elif demand.limits and demand.measure not in unwanted and _is_test_coverage(demand):
            floors[f"{demand.measure} {' and '.join(map(str, demand.limits))}"] = None
            is_whole = False
        elif demand.limits or not canonical(demand.clause.words) <= _LEADING:
            rest[demand.clause.text] = None
    has_limit = any(d.limits for d in demands_of(bar) if d.clause.text not in rest)
    if not (floors and has_limit and _STATES_NUMBER.search(bar.text)):
        return None, (bar.text,)
    return (bar if is_whole and not rest else replace(bar, text="; ".join(floors))), tuple(rest)


def _is_test_coverage(demand: Demand) -> bool:
    """ "Merges are blocked unless coverage is at least 80%", but not "80% of the core logic"."""
    words = words_of(demand.clause.text)
    if "coverage" not in (demand.measure or "") or "coverage" not in words:
        return False
    at = words.index("coverage")
    narrowed = next((n for n, word in enumerate(words) if word in _NARROWING), len(words))
    part = canonical(word for word in words[narrowed:] if word in demand.clause.words)
    return canonical(words[at - 1 : at] if at else ()) <= _LEADING and part <= KNOWN - {"singly"}
