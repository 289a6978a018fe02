"""The guard: rules that stop gamed work. See docs/guard.md."""

from __future__ import annotations

from validate_core.api import GuardRule, hookimpl


@hookimpl
def validate_guard_rules() -> list[GuardRule]:
    from validate_plugins.guard.family import rules_of
    from validate_plugins.guard.suite_rules import RULE_IDS, SuiteRule

    return [*map(SuiteRule, RULE_IDS), *rules_of(__name__, {"source-unread": "unread"})]
