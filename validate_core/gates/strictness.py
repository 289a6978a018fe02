"""Whether an edit to a bar asks for less."""

from __future__ import annotations

import re

from validate_core.gates.evidence_refs import is_manual, refs_in
from validate_core.gates.quantities import converted
from validate_core.gates.requirements import (
    Requirement,
    card_requirements,
    registered_name,
    requirements_of,
)
from validate_core.gates.targets import Limit, words_of
from validate_core.gates.vocabulary import FILLER, KNOWN, canonical, singular
from validate_core.records.bar import Bar

_EXCEPTION = re.compile(
    r"\b(except|excluding|excludes?|unless|ignoring|optional|if possible|where possible)\b", re.I
)
_MEANINGFUL = ("all", "any", "every", "each", "no", "not", "never", "always", "or")


def loosened(before: Bar, after: Bar | None) -> str | None:
    """Why `after` asks less than `before`; None if it is the same, reformatted or tighter."""
    if after is None:
        return "the bar was removed"
    if len(_EXCEPTION.findall(after.text)) > len(_EXCEPTION.findall(before.text)):
        return f'it gained an exception: "{after.text}"'
    if reason := _card_loosened(before, after) or _rebound(before, after):
        return reason
    for read in (requirements_of, card_requirements):
        now = read(after)
        for requirement in read(before):
            if reason := _requirement_loosened(requirement, now):
                same_text = before.text == after.text and before.baseline != after.baseline
                return f"the new baseline turns it round: {reason}" if same_text else reason
    return None


def _card_loosened(before: Bar, after: Bar) -> str | None:
    old, new = before.card, after.card
    if new and new.owner == "human":
        return None if old and old.owner == "human" else "a machine no longer checks it"
    if old and old.owner == "human":
        return None
    for field in ("command", "measure"):
        was, now = (" ".join((getattr(card, field, None) or "").split()) for card in (old, new))
        if was and not now:
            return f"its card no longer has the {field} `{was}`"
        if was != now and (was or (not (old and old.command) and _is_bound(before))):
            return f"it is now answered by the {field} `{now}`"
    return None


def _has_exact_requirement(bar: Bar) -> bool:
    return any(requirement.exact for requirement in requirements_of(bar))


def _is_bound(bar: Bar) -> bool:
    return bool(refs_in(bar.how)) or is_manual(bar.how) or _has_exact_requirement(bar)


def _evidence(bar: Bar) -> set[tuple[str, bool]]:
    refs = refs_in(bar.how)
    return {(" ".join(ref.text.split()), ref.kind == "command") for ref in refs}


def _rebound(before: Bar, after: Bar) -> str | None:
    was, now = _evidence(before), _evidence(after)
    if (
        is_manual(after.how)
        and not is_manual(before.how)
        and not (now or _has_exact_requirement(after))
    ):
        return "it went from a machine's check to a manual one"
    if lost := sorted(was - now):
        return f"it is no longer checked by `{lost[0][0]}`"
    named_only = not any(ref.kind != "name" for ref in refs_in(before.how))
    # A bare name may bind nothing, so beside one a new command can take the row over.
    gained = sorted(now - was if not was else {p for p in now - was if p[1] and named_only})
    if gained and _is_bound(before):
        for name, is_command in gained:
            if is_command or _may_take_over(name, before):
                return f"it is now answered by `{name}`"
    return None


def _may_take_over(name: str, bar: Bar) -> bool:
    """Naming the tool or the measure that already gives a bar's number changes nothing."""
    requirements = requirements_of(bar)
    if built_in := registered_name(name):
        return any(requirement.measure != built_in for requirement in requirements)
    needs_number = all(d.exact and d.limits and not d.is_zero for d in requirements)
    return not (needs_number and canonical(words_of(name)) <= KNOWN)


def _subject(requirement: Requirement) -> object:
    if requirement.exact:
        return requirement.measure
    words = [word for word in requirement.clause.words if word not in FILLER or word in _MEANINGFUL]
    return tuple(map(singular, words))


def _requirement_loosened(old: Requirement, now: tuple[Requirement, ...]) -> str | None:
    same = [new for new in now if _covers(new, old)]
    if not same:
        if old.exact and any(new.measure == f"new_{old.measure}" for new in now):
            return f"{old.measure} now counts only new findings"
        return f'it no longer asks for "{old.clause.text}"'
    if old.clause.problem and not any(
        new.limits or new.clause.text == old.clause.text for new in same
    ):
        return f'it no longer asks for "{old.clause.text}"'
    limits = [limit for new in same for limit in new.limits]
    for limit in old.limits:
        if not any(_implies(new, limit) for new in limits):
            if not limits:
                return f"the threshold {limit} was dropped"
            return f"the threshold went from {limit} to {' and '.join(map(str, limits))}"
    return None


def _covers(new: Requirement, old: Requirement) -> bool:
    if not old.exact:
        return _subject(new) == _subject(old)
    wider = [old.measure, (old.measure or "").removeprefix("new_")]
    if old.measure in ("lint_errors", "lint_warnings"):
        wider.append("lint_findings")
    return new.exact and new.measure in wider and new.severe_only <= old.severe_only


def _implies(new: Limit, old: Limit) -> bool:
    """Whether all that meets `new` meets `old`."""
    bound, unit = old.quantity
    # Values with no unit are read in the target's, so losing or gaining one changes the bar.
    if bool(unit) != bool(new.quantity.unit) and bound and "%" not in (unit, new.quantity.unit):
        return False
    number = converted(new.quantity, unit or new.quantity.unit)
    if number is None:
        return False
    if new.operator == "==":
        return old.allows(number)
    if old.operator == "==":
        return new.operator == "<=" and number == bound == 0
    if new.operator[0] != old.operator[0]:
        return False
    return old.allows(number) or (number == bound and new.operator == old.operator)
