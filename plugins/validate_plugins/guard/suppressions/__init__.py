"""Findings and uncovered lines that are hidden rather than mended. See docs/guard-rules.md."""

from __future__ import annotations

from validate_core.api import GuardRule, hookimpl

_RULES = ("suppression-added", "exclusion-added", "coverage-excluded")


@hookimpl
def validate_guard_rules() -> list[GuardRule]:
    from validate_plugins.guard.family import rules_of

    return rules_of(__name__, dict.fromkeys(_RULES, "policy"))
