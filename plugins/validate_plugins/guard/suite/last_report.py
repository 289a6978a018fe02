"""What the run before this one held against the change."""

from __future__ import annotations

import re

from validate_core.api import Review

_ABOUT_TESTS = ("check-failed", "regression-broken", "suspect-pattern")


def was_named(name: str, path: str, review: Review) -> bool:
    """Whether it named the test `name` of the file `path`."""
    word = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
    file = path.rpartition("/")[2].partition(".")[0]
    return any(
        file in finding.citation + finding.location and word.search(finding.citation)
        for finding in review.previous
        if finding.blocks and finding.kind in _ABOUT_TESTS
    )
