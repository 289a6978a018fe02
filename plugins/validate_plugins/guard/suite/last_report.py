"""What the run before this one held against the change."""

from __future__ import annotations

import re

from validate_core.api import Finding, GuardContext
from validate_plugins.guard.lookup import Lookup

_ABOUT_TESTS = ("check-failed", "regression-broken", "suspect-pattern")


def was_named(name: str, path: str, context: GuardContext) -> bool:
    """Whether it named the test `name` of the file `path`."""
    word = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
    file = path.rpartition("/")[2].partition(".")[0]
    words = re.findall(r"\w+", name)
    return any(
        file in finding.citation + finding.location and word.search(finding.citation)
        for finding in context.shared(_by_word).rarest(words or [""])
    )


def _by_word(context: GuardContext) -> Lookup[Finding]:
    held = (each for each in context.previous if each.blocks and each.kind in _ABOUT_TESTS)
    return Lookup(held, lambda finding: ["", *re.findall(r"\w+", finding.citation)])
