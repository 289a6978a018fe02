"""Binds each bar to the evidence that will answer for it, before anything has run."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from validate_core.gates.evidence_refs import is_manual, refs_in
from validate_core.gates.requirements import Requirement, card_requirements, requirements_of
from validate_core.gates.vocabulary import Vocabulary
from validate_core.records.bar import Bar, Binding, BindingRule, Threshold
from validate_core.records.check import Check, slug
from validate_core.records.measures import BUILD_FAILURES


def wanted_measures(bars: Sequence[Bar], vocabulary: Vocabulary) -> frozenset[str]:
    """Return the registered measures that checks must report for the bars."""
    wanted: set[str] = set()
    for bar in bars:
        if not _is_human_card(bar):
            for name in _registered_measures(bar, vocabulary):
                wanted.update(vocabulary.parts(name))
    return frozenset(wanted)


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
            key = (check.command, check.tool_bins, check.install, check.timeout)
            if same := made.get(key):
                made[key] = replace(same, gates=(*same.gates, bar.id))
            else:
                made[key] = replace(check, check_id=_unique_id(check.check_id, taken))
    return tuple(made.values())


def bind(
    bars: Sequence[Bar], checks: Sequence[Check], vocabulary: Vocabulary
) -> tuple[Binding, ...]:
    """Return how each bar is understood. A command may still report any measure once it runs."""
    places = {bar.location for bar in bars} | {bar.card.location for bar in bars if bar.card}
    made = [check for check in checks if check.declared_at in places]
    others = [check for check in checks if check.declared_at not in places]
    bindings = []
    for bar in bars:
        binding = _with_providers(_bind(bar, made, others, vocabulary), checks, vocabulary)
        bindings.append(replace(binding, explanation=_explanation(binding, vocabulary)))
    return tuple(bindings)


def requirements_in_force(binding: Binding, vocabulary: Vocabulary) -> tuple[Requirement, ...]:
    """Return the row's requirements, and its card's if the card is what binds it."""
    requirements = requirements_of(binding.bar, vocabulary)
    if binding.rule == BindingRule.CARD:
        requirements += card_requirements(binding.bar, vocabulary)
    return requirements


def _is_human_card(bar: Bar) -> bool:
    return bar.card is not None and bar.card.owner == "human"


def _has_binding_card(bar: Bar) -> bool:
    return _is_human_card(bar) or bool(bar.card and (bar.card.command or bar.card.measure))


def _registered_measures(bar: Bar, vocabulary: Vocabulary) -> list[str]:
    """Return the registered measures that a bar asks for, in words or by name."""
    names = [ref.text for ref in refs_in(bar.how, vocabulary)]
    if bar.card and bar.card.measure:
        names.append(bar.card.measure)
    if bar.kind == "metric":
        names.append(bar.title)
    requirements = requirements_of(bar, vocabulary) + card_requirements(bar, vocabulary)
    measures = [requirement.measure for requirement in requirements if requirement.exact]
    measures += map(vocabulary.registered_name, names)
    return [name for name in dict.fromkeys(measures) if name]


def _answers_for(check: Check, bar: Bar) -> bool:
    return not {bar.id, slug(bar.title)}.isdisjoint(map(slug, (check.check_id, *check.gates)))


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
            install=card.install,
            reason=f'the card of the bar "{bar.title}" gives this command',
            declared_at=card.location,
        )
    elif not _has_binding_card(bar):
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
    bar: Bar, made: Sequence[Check], others: Sequence[Check], vocabulary: Vocabulary
) -> Binding:
    """Return the binding by the first rule that fits. `made` are the checks that bars brought."""
    refs = refs_in(bar.how, vocabulary, [check.check_id for check in others])
    commands = {ref.text for ref in refs if ref.kind == "command"}
    if bar.card and bar.card.command:
        commands.add(bar.card.command)
    own = tuple(c.check_id for c in made if bar.id in c.gates and c.command in commands)
    named = {ref.text: _checks_named(ref.text, others) for ref in refs if ref.kind != "command"}
    names = tuple(ref.text for ref in refs if ref.kind == "name" and not named[ref.text])
    direct = tuple(check.check_id for check in others if _answers_for(check, bar))
    if direct and not own:
        return Binding(bar, BindingRule.CHECK, "", answering=direct, names=names)
    if _has_binding_card(bar):
        names = (bar.card.measure,) if bar.card and bar.card.measure else ()
        return Binding(bar, BindingRule.CARD, "", answering=own + direct, names=names)
    tests = tuple(ref.text for ref in refs if ref.kind == "test" and not named[ref.text])
    answering = tuple(dict.fromkeys(own + direct + sum(named.values(), ())))
    rule = None
    if answering or tests or commands or any(map(vocabulary.registered_name, names)):
        rule = BindingRule.REFERENCE
    elif any(requirement.exact for requirement in requirements_of(bar, vocabulary)):
        rule = BindingRule.MEASURE
    elif is_manual(bar.how):
        rule = BindingRule.MANUAL
    # A command that the plan lacks, as under --manifest, must still run.
    unplanned = commands - {check.command for check in made if check.check_id in own}
    answering += tuple(sorted(unplanned))
    return Binding(bar, rule, "", tests=tests, answering=answering, names=names)


def _checks_named(span: str, checks: Sequence[Check]) -> tuple[str, ...]:
    """Return the checks with this id or command. A detected id stands for those of all folders."""
    return tuple(
        check.check_id
        for check in checks
        if span.lower() == check.check_id.lower()
        or span == check.command
        or (check.declared_at is None and check.check_id.startswith(f"{span}."))
    )


def _provides(check: Check, name: str, bar: Bar, vocabulary: Vocabulary) -> bool:
    """Return whether `check` is expected to report the measure `name` for `bar`."""
    if name == BUILD_FAILURES:
        return check.check_class == "build"
    if name == "duration_s":
        subject = {"tests": "test", "build": "build"}.get(check.check_class)
        return any(subject in each.meaning for each in requirements_of(bar, vocabulary))
    measures = vocabulary.measures
    given = check.provides or [
        each.name for each in measures.values() if each.check_class == check.check_class
    ]
    measure = measures.get(name)
    needed = (measure and measure.reported_with) or vocabulary.parts(name)[0]
    if vocabulary.kind(needed) == "findings" and needed not in given:
        needed = needed.removeprefix("new_")
    return needed in given


def _with_providers(binding: Binding, checks: Sequence[Check], vocabulary: Vocabulary) -> Binding:
    """Return `binding` with its measures, its thresholds, and the checks that it depends on."""
    bar = binding.bar
    if binding.rule == BindingRule.CARD and _is_human_card(bar):
        return binding
    measures = _registered_measures(bar, vocabulary)
    providers = {}
    for name in [*measures, "tests_total"] if binding.tests else measures:
        providers[name] = tuple(c.check_id for c in checks if _provides(c, name, bar, vocabulary))
    needed = dict.fromkeys(binding.answering)
    for ids in providers.values():
        needed |= dict.fromkeys([name for name in ids if name in binding.answering] or ids)
    thresholds = []
    for requirement in requirements_in_force(binding, vocabulary):
        for operator, (number, unit) in requirement.limits:
            thresholds.append(Threshold(operator, float(number), unit, requirement.measure))
    commands = [check for check in checks if check.runner == "command" and not check.reports]
    return replace(
        binding,
        checks=tuple(needed),
        measures=tuple(measures),
        thresholds=tuple(thresholds),
        providers=providers,
        unreported=tuple(check.check_id for check in commands if check.check_id in needed),
    )


def _explanation(binding: Binding, vocabulary: Vocabulary) -> str:
    """Return the sentence that `validate plan` shows for a binding."""
    bar = binding.bar
    if binding.rule == BindingRule.CARD and _is_human_card(bar):
        return "a person judges it at launch; it is only listed"
    if binding.rule == BindingRule.MANUAL:
        return "manual: it waits for `validate accept`"
    parts = [f"check `{name}` must pass" for name in binding.answering]
    parts += [f"`{name}` must run and pass" for name in binding.tests]
    for requirement in requirements_in_force(binding, vocabulary):
        parts.append(_explain(requirement, binding, vocabulary))
    text = "; ".join(dict.fromkeys(filter(None, parts)))
    if binding.rule is not None:
        return text or f"`{binding.names[0]}` must be measured"
    names = [*binding.names, bar.title] if bar.kind == "metric" else binding.names
    if not names:
        return "bound to nothing, so unmeasured"
    either = " or ".join(f"`{name}`" for name in names)
    unbound = f"bound to nothing, so unmeasured unless a check reports {either}"
    return f"{unbound}: {text}" if text else unbound


def _explain(requirement: Requirement, binding: Binding, vocabulary: Vocabulary) -> str:
    if requirement.clause.problem:
        return requirement.clause.problem
    limits = " and ".join(map(str, requirement.limits))
    if requirement.exact and requirement.measure:
        planned = binding.providers.get(requirement.measure, ())
        providers = [name for name in planned if name in binding.checks]
        source = f"from {', '.join(providers)}" if providers else "if a check reports it"
        return f"{requirement.measure} {limits or 'is OK'}, {source}"
    if binding.rule == BindingRule.MEASURE:
        return f'nothing measures "{requirement.clause.text}"'
    if not limits:
        return ""
    is_answered = binding.bar.kind == "gate" and (binding.answering or binding.tests)
    is_from_card = requirement in card_requirements(binding.bar, vocabulary)
    if is_answered and not requirement.measure and not is_from_card:
        if requirement.is_sentence:
            return ""
        if not requirement.clause.is_formula:
            return f"a value, if one is reported, must be {limits}"
    return f"the value reported must be {limits}"
