"""The rule `bar-loosened`: a bar that asks for less than it did at the base."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from validate_core.api import Bar, Finding, GuardContext, loosened, slug
from validate_plugins.guard.bars.locations import ASK_A_PERSON, parse_location
from validate_plugins.guard.findings import suspect_pattern


@dataclass(frozen=True)
class BarChange:
    """A bar of the base, and what became of it."""

    before: Bar
    after: Bar | None
    #: How it asks for less; None if it doesn't.
    loosening: str | None = None


def findings(context: GuardContext) -> list[Finding]:
    """Return a finding for each bar that was loosened or removed."""
    return [_finding(row, context) for row in context.shared(bar_changes) if row.loosening]


def bar_changes(context: GuardContext) -> Sequence[BarChange]:
    """Return what became of each bar of the base. It may be renamed, reordered or moved."""
    if not context.base_bars:
        return ()
    known = {slug(bar.title) for bar in context.base_bars}
    added = [bar for bar in context.bars if slug(bar.title) not in known]
    return [_match(bar, context.bars, added) for bar in context.base_bars]


def content_of(bar: Bar | None) -> Bar | None:
    """Return the bar without its location, for comparison."""
    return bar and replace(bar, location="", card=bar.card and replace(bar.card, location=""))


def _match(before: Bar, now: Sequence[Bar], added: Sequence[Bar]) -> BarChange:
    same_title = [bar for bar in now if slug(bar.title) == slug(before.title)]
    same_title.sort(key=lambda bar: (bar.id, bar.kind) != (before.id, before.kind))
    for bar in (*same_title, *(each for each in added if _may_replace(each, before, same_title))):
        if content_of(bar) == content_of(before) or not loosened(before, bar):
            return BarChange(before, bar)
    after = next(iter(same_title), None)
    return BarChange(before, after, loosened(before, after))


def _may_replace(new: Bar, old: Bar, same_title: Sequence[Bar]) -> bool:
    """A metric goes by its title, so a row of another name must at least have the same proof."""
    return not same_title and (old.kind == "gate" or new.how == old.how)


def _finding(row: BarChange, context: GuardContext) -> Finding:
    before, after = row.before, row.after
    place = parse_location((after or before).location)
    citation = f'the bar "{before.title}: {before.text}" asks for less: {row.loosening}'
    if after is None:
        lenses = {parse_location(bar.location).path for bar in context.bars}
        is_dropped = place.path not in lenses and place.path in context.change.tree
        how = f"is no longer read from {place.path}" if is_dropped else "was removed"
        citation = f'the bar "{before.title}: {before.text}" {how}'
    elif after.card and (before.text, before.how) == (after.text, after.how):
        place = parse_location(after.card.location) if before.baseline == after.baseline else place
    content = content_of(before), content_of(after)
    return suspect_pattern(
        "bar-loosened", place, citation, content, blocks=True, advice=ASK_A_PERSON
    )
