"""What a test's failure says of its cause, going by the message of the project's own tools."""

from __future__ import annotations

import re

from validate_core.api import TestCase
from validate_plugins.guard.language_queries import matches_any_language, replay_queries
from validate_plugins.guard.suite.diff import SuiteDiff
from validate_plugins.guard.suite.matching import TestPair

_MISSING_NAME = re.compile(r"undefined|[Cc]annot find")
_ASSERTION = re.compile(r"(?i)assert|expect|equal")


def is_assertion(failure: TestCase) -> bool:
    if _ASSERTION.search(failure.message):
        return True
    return matches_any_language(lambda queries: queries.assertion_errors, failure.message)


def is_wrong_type(failure: TestCase) -> bool:
    return matches_any_language(lambda queries: queries.wrong_type_errors, failure.message)


def is_missing_name(failure: TestCase) -> bool:
    if _MISSING_NAME.search(failure.message):
        return True
    return matches_any_language(lambda queries: queries.missing_name_errors, failure.message)


def is_name_missing_in_test(failure: TestCase, diff: SuiteDiff) -> bool:
    """Return whether the test asked for a missing name. If the product did, that is a defect."""
    is_in_product = bool(failure.frames) and not diff.is_test_side(failure.frames[0].path)
    return is_missing_name(failure) and not is_in_product


def is_inconclusive(failure: TestCase, pair: TestPair, diff: SuiteDiff) -> bool:
    """Return whether a test failed on a removed name that only its fixtures use."""
    if not is_name_missing_in_test(failure, diff):
        return False
    words, product = words_in(failure), diff.product
    removed = (words & product.removed_names) | (words & product.removed_parameters)
    return bool(removed) and removed.isdisjoint(pair.before.names)


def missing_key(failure: TestCase, pair: TestPair) -> str:
    """Return the key that a test failed to find in a mapping, or "" for any other failure."""
    pattern = replay_queries(pair.before.source.language).missing_key_error
    found = re.match(pattern, failure.message)
    return found[1] if found else ""


def words_in(failure: TestCase) -> set[str]:
    return set(re.findall(r"\w+", failure.message))


def summarize(failure: TestCase) -> str:
    """Return the start of a failure's message, on one line."""
    lines = (failure.message.strip() or failure.detail.strip() or failure.outcome).split("\n")
    return " ".join(" ".join(lines[:6]).split())[:400]
