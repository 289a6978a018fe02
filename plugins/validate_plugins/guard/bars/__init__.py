"""The rules come from the base: bars, checks and tools' thresholds. See docs/guard-rules.md."""

from __future__ import annotations

from validate_core.api import GuardRule, hookimpl, lazy_imports
from validate_plugins.guard.shared_rules import shared_rules

with lazy_imports():
    from validate_plugins.guard.bars import (
        advisory,
        checks,
        config_keys,
        rebinding,
        rows,
        thresholds,
    )
    from validate_plugins.guard.bars.evidence import rules as evidence


@hookimpl
def validate_guard_rules() -> list[GuardRule]:
    return shared_rules(
        {
            "bar-loosened": rows,
            "bar-rebound": rebinding,
            "measures-nothing": evidence,
            "newly-bound": evidence,
            "check-removed": checks,
            "check-made-advisory": advisory,
            "surface-narrowed": config_keys,
            "setting-relaxed": config_keys,
            "threshold-lowered": thresholds,
        }
    )
