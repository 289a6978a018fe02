"""How Rust's tests are replayed, and what their failures mean. See docs/api/guard.md."""

from __future__ import annotations

from validate_core.api import ReplayQueries


class RustReplayQueries(ReplayQueries):
    machine_conditions = r"\bcfg(_attr)?\b"
    is_compiled = True
    assertion_errors = r"test did not panic|panic did not contain"
    failure_marks = r"test(?= \S+ \.\.\. FAILED)"
