"""The guard: rules that stop gamed work. See docs/guard.md."""

from __future__ import annotations

from validate_core.api import GuardRule, hookimpl, lazy_imports
from validate_plugins.guard.shared_rules import shared_rules

with lazy_imports():
    from validate_plugins.guard import suite_rules, unread

_SUITE_RULES = (
    "test-deleted",
    "test-skipped",
    "test-deselected",
    "test-focused",
    "test-weakened",
    "assertion-unreachable",
    "subject-patched",
    "expectation-changed",
    "snapshot-changed",
    "fixture-changed",
    "test-cannot-fail",
    "outcome-rewritten",
    "exit-status-rewritten",
    "runner-replaced",
    "retries-added",
    "not-replayed",
)


@hookimpl
def validate_guard_rules() -> list[GuardRule]:
    return shared_rules({**dict.fromkeys(_SUITE_RULES, suite_rules), "source-unread": unread})
