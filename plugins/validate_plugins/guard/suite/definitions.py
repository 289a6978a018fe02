"""The tests that a source file defines."""

from __future__ import annotations

import functools
import re
from collections.abc import Sequence

from validate_core.api import syntax

_SAMPLES = re.compile(r"(^|/)(_*fixtures?_*|testdata|examples?|samples?|typ(es|ing)|resources)/")


@functools.cache
def tests_in(source: syntax.Source | None) -> Sequence[syntax.TestDefinition]:
    """Return the file's tests by the conventions of its language, whatever the file is called."""
    return list(source.queries.find_tests(source)) if source else ()


def is_sample(test: syntax.TestDefinition) -> bool:
    """Return whether the test is never run: the data of a test tool's own tests, or a type test."""
    path = test.path
    return bool(_SAMPLES.search(path) or re.search(test.source.queries.type_test_path, path))


@functools.cache
def first_line(node: syntax.Node) -> str:
    """Return the node's first line. Cached, since each test of a large group may cite the group."""
    return syntax.text(node).partition("\n")[0]
