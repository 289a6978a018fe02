"""How C#'s tests are replayed, and what their failures mean. See docs/api/guard.md."""

from __future__ import annotations

from collections.abc import Sequence

from validate_core.api import ReplayQueries, syntax
from validate_runners.common.builds.classes import is_abstract_class


class CSharpReplayQueries(ReplayQueries):
    conditional_compilation = r"#if"
    is_compiled = True
    defect_errors = r"\bNotImplementedException\b"
    deselecting_code = r"(?i)#if"

    def may_be_inherited(self, classes: Sequence[syntax.Node]) -> bool:
        return any(map(is_abstract_class, classes))
