"""How Go's tests are replayed, and what their failures mean. See docs/api/guard.md."""

from __future__ import annotations

from collections.abc import Sequence

from validate_core.api import ReplayQueries, syntax
from validate_runners.go.queries import imports


class GoReplayQueries(ReplayQueries):
    conditional_compilation = r"//go:build "
    machine_conditions = r"(?i)short|root|network|docker|linux|darwin|GOOS|GOARCH"
    # Every test file is compiled into its package's tests.
    auto_loaded_files = r"_test\.go$"
    is_compiled = True
    missing_name_errors = r"has no field or method|unknown field"
    assertion_errors = r"(?i)\b(got|want(ed)?)\b"
    defect_errors = r"panic: runtime error"
    null_errors = r"nil pointer dereference"

    def narrowed_import(
        self, statement: str, module: str, kept: Sequence[str], dropped: Sequence[str]
    ) -> str:
        return "\n".join(f"import {spec}" for spec in kept)

    def repaired(self, source: syntax.Source) -> bytes:
        return imports.without_unused(source)
