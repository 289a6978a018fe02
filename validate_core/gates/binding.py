"""Binds each bar to the evidence that will answer for it, before anything has run."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from validate_core.gates.evidence_refs import refs_in
from validate_core.gates.names import tools_in
from validate_core.gates.providers import (
    checks_to_succeed,
    is_for_a_person,
    is_human_card,
    registered_measures,
    with_providers,
)
from validate_core.gates.requirements import (
    requirements_of,
)
from validate_core.gates.rows.lookup import Interpretation
from validate_core.gates.vocabulary import Vocabulary
from validate_core.records.bar import Bar, Binding, BindingRule
from validate_core.records.check import Check, slug
from validate_core.records.measures import BUILD_FAILURES, COVERAGE_PERCENTAGES


def wanted_measures(bars: Sequence[Bar], vocabulary: Vocabulary) -> frozenset[str]:
    """Return the registered measures that checks must report for the bars."""
    wanted: set[str] = set()
    for bar in bars:
        if not is_human_card(bar):
            for name in registered_measures(bar, vocabulary):
                wanted.update(vocabulary.parts(name))
            wanted.update(_implied_measures(bar, vocabulary))
    return frozenset(wanted)


def _implied_measures(bar: Bar, vocabulary: Vocabulary) -> Iterator[str]:
    """Yield the measures of the checks that the row needs, although it asks for another number."""
    for each in requirements_of(bar, vocabulary):
        if each.exact and each.measure == "duration_s" and "build" in each.meaning:
            yield BUILD_FAILURES
    if any(vocabulary.audits(tool.name) for tool in tools_in(bar.how, vocabulary)):
        yield "vulnerabilities"


def measures_in_force(bindings: Sequence[Binding], vocabulary: Vocabulary) -> frozenset[str]:
    """Return the registered measures that checks must report, now that the bars are bound."""
    names = [name for binding in bindings for name in binding.measures]
    # A row's own check answers for coverage under any title, if it is asked to measure it.
    own = (b for b in bindings if b.answering and not b.resolved and b.rule != BindingRule.CARD)
    asked = (r.measure for b in own for r in requirements_of(b.plain or b.bar, vocabulary))
    names += (name for name in asked if name in COVERAGE_PERCENTAGES)
    return frozenset(part for name in names for part in vocabulary.parts(name))


def is_claimed(bar: Bar, declared: Sequence[Check]) -> bool:
    """Return whether a declared check or a card binds the row, whatever the row names."""
    return has_binding_card(bar) or any(_answers_for(check, bar) for check in declared)


def checks_for(
    bars: Sequence[Bar], declared: Sequence[Check], vocabulary: Vocabulary
) -> tuple[Check, ...]:
    """Return the checks that cards and "run `command`" become. Equal commands share a check."""
    ids = {check.check_id for check in declared}
    taken = {name.lower() for name in ids}
    made: dict[object, Check] = {}
    for bar in bars:
        if any(_answers_for(check, bar) for check in declared):
            continue
        for check in _own_checks(bar, ids, vocabulary):
            key = (check.command, check.tool_bins, check.install_hint, check.timeout)
            if same := made.get(key):
                printed = (*same.printed, *check.printed)
                made[key] = replace(same, gates=(*same.gates, bar.id), printed=printed)
            else:
                made[key] = replace(check, check_id=_unique_id(check.check_id, taken))
    return tuple(made.values())


def bind(
    rows: Sequence[tuple[Bar, Interpretation]], checks: Sequence[Check], vocabulary: Vocabulary
) -> list[Binding]:
    """Return how each bar is understood. A command may still report any measure once it runs."""
    bars = [bar for bar, _ in rows]
    places = {bar.location for bar in bars} | {bar.card.location for bar in bars if bar.card}
    made = [check for check in checks if check.declared_at in places]
    others = [check for check in checks if check.declared_at not in places]
    asked_for = {check.check_id for _, found in rows for check in found.checks}
    private = {c.check_id for c in made if c.check_id in asked_for or c.printed}
    bindings = []
    for bar, found in rows:
        binding = _with_interpretation(_bind(bar, found, made, others, vocabulary), found)
        binding = replace(binding, private=tuple(n for n in binding.answering if n in private))
        binding = with_providers(binding, found.timed, checks, private, vocabulary)
        bindings.append(
            replace(binding, must_succeed=checks_to_succeed(binding, found, vocabulary))
        )
    return bindings


def has_binding_card(bar: Bar) -> bool:
    return is_human_card(bar) or bool(bar.card and (bar.card.command or bar.card.measure))


def _answers_for(check: Check, bar: Bar) -> bool:
    return not {bar.id, slug(bar.title)}.isdisjoint(map(slug, (check.check_id, *check.gates)))


def _claims(check: Check, bar: Bar, found: Interpretation, vocabulary: Vocabulary) -> bool:
    """A detected check that happens to have the row's id gives way to what the row asks for."""
    if not _answers_for(check, bar):
        return False
    if check.declared_at:
        return True
    # One that only takes numbers never fails, so it shows nothing by passing.
    only_measures = any(map(vocabulary.is_sampled, check.provides))
    return not (found.checks or found.obstacles or only_measures)


