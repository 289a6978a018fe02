"""The skips, expected failures, focus and retries that apply to a test."""

from __future__ import annotations

import functools
from collections.abc import Sequence

from validate_core.api import syntax

#: The kinds of mark under which a failure is not reported.
SILENCING = ("skip", "expected-failure")


@functools.cache
def marks_of(test: syntax.TestDefinition) -> Sequence[syntax.Mark]:
    """Return the test's own marks, and those of its groups and its file."""
    source, queries = test.source, test.source.queries.marks
    found = [mark for group in test.groups for mark in _on_group(group, source)]
    found += queries.on_test(test)
    found += _on_file(source)
    found += queries.in_body(test.body, source)
    return found


@functools.cache
def _on_group(group: syntax.Node, source: syntax.Source) -> Sequence[syntax.Mark]:
    return list(source.queries.marks.on_group(group, source))


@functools.cache
def _on_file(source: syntax.Source) -> Sequence[syntax.Mark]:
    return list(source.queries.marks.on_file(source))
