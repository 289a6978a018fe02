"""The rules `surface-narrowed` and `setting-relaxed`, on the keys of `validate.yaml`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from validate_core.api import Config, Finding, GuardContext, Surface, join_path
from validate_plugins.guard.bars.commands import cannot_fail
from validate_plugins.guard.bars.locations import ASK_A_PERSON, config_location, parse_location
from validate_plugins.guard.findings import suspect_pattern

#: For these nothing is started, so any other type asks for more.
_ONLY_TESTED = ("library", "service_read_model")


def findings(context: GuardContext) -> list[Finding]:
    """Return a finding for each key that asks for less than at the base."""
    before = context.base_config
    if before is None or before == context.config:
        return []
    return [*_surface(before.surface, context), *_relaxed(before, context)]


def _surface(before: Surface | None, context: GuardContext) -> Iterator[Finding]:
    after = context.config.surface
    if before and (citation := _narrowed(before, after)):
        declared = (after or before).declared_at
        place = parse_location(declared) if declared else config_location(context, "surface")
        content = [each and replace(each, declared_at=None) for each in (before, after)]
        yield suspect_pattern(
            "surface-narrowed", place, citation, content, blocks=True, advice=ASK_A_PERSON
        )


def _narrowed(before: Surface, after: Surface | None) -> str | None:
    """Return how the surface was narrowed, or None if it wasn't."""
    was_started = before.type and before.type not in _ONLY_TESTED
    if after is None:
        return f"the {before.type} surface is no longer checked"
    if after.type != before.type and was_started and (before.start or before.target):
        return f"the surface went from {before.type} to {after.type}"
    if after.type in _ONLY_TESTED and was_started:
        return f"the {before.type} surface is no longer started"
    now = {" ".join(each.split()).casefold() for each in after.must_open}
    if lost := [each for each in before.must_open if " ".join(each.split()).casefold() not in now]:
        return f"the surface no longer has to open {', '.join(lost)}"
    if after.type == "cli" and _is_idle(after.target) and not _is_idle(before.target):
        return f"the surface is now `{after.target}`, which cannot fail"
    return None


def _is_idle(target: str | None) -> bool:
    return cannot_fail(target) and "--version" not in (target or "")


def _relaxed(before: Config, context: GuardContext) -> Iterator[Finding]:
    """The host holds this change to the base's `guard` and `regression`, so those are notes."""
    after, citations = context.config, {}
    if before.guard == "strict" and after.guard != "strict":
        citations["guard"] = "`guard` is no longer strict; this change is still judged strictly"
    if before.regression == "whole" and after.regression == "scoped":
        citations["regression"] = "`regression` is now scoped; this change still runs all tests"
    if after.python and join_path(".", after.python) in context.change.paths:
        citations["python"] = f"`python` names {after.python}, which this change itself writes"
    for key, citation in citations.items():
        written = context.change.tree.entries.get(join_path(".", after.python or ""))
        place, content = config_location(context, key), (key, getattr(after, key), written)
        yield suspect_pattern(
            "setting-relaxed", place, citation, content, blocks=key == "python", advice=ASK_A_PERSON
        )
