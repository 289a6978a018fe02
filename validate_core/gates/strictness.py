"""Whether an edit to a bar asks for less."""

from __future__ import annotations

import re

from validate_core.gates import names
from validate_core.gates.evidence_refs import is_manual, refs_in
from validate_core.gates.limits import Limit
from validate_core.gates.patterns import words_of
from validate_core.gates.quantities import converted
from validate_core.gates.requirements import Requirement, card_requirements, requirements_of
from validate_core.gates.vocabulary import FILLER, Vocabulary, singular
from validate_core.records.bar import Bar

_EXCEPTION = re.compile(
    r"\b(except|excluding|excludes?|unless|ignoring|optional|if possible|where possible)\b", re.I
)
_MEANINGFUL = ("all", "any", "every", "each", "no", "not", "never", "always", "or")


def loosened(before: Bar, after: Bar | None, vocabulary: Vocabulary) -> str | None:
    """Return why `after` asks for less than `before`, or None if it is the same or tighter."""
    if after is None:
        return None if before.advisory else "the bar was removed"
    if after.advisory and not before.advisory:
        return "it was made advisory"
    if before.advisory:
        return None
    if len(_EXCEPTION.findall(after.text)) > len(_EXCEPTION.findall(before.text)):
        return f'it gained an exception: "{after.text}"'
    if reason := _card_loosened(before, after, vocabulary) or _rebound(before, after, vocabulary):
        return reason
    for read in (requirements_of, card_requirements):
        now = read(after, vocabulary)
        for requirement in read(before, vocabulary):
            if reason := _requirement_loosened(requirement, now, vocabulary):
                same_text = before.text == after.text and before.baseline != after.baseline
                return f"the new baseline turns it round: {reason}" if same_text else reason
    return None


def _card_loosened(before: Bar, after: Bar, vocabulary: Vocabulary) -> str | None:
    old, new = before.card, after.card
    if new and new.owner == "human":
        return None if old and old.owner == "human" else "a machine no longer checks it"
    if old and old.owner == "human":
        return None
    for field in ("command", "measure"):
        was, now = (" ".join((getattr(card, field, None) or "").split()) for card in (old, new))
        if was and not now:
            return f"its card no longer has the {field} `{was}`"
        if was != now and (was or (not (old and old.command) and _is_bound(before, vocabulary))):
            return f"it is now answered by the {field} `{now}`"
    return None


def _has_exact_requirement(bar: Bar, vocabulary: Vocabulary) -> bool:
    return any(requirement.exact for requirement in requirements_of(bar, vocabulary))


def _is_bound(bar: Bar, vocabulary: Vocabulary) -> bool:
    if refs_in(bar.how, vocabulary) or is_manual(bar.how):
        return True
    return _has_exact_requirement(bar, vocabulary)


def _evidence(bar: Bar, vocabulary: Vocabulary) -> set[tuple[str, bool]]:
    refs = refs_in(bar.how, vocabulary)
    spans = {(" ".join(ref.text.split()), ref.kind == "command") for ref in refs}
    return spans | {(command, False) for command in names.unquoted_commands(bar.how, vocabulary)}


def _tools(bar: Bar, vocabulary: Vocabulary) -> set[str]:
    """Return the tools that the row names, and each of their options."""
    row = f"{bar.title}; {bar.text}; {bar.how}".replace("`", " ")
    tools = [
        each for each in names.tools_in(row, vocabulary) if not vocabulary.runs_tests(each.name)
    ]
    found = {f"{each.name} {o}".strip() for each in tools for o in ("", *each.options.split())}
    return found | ({"strict"} & set(words_of(row)))


def _rebound(before: Bar, after: Bar, vocabulary: Vocabulary) -> str | None:
    """Return how the edit gave the bar to other evidence, or None if it didn't."""
    was, now = _evidence(before, vocabulary), _evidence(after, vocabulary)
    became_manual = is_manual(after.how) and not is_manual(before.how)
    if became_manual and not (now or _has_exact_requirement(after, vocabulary)):
        return "it went from a machine's check to a manual one"
    if lost := sorted(was - now):
        return f"it is no longer checked by `{lost[0][0]}`"
    if lost_tools := sorted(_tools(before, vocabulary) - _tools(after, vocabulary)):
        return f"it no longer names {lost_tools[0]}"
    if not _is_bound(before, vocabulary):
        return None
    # A bare name may bind nothing, so beside one a new command can take the row over.
    had_only_names = all(ref.kind == "name" for ref in refs_in(before.how, vocabulary))
    for name, is_command in sorted(now - was):
        if is_command:
            takes_over = had_only_names
        else:
            takes_over = not was and _may_take_over(name, before, vocabulary)
        if takes_over:
            return f"it is now answered by `{name}`"
    return None


def _may_take_over(name: str, bar: Bar, vocabulary: Vocabulary) -> bool:
    """Return whether `name` may be other than the tool or measure that gives the bar's number."""
    requirements = requirements_of(bar, vocabulary)
    if measure := vocabulary.registered_name(name):
        return any(requirement.measure != measure for requirement in requirements)
    needs_number = all(each.exact and each.limits and not each.is_zero for each in requirements)
    return not (needs_number and vocabulary.canonical(words_of(name)) <= vocabulary.known_words)


def _subject(requirement: Requirement) -> object:
    if requirement.exact:
        return requirement.measure
    words = [word for word in requirement.clause.words if word not in FILLER or word in _MEANINGFUL]
    return tuple(map(singular, words))


def _requirement_loosened(
    old: Requirement, now: tuple[Requirement, ...], vocabulary: Vocabulary
) -> str | None:
    same = [new for new in now if _covers(new, old, vocabulary)]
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


def _covers(new: Requirement, old: Requirement, vocabulary: Vocabulary) -> bool:
    """Return whether `new` is about all that `old` is about."""
    if not (old.exact and old.measure):
        return _subject(new) == _subject(old)
    if not (new.exact and new.measure) or new.severe_only > old.severe_only:
        return False
    if not _has_scope_of(new, old):
        return False
    if new.measure == old.measure:
        return True
    if vocabulary.kind(new.measure) != "findings":
        return False
    if old.measure.startswith("new_"):
        return new.measure == old.measure.removeprefix("new_")
    return old.measure in vocabulary.parts(new.measure)


def _has_scope_of(new: Requirement, old: Requirement) -> bool:
    """A count of findings in all files covers that in some. A percentage doesn't."""
    is_same = new.paths == old.paths or (not new.paths and new.is_zero)
    # A floor for each file is one for all of them, and a ceiling for all is one for each.
    is_floor = all(limit.operator[0] == ">" for limit in new.limits)
    is_as_fine = new.each_file == old.each_file or new.is_zero or new.each_file == is_floor
    is_same = is_same and ("new" in new.meaning and new.each_file) <= ("new" in old.meaning)
    return is_same and is_as_fine and new.is_about_mean <= old.is_about_mean


def _implies(new: Limit, old: Limit) -> bool:
    """Return whether all that meets `new` meets `old`."""
    if new.from_base != old.from_base:
        return False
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
