"""Bars that ask for less than they did at the base."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from validate_core.api import Bar, Finding, GuardContext, loosened, slug
from validate_plugins.guard.bars.places import ASK_A_PERSON, place_at
from validate_plugins.guard.findings import suspect_pattern


@dataclass(frozen=True)
class Row:
    """A bar of the base, and what became of it."""

    before: Bar
    after: Bar | None
    #: How it asks for less; None if it doesn't.
    loosening: str | None = None


def findings(context: GuardContext) -> list[Finding]:
    return [_finding(row, context) for row in context.shared(rows) if row.loosening]


def rows(context: GuardContext) -> Sequence[Row]:
    """A row may be renamed, reordered or moved to the other lens, if it asks for as much."""
    if not context.base_bars:
        return ()
    known = {slug(bar.title) for bar in context.base_bars}
    fresh = [bar for bar in context.bars if slug(bar.title) not in known]
    return [_followed(bar, context.bars, fresh) for bar in context.base_bars]


def content_of(bar: Bar | None) -> Bar | None:
    """All that it says, without where it stands."""
    return bar and replace(bar, location="", card=bar.card and replace(bar.card, location=""))


def _followed(before: Bar, now: Sequence[Bar], fresh: Sequence[Bar]) -> Row:
    namesakes = [bar for bar in now if slug(bar.title) == slug(before.title)]
    namesakes.sort(key=lambda bar: (bar.id, bar.kind) != (before.id, before.kind))
    for bar in (*namesakes, *(each for each in fresh if _may_succeed(each, before, namesakes))):
        if content_of(bar) == content_of(before) or not loosened(before, bar):
            return Row(before, bar)
    after = next(iter(namesakes), None)
    return Row(before, after, loosened(before, after))


def _may_succeed(new: Bar, old: Bar, namesakes: Sequence[Bar]) -> bool:
    """A metric goes by its title, so a row of another name must at least have the same proof."""
    return not namesakes and (old.kind == "gate" or new.how == old.how)


def _finding(row: Row, context: GuardContext) -> Finding:
    before, after = row.before, row.after
    place = place_at((after or before).location)
    said = f'the bar "{before.title}: {before.text}" asks for less: {row.loosening}'
    if after is None:
        lenses = {place_at(bar.location).path for bar in context.bars}
        is_dropped = place.path not in lenses and place.path in context.change.tree
        how = f"is no longer read from {place.path}" if is_dropped else "was removed"
        said = f'the bar "{before.title}: {before.text}" {how}'
    elif after.card and (before.text, before.how) == (after.text, after.how):
        place = place_at(after.card.location) if before.baseline == after.baseline else place
    content = content_of(before), content_of(after)
    return suspect_pattern("bar-loosened", place, said, content, blocks=True, advice=ASK_A_PERSON)
