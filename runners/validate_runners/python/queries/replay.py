"""How Python's tests are replayed, and what their failures mean. See docs/api/guard.md."""

from __future__ import annotations

from collections.abc import Sequence

from validate_core.api import ReplayQueries, syntax


class PythonReplayQueries(ReplayQueries):
    auto_loaded_files = r"(^|/)(conftest|(site|user)customize)\.py$"
    empty_statement = "pass"

    missing_name_errors = r"(Import|ModuleNotFound|Attribute|Name|Key)Error|unexpected keyword"
    wrong_type_errors = r"\b(TypeError|AttributeError|KeyError)\b"
    assertion_errors = r"(?i)DID NOT RAISE"
    missing_key_error = r"KeyError: '(.*)'"
    defect_errors = (
        r"\b(NameError|UnboundLocalError|AttributeError|ImportError|ModuleNotFoundError"
        r"|NotImplemented\w+)\b"
    )
    null_errors = r"NoneType"
    deselecting_code = r"(?i)__test__|\bdel\b"

    def runs_for_other_files(self, statement: syntax.Node) -> bool:
        # All test files are imported into one process before any test runs.
        return "definition" not in statement.type

    def may_be_inherited(self, classes: Sequence[syntax.Node]) -> bool:
        return True

    def narrowed_import(
        self, statement: str, module: str, kept: Sequence[str], dropped: Sequence[str]
    ) -> str:
        origin = f"from {module} " if statement.startswith("from") else ""
        return f"{origin}import {', '.join(kept)}"
