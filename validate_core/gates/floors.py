"""The floors in a sentence that is not a lens row, such as a gate of a product's profile.

What is not taken for a floor here is only listed, so a floor amid other words must still be found.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from validate_core.gates.patterns import word_set
from validate_core.gates.requirements import Requirement, requirements_of
from validate_core.gates.targets import Limit, Operator, words_of
from validate_core.gates.vocabulary import KNOWN, canonical
from validate_core.records.bar import Bar

_STATES_NUMBER = re.compile(r"\d|\bzero\b|\bno\b", re.IGNORECASE)
_OPPOSITES: dict[Operator, Operator] = {"<": ">=", "<=": ">"}
_OCCASIONS = (
    r"(?:merges?|merging|releases?|commits?|push(?:es)?|pull requests?|merge requests?|prs?|mrs?"
    r"|deploys?|deployments?|launch|delivery|shipping|main|master|trunk|ci|pipeline)"
)
#: When a gate applies, which narrows nothing: "before any merge", "on every pull request".
_WHEN = re.compile(
    r" (?:before|prior to|in order to)(?: [a-z]+){1,8}$"
    rf"| (?:on|at|for|in|per|to) (?:(?:each|every|any|all|an?|the) )?{_OCCASIONS}$",
    re.IGNORECASE,
)
#: These lead up to a part of the product: "of the core logic".
_NARROWING = word_set("of for on in across within per each every")
#: These may stand before "coverage" where it is the tests' own, as "docstring" may not.
_LEADING = word_set(
    "test line branch unit integration overall new unless if when until while with without "
    "require need ensure hold has keep"
)


def split_floors(bar: Bar) -> tuple[Bar | None, tuple[str, ...]]:
    """`bar` cut down to its numbers for built-in measures, and its other clauses."""
    floors: dict[str, None] = {}
    rest: dict[str, None] = {}
    has_limit, is_whole = False, True
    for requirement in requirements_of(bar):
        if _is_ceiling(requirement) and _is_test_coverage(requirement):
            # "No merge with coverage below 80%" names what is forbidden.
            limits = [
                Limit(_OPPOSITES[each.operator], each.quantity) for each in requirement.limits
            ]
            floor = _exact_form(requirement, limits)
        elif requirement.exact:
            floor = requirement.clause.text
        elif requirement.limits and (
            _without_occasion(requirement, bar) or _is_test_coverage(requirement)
        ):
            floor = _without_occasion(requirement, bar) or _exact_form(
                requirement, requirement.limits
            )
        else:
            if requirement.limits or not canonical(requirement.clause.words) <= _LEADING:
                rest[requirement.clause.text] = None
            continue
        floors[floor] = None
        has_limit = has_limit or bool(requirement.limits)
        is_whole = is_whole and floor == requirement.clause.text
    if not (has_limit and _STATES_NUMBER.search(bar.text)):
        return None, (bar.text,)
    return (bar if is_whole and not rest else replace(bar, text="; ".join(floors))), tuple(rest)


def _exact_form(requirement: Requirement, limits: Sequence[Limit]) -> str:
    return f"{requirement.measure} {' and '.join(map(str, limits))}"


def _without_occasion(requirement: Requirement, bar: Bar) -> str | None:
    """Its clause without the words that say when it applies, if that is then plain."""
    text = _WHEN.sub("", requirement.clause.text)
    requirements = requirements_of(replace(bar, text=text))
    return text if requirements and all(each.exact for each in requirements) else None


def _is_ceiling(requirement: Requirement) -> bool:
    return bool(requirement.limits) and all(
        limit.operator in _OPPOSITES for limit in requirement.limits
    )


def _is_test_coverage(requirement: Requirement) -> bool:
    """ "Merges are blocked unless coverage is at least 80%", but not "80% of the core logic"."""
    words = words_of(_WHEN.sub("", requirement.clause.text))
    if "coverage" not in (requirement.measure or "") or "coverage" not in words:
        return False
    at = words.index("coverage")
    # "Every pull request keeps ..." opens with its subject, not with a part of the product.
    start = 1 if re.match(rf"(each|every) {_OCCASIONS}\b", " ".join(words)) else 0
    narrowed = next((n for n, w in enumerate(words[start:], start) if w in _NARROWING), len(words))
    part = canonical(word for word in words[narrowed:] if word in requirement.clause.words)
    before = [word for word in words[at - 1 : at] if not word.isdigit()] if at else ()
    return canonical(before) <= _LEADING and part <= KNOWN - {"singly"}
