"""Criteria as bars and checks, and the plan cut down to what they rest on."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from validate_core.api import (
    TEST_MEASURES,
    Bar,
    Binding,
    BindingRule,
    Check,
    Config,
    LeftOut,
    Plan,
    slug,
    split_floors,
    with_needs,
)
from validate_plugins.claims.contracts.methods import VerificationMethod, method_of
from validate_plugins.claims.contracts.parser import Contract, Criterion
from validate_plugins.claims.workspace import BROKEN_PLUGIN

_WHOLE_SUITE = re.compile(r"\b(all|every|existing|other|whole|full)( \w+)? (tests?|suite)\b", re.I)
_QUANTITY = re.compile(r"\d ?(%|[mnµ]?s\b|sec|min|[kmg]i?b\b)", re.IGNORECASE)


def bar_id(contract: Contract, criterion: Criterion) -> str:
    """With the feature in it, so that a sign-off is for one contract."""
    return f"{contract.feature}-{slug(criterion.id)}"


def bars_of(contract: Contract, config: Config) -> tuple[Bar, ...]:
    check_ids = {check.check_id for check in config.checks}
    return tuple(
        Bar(
            bar_id(contract, criterion),
            "gate",
            criterion.text,
            criterion.text,
            f"{contract.path}:{criterion.line}",
            method_of(criterion, check_ids).how,
        )
        for criterion in contract.criteria
    )


def with_checks(config: Config, contract: Contract, *, is_alone: bool) -> Config:
    """With a check for each page to open.

    A check's `gates` may name a criterion by its bare `#`, unless that could be another contract's.
    """
    bars = {slug(each.id): bar_id(contract, each) for each in contract.criteria if is_alone}
    checks = [
        replace(check, gates=(*check.gates, *(bars[n] for n in _names(check) if n in bars)))
        for check in config.checks
    ]
    check_ids = {check.check_id for check in checks}
    pages: dict[tuple[str, str], Check] = {}
    for criterion in contract.criteria:
        for mode, path in _visits(method_of(criterion, check_ids)):
            name = re.sub(r"[^a-z0-9]+", "-", path.lower()).strip("-")[:60] or "home"
            name = f"{'page' if mode == 'devtools' else mode}.{name}"
            if (mode, path) not in pages:
                name += f".{len(pages)}" if name in check_ids else ""
                check_ids.add(name)
                pages[mode, path] = _page_check(name, mode, path, contract, criterion)
    return replace(config, checks=(*checks, *pages.values()))


def _names(check: Check) -> Iterator[str]:
    return (slug(name).removeprefix("criterion-") for name in (check.check_id, *check.gates))


def _visits(method: VerificationMethod) -> list[tuple[str, str]]:
    """The mode and the path of each visit. A screenshot with no path is of the first page."""
    opened = method.paths if "browser" in method.asks else ()
    shot = (method.paths or ("",)) if "visual" in method.asks else ()
    return [*(("devtools", path) for path in opened), *(("screenshot", path) for path in shot)]


def _page_check(name: str, mode: str, path: str, contract: Contract, criterion: Criterion) -> Check:
    return Check(
        name,
        "surface",
        options=_options(mode, path),
        reason=f"criterion {criterion.id} says to open it",
        declared_at=f"{contract.path}:{criterion.line}",
    )


def _options(mode: str, path: str) -> dict[str, str]:
    return {"mode": mode, "path": path} if path else {"mode": mode}


def with_methods(plan: Plan, contract: Contract, config: Config) -> Plan:
    """`plan` with each criterion also bound to the builds, pages and person that it asks for."""
    check_ids = {check.check_id for check in config.checks}
    bindings = [
        each
        for criterion, binding in zip(contract.criteria, plan.bars, strict=True)
        for each in _bindings_for(binding, method_of(criterion, check_ids), plan.checks)
    ]
    return _narrowed(replace(plan, bars=tuple(bindings)))


def _bindings_for(
    binding: Binding, method: VerificationMethod, checks: Sequence[Check]
) -> Iterator[Binding]:
    if _only_describes(binding):
        binding = replace(binding, bar=replace(binding.bar, text=""), thresholds=())
    bar, visits = binding.bar, [_options(*visit) for visit in _visits(method)]
    added = [c.check_id for c in checks if c.runner == "surface" and c.options in visits]
    if "build" in method.asks:
        builds = [c.check_id for c in checks if c.check_class == "build" or c.check_id == "build"]
        # Beside other evidence, a build that no check makes is still owed.
        is_required = (
            added or binding.rule in (BindingRule.REFERENCE, BindingRule.MANUAL)
        ) and not (method.names_build and binding.checks)
        added += builds or (["build"] if is_required else [])
    is_for_person = "visual" in method.asks or (
        "manual" in method.asks
        and (binding.rule in (BindingRule.REFERENCE, BindingRule.MEASURE) or bool(added))
    )
    if added:
        if is_for_person and binding.rule in (None, BindingRule.MANUAL):
            # The words are the person's to judge, numbers and all.
            binding = Binding(replace(bar, text=""), BindingRule.REFERENCE, "")
        answering = tuple(dict.fromkeys((*binding.answering, *added)))
        explanations = [binding.explanation] * (
            binding.rule in (BindingRule.CHECK, BindingRule.REFERENCE, BindingRule.MEASURE)
        )
        binding = replace(
            binding,
            rule=BindingRule.CHECK if binding.rule == BindingRule.CHECK else BindingRule.REFERENCE,
            explanation="; ".join(
                filter(None, [*explanations, *(f"check `{n}` must pass" for n in added)])
            ),
            answering=answering,
            checks=tuple(dict.fromkeys((*binding.checks, *added))),
        )
    yield binding
    if is_for_person:
        sign_off = replace(bar, id=f"{bar.id}-sign-off", text="", how="manual")
        yield Binding(sign_off, BindingRule.MANUAL, "manual: it waits for `validate accept`")


def _only_describes(binding: Binding) -> bool:
    """Whether its words just say what its test or check shows, and set no bar of their own.

    "`test_sum` passes" asks nothing of the other tests, and "Adds 1 and 2" has no limit of 2.
    """
    if (
        binding.rule not in (BindingRule.CHECK, BindingRule.REFERENCE)
        or binding.names
        or split_floors(binding.bar)[0]
    ):
        return False
    text = binding.bar.text
    if binding.tests and not binding.answering:
        return set(binding.measures) <= set(TEST_MEASURES) and not _WHOLE_SUITE.search(text)
    is_sentence = len(text.split()) > 3 and not _QUANTITY.search(text)
    return is_sentence and bool(binding.answering) and not (binding.thresholds or binding.measures)


def _narrowed(plan: Plan) -> Plan:
    asked = {name for binding in plan.bars for name in binding.checks}
    asked |= {check.check_id for check in plan.checks if check.runner == BROKEN_PLUGIN}
    names_tests = any(binding.tests for binding in plan.bars)
    is_open = any(map(_may_be_reported, plan.bars))
    for check in plan.checks:
        gives_tests = check.check_class == "tests" or check.reports
        is_own = check.declared_at and check.runner != "surface"
        if (gives_tests and (names_tests or is_open)) or (is_own and is_open):
            asked.add(check.check_id)
    kept = tuple(with_needs(asked, plan.checks))
    # The guard would else take them for checks that the change has removed.
    unasked = (check.check_id for check in plan.checks if check not in kept)
    left_out = (LeftOut(name, "no criterion rests on it") for name in unasked)
    return replace(plan, checks=kept, left_out=(*plan.left_out, *left_out))


def _may_be_reported(binding: Binding) -> bool:
    """Whether it names a test or a measure, of which nobody knows yet which check gives it."""
    if any(not name.startswith("/") for name in binding.names):
        return True
    unprovided = any(not checks for checks in binding.providers.values())
    return unprovided or (binding.rule is None and bool(binding.thresholds))
