"""How JavaScript's tests are replayed, and what their failures mean. See docs/api/guard.md."""

from __future__ import annotations

from validate_core.api import ReplayQueries


class JavaScriptReplayQueries(ReplayQueries):
    test_programs = r"(?i)jest|mocha"
    auto_loaded_files = r"(^|/)__mocks__/"
    # A test is a call, which may stand where only an expression can.
    empty_statement = "0"

    tests_have_titles = True
    title_placeholder = r"\$\{.*?\}|%[a-z#]|\$[\w.]+"

    missing_name_errors = (
        r"ReferenceError|is not (a function|a constructor|defined)|provide an export"
    )
    wrong_type_errors = r"\bTypeError\b"
    defect_errors = r"\bReferenceError\b|is not (a function|defined)"
    failure_marks = r"✖|●"
