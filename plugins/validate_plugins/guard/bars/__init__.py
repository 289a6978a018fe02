"""The rules come from the base: bars, checks and tools' thresholds. See docs/guard-rules.md."""

from __future__ import annotations

from validate_core.api import GuardRule, hookimpl

_MODULES = {
    "bar-loosened": "rows",
    "bar-rebound": "rebinding",
    "check-removed": "checks",
    "surface-narrowed": "settings",
    "setting-relaxed": "settings",
    "threshold-lowered": "thresholds",
}


@hookimpl
def validate_guard_rules() -> list[GuardRule]:
    from validate_plugins.guard.family import rules_of

    return rules_of(__name__, _MODULES)