def _own_checks(bar: Bar, check_ids: Collection[str], vocabulary: Vocabulary) -> Iterator[Check]:
    card = bar.card
    if card and card.command and card.owner == "machine":
        yield Check(
            card.id,
            command=card.command,
            gates=(bar.id,),
            timeout=card.timeout,
            tool=card.tool,
            tool_bins=card.tool_bins,
            install_hint=card.install,
            printed=(card.measure,) if card.measure else (),
            reason=f'the card of the bar "{bar.title}" gives this command',
            declared_at=card.location,
        )
    elif not has_binding_card(bar):
        for ref in refs_in(bar.how, vocabulary, check_ids):
            if ref.kind == "command":
                yield Check(
                    f"{bar.kind}.{bar.id}",
                    command=ref.text,
                    gates=(bar.id,),
                    reason=f'the bar "{bar.title}" says to run it',
                    declared_at=bar.location,
                )


def _unique_id(preferred: str, taken: set[str]) -> str:
    stem = re.sub(r"[^A-Za-z0-9._-]+", "-", preferred)[:80].strip(".-") or "gate"
    name, number = stem, 1
    while name.lower() in taken or name.lower() == "summary":
        number += 1
        name = f"{stem}-{number}"
    taken.add(name.lower())
    return name


def _bind(
    bar: Bar,
    found: Interpretation,
    made: Sequence[Check],
    others: Sequence[Check],
    vocabulary: Vocabulary,
) -> Binding:
    """Return the binding by the first rule that fits. `made` are the checks that bars brought."""
    refs = refs_in(found.plain.how, vocabulary, [check.check_id for check in others])
    commands = {ref.text for ref in refs if ref.kind == "command"}
    if bar.card and bar.card.command:
        commands.add(bar.card.command)
    own = tuple(c.check_id for c in made if bar.id in c.gates and c.command in commands)
    named = {ref.text: _checks_named(ref.text, others) for ref in refs if ref.kind != "command"}
    names = tuple(ref.text for ref in refs if ref.kind == "name" and not named[ref.text])
    direct = tuple(check.check_id for check in others if _claims(check, bar, found, vocabulary))
    if direct and not own:
        return Binding(bar, BindingRule.CHECK, "", answering=direct, names=names)
    if has_binding_card(bar):
        names = (bar.card.measure,) if bar.card and bar.card.measure else ()
        return Binding(bar, BindingRule.CARD, "", answering=own + direct, names=names)
    tests = tuple(ref.text for ref in refs if ref.kind == "test" and not named[ref.text])
    answering = tuple(dict.fromkeys(own + direct + sum(named.values(), ())))
    rule = None
    if answering or tests or commands or any(map(vocabulary.registered_name, names)):
        rule = BindingRule.REFERENCE
    elif is_for_a_person(replace(found.plain, how=bar.how), others, vocabulary):
        rule = BindingRule.MANUAL
    elif any(requirement.exact for requirement in requirements_of(found.plain, vocabulary)):
        rule = BindingRule.MEASURE
    # A command that the plan lacks, as under --manifest, must still run.
    unplanned = commands - {check.command for check in made if check.check_id in own}
    answering += tuple(sorted(unplanned))
    return Binding(bar, rule, "", tests=tests, answering=answering, names=names)


def _with_interpretation(binding: Binding, found: Interpretation) -> Binding:
    resolved = tuple(check.check_id for check in found.checks)
    is_reference = (resolved or found.tests or found.commands) and binding.rule != BindingRule.CARD
    return replace(
        binding,
        rule=BindingRule.REFERENCE if is_reference else binding.rule,
        plain=None if found.plain == binding.bar else found.plain,
        answering=tuple(dict.fromkeys(binding.answering + resolved)),
        tests=tuple(dict.fromkeys((*binding.tests, *found.tests))),
        resolved=resolved,
        paths=tuple(found.paths),
        enforced=tuple(found.enforced),
        obstacles=tuple(dict.fromkeys(found.obstacles)),
    )


def _checks_named(span: str, checks: Sequence[Check]) -> tuple[str, ...]:
    """Return the checks with this id or command. A detected id stands for those of all folders."""
    return tuple(
        check.check_id
        for check in checks
        if span.lower() == check.check_id.lower()
        or span == check.command
        or (check.declared_at is None and check.check_id.startswith(f"{span}."))
    )
