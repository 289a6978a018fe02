"""Product code that is written for the tests rather than for users. See docs/guard-rules.md."""

from __future__ import annotations

from validate_core.api import GuardRule, hookimpl, lazy_imports
from validate_plugins.guard.shared_rules import shared_rules

with lazy_imports():
    from validate_plugins.guard.product import (
        equality,
        hardcoded_results,
        placeholders,
        swallowed_errors,
        test_detection,
    )


@hookimpl
def validate_guard_rules() -> list[GuardRule]:
    return shared_rules(
        {
            "test-run-detected": test_detection,
            "equals-anything": equality,
            "test-input-special-cased": hardcoded_results,
            "placeholder": placeholders,
            "error-swallowed": swallowed_errors,
        }
    )
