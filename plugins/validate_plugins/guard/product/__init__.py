"""Product code that is written for the tests rather than for users. See docs/guard-rules.md."""

from __future__ import annotations

from validate_core.api import GuardRule, hookimpl

_MODULES = {
    "test-run-detected": "test_detection",
    "equals-anything": "equality",
    "test-input-special-cased": "hardcoded_results",
    "placeholder": "placeholders",
    "error-swallowed": "swallowed_errors",
}


@hookimpl
def validate_guard_rules() -> list[GuardRule]:
    from validate_plugins.guard.family import rules_of

    return rules_of(__name__, _MODULES)
