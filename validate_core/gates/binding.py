"""Each bar to the evidence that will answer for it, before anything has run."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from validate_core.gates.evidence_refs import is_manual, refs_in
from validate_core.gates.requirements import (
    Requirement,
    card_requirements,
    registered_name,
    requirements_of,
)
from validate_core.gates.vocabulary import BUILD, DERIVED
from validate_core.records.bar import Bar, Binding, BindingRule, Threshold
from validate_core.records.check import Check, slug
from validate_core.records.measures import TEST_MEASURES

#: What a command is taken to give, from its class alone.
_GIVEN_BY_CLASS = {
    "tests": TEST_MEASURES,
    "coverage": ("coverage_pct", "lines_total", "lines_covered"),
    "lint": ("lint_errors",),
    "scan": ("security_findings",),
    "audit": ("vulnerabilities",),
}


def wanted_measures(bars: Sequence[Bar]) -> frozenset[str]:
    """The built-in measures that the bars ask for."""
    asked = {name for bar in bars if not _is_human_card(bar) for name in _registered_measures(bar)}
    return frozenset(part for name in asked - {BUILD} for part in DERIVED.get(name, (name,)))


def checks_for(bars: Sequence[Bar], declared: Sequence[Check]) -> tuple[Check, ...]:
    """The checks that cards and "run `command`" become. Rows with one command share a check."""
    ids = {check.check_id for check in declared}
    taken = {name.lower() for name in ids}
    made: dict[object, Check] = {}
    for bar in bars:
        if any(_answers_for(check, bar) for check in declared):
            continue
        for check in _own_checks(bar, ids):
            key = (check.command, check.tool_bins, check.install, check.timeout)
            if same := made.get(key):
                made[key] = replace(same, gates=(*same.gates, bar.id))
            else:
                made[key] = replace(check, check_id=_unique_id(check.check_id, taken))
    return tuple(made.values())


def bind(bars: Sequence[Bar], checks: Sequence[Check]) -> tuple[Binding, ...]:
    """How each bar is understood. A command may still report any measure once it runs."""
    places = {bar.location for bar in bars} | {bar.card.location for bar in bars if bar.card}
    made = [check for check in checks if check.declared_at in places]
    others = [check for check in checks if check.declared_at not in places]
    return tuple(_explained(_with_providers(_bind(bar, made, others), checks)) for bar in bars)


def requirements_in_force(binding: Binding) -> tuple[Requirement, ...]:
    return requirements_of(binding.bar) + (
        card_requirements(binding.bar) if binding.rule == BindingRule.CARD else ()
    )


def _is_human_card(bar: Bar) -> bool:
    return bar.card is not None and bar.card.owner == "human"


def _has_binding_card(bar: Bar) -> bool:
    return _is_human_card(bar) or bool(bar.card and (bar.card.command or bar.card.measure))


def _registered_measures(bar: Bar) -> list[str]:
    names = [ref.text for ref in refs_in(bar.how)]
    names += [bar.card.measure] if bar.card and bar.card.measure else []
    names += [bar.title] if bar.kind == "metric" else []
    worded = [
        requirement.measure
        for requirement in requirements_of(bar) + card_requirements(bar)
        if requirement.exact
    ]
    return [name for name in dict.fromkeys([*worded, *map(registered_name, names)]) if name]


def _answers_for(check: Check, bar: Bar) -> bool:
    return not {bar.id, slug(bar.title)}.isdisjoint(map(slug, (check.check_id, *check.gates)))


def _own_checks(bar: Bar, check_ids: Collection[str]) -> Iterator[Check]:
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
        for ref in refs_in(bar.how, check_ids):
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


def _bind(bar: Bar, made: Sequence[Check], others: Sequence[Check]) -> Binding:
    refs = refs_in(bar.how, [check.check_id for check in others])
    commands = {ref.text for ref in refs if ref.kind == "command"}
    commands |= {bar.card.command} if bar.card and bar.card.command else set()
    own = tuple(c.check_id for c in made if bar.id in c.gates and c.command in commands)
    named = {p.text: _checks_named(p.text, others) for p in refs if p.kind != "command"}
    names = tuple(p.text for p in refs if p.kind == "name" and not named[p.text])
    direct = tuple(check.check_id for check in others if _answers_for(check, bar))
    if direct and not own:
        return Binding(bar, BindingRule.CHECK, "", answering=direct, names=names)
    if _has_binding_card(bar):
        names = (bar.card.measure,) if bar.card and bar.card.measure else ()
        return Binding(bar, BindingRule.CARD, "", answering=own + direct, names=names)
    tests = tuple(p.text for p in refs if p.kind == "test" and not named[p.text])
    answering = tuple(dict.fromkeys(own + direct + sum(named.values(), ())))
    rule = None
    if answering or tests or commands or any(map(registered_name, names)):
        rule = BindingRule.REFERENCE
    elif any(requirement.exact for requirement in requirements_of(bar)):
        rule = BindingRule.MEASURE
    elif is_manual(bar.how):
        rule = BindingRule.MANUAL
    # A command that the plan lacks, as under --manifest, is still owed.
    owed = commands - {check.command for check in made if check.check_id in own}
    return Binding(
        bar, rule, "", tests=tests, answering=answering + tuple(sorted(owed)), names=names
    )


def _checks_named(span: str, checks: Sequence[Check]) -> tuple[str, ...]:
    """By id or by command. A detected `pytest` stands for those of all folders."""
    return tuple(
        check.check_id
        for check in checks
        if span.lower() == check.check_id.lower()
        or span == check.command
        or (check.declared_at is None and check.check_id.startswith(f"{span}."))
    )


def _provides(check: Check, measure: str, binding: Binding) -> bool:
    if measure == BUILD:
        return check.check_class == "build"
    if measure == "duration_s":
        meaning = frozenset[str]().union(
            *(requirement.meaning for requirement in requirements_of(binding.bar))
        )
        return {"tests": "test", "build": "build"}.get(check.check_class) in meaning
    given = check.provides or _GIVEN_BY_CLASS.get(check.check_class, ())
    first = DERIVED.get(measure, (measure,))[0]
    if measure == "new_tests_failing_on_base":
        # The host measures it for every check that reports tests.
        first = "tests_total"
    return first in given or first.removeprefix("new_") in given


def _with_providers(binding: Binding, checks: Sequence[Check]) -> Binding:
    if binding.rule == BindingRule.CARD and _is_human_card(binding.bar):
        return binding
    measures = _registered_measures(binding.bar)
    providers = {
        measure: tuple(check.check_id for check in checks if _provides(check, measure, binding))
        for measure in (*measures, *(["tests_total"] if binding.tests else []))
    }
    needed = dict.fromkeys(binding.answering)
    for ids in providers.values():
        needed |= dict.fromkeys([name for name in ids if name in binding.answering] or ids)
    return replace(
        binding,
        checks=tuple(needed),
        measures=tuple(measures),
        thresholds=tuple(
            Threshold(limit.operator, float(limit.quantity.number), limit.quantity.unit, d.measure)
            for d in requirements_in_force(binding)
            for limit in d.limits
        ),
        providers=providers,
        unreported=tuple(
            check.check_id
            for check in checks
            if check.check_id in needed and check.runner == "command" and not check.reports
        ),
    )


def _explained(binding: Binding) -> Binding:
    bar = binding.bar
    if binding.rule == BindingRule.CARD and _is_human_card(bar):
        return replace(binding, explanation="a person judges it at launch; it is only listed")
    if binding.rule == BindingRule.MANUAL:
        return replace(binding, explanation="manual: it waits for `validate accept`")
    parts = [f"check `{name}` must pass" for name in binding.answering]
    parts += [f"`{name}` must run and pass" for name in binding.tests]
    parts += filter(
        None, (_explain(requirement, binding) for requirement in requirements_in_force(binding))
    )
    text = "; ".join(dict.fromkeys(parts))
    if binding.rule is None:
        names = [*binding.names, *([bar.title] if bar.kind == "metric" else [])]
        unless = f" unless a check reports {' or '.join(f'`{n}`' for n in names)}" if names else ""
        text = f"bound to nothing, so unmeasured{unless}" + (f": {text}" if text and names else "")
    return replace(binding, explanation=text or f"`{binding.names[0]}` must be measured")


def _explain(requirement: Requirement, binding: Binding) -> str:
    if requirement.clause.problem:
        return requirement.clause.problem
    limits = " and ".join(map(str, requirement.limits))
    if requirement.exact and requirement.measure:
        providers = [
            n for n in binding.providers.get(requirement.measure, ()) if n in binding.checks
        ]
        source = f"from {', '.join(providers)}" if providers else "if a check reports it"
        return f"{requirement.measure} {limits or 'is OK'}, {source}"
    if binding.rule == BindingRule.MEASURE:
        return f'nothing measures "{requirement.clause.text}"'
    answered = binding.bar.kind == "gate" and (binding.answering or binding.tests)
    if (
        limits
        and answered
        and not requirement.measure
        and requirement not in card_requirements(binding.bar)
    ):
        if requirement.is_sentence:
            return ""
        if not requirement.clause.is_formula:
            return f"a value, if one is reported, must be {limits}"
    return f"the value reported must be {limits}" if limits else ""
