"""Which tests the previous run's blocking findings were about."""

from __future__ import annotations

import re

from validate_core.api import Finding, GuardContext
from validate_plugins.guard.lookup import Lookup

_KINDS_ABOUT_TESTS = ("check-failed", "regression-broken", "suspect-pattern")


def was_named(name: str, path: str, context: GuardContext) -> bool:
    """Return whether a blocking finding of the last report named the test `name` of `path`.

    A stored finding has no field for its tests, so their names are looked for in its citation.
    """
    whole_name = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
    file = path.rpartition("/")[2].partition(".")[0]
    candidates = context.shared(_findings_by_word).rarest(re.findall(r"\w+", name) or [""])
    return any(
        file in finding.citation + finding.location and whole_name.search(finding.citation)
        for finding in candidates
    )


def _findings_by_word(context: GuardContext) -> Lookup[Finding]:
    blocking = (
        each for each in context.previous if each.blocks and each.kind in _KINDS_ABOUT_TESTS
    )
    return Lookup(blocking, lambda finding: ["", *re.findall(r"\w+", finding.citation)])
