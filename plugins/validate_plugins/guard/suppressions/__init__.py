"""Findings and uncovered lines that are hidden rather than fixed. See docs/guard-rules.md."""

from __future__ import annotations

from validate_core.api import GuardRule, hookimpl, lazy_imports
from validate_plugins.guard.shared_rules import shared_rules

with lazy_imports():
    from validate_plugins.guard.suppressions import policy

_RULES = ("suppression-added", "exclusion-added", "coverage-excluded")


@hookimpl
def validate_guard_rules() -> list[GuardRule]:
    return shared_rules(dict.fromkeys(_RULES, policy))
