"""What the guard's replay asks of a language. See docs/api/guard.md."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from validate_core.host.languages import NEVER

if TYPE_CHECKING:
    from tree_sitter import Node

    from validate_core.toolkit.syntax import Source


class ReplayQueries:
    """Subclass it, and return an instance from `Language.replay_queries`.

    A string is a regular expression, except for `empty_statement`.
    """

    # Whether to replay.

    #: Matches in a file that can leave out a test without any edit to that test.
    conditional_compilation: str = NEVER
    #: Matches in a skip that depends on the machine, beyond the usual words such as "platform".
    machine_conditions: str = NEVER

    # What to run.

    #: Matches in a command that probably runs tests, though the word "test" is not in it.
    test_programs: str = NEVER
    #: Matches in the path of a file that takes effect without being imported.
    auto_loaded_files: str = NEVER
    #: One file that doesn't compile keeps the tests of other files from running.
    is_compiled: bool = False
    #: The code to put where a test or a helper is cut out.
    empty_statement: str = ""

    # Which result belongs to which test.

    #: Tests are named by strings rather than by identifiers.
    tests_have_titles: bool = False
    #: Matches a part of a title that is filled in when the test runs.
    title_placeholder: str = NEVER

    # Why a test failed or did not run.

    #: Match in the message of a failure that comes of a missing name, of a value of the wrong type
    #: or shape, and of an assertion that the words "assert", "expect" and "equal" would miss.
    missing_name_errors: str = NEVER
    wrong_type_errors: str = NEVER
    assertion_errors: str = NEVER
    #: Matches the start of the message for a missing key, which is its first group.
    missing_key_error: str = NEVER
    #: Matches in an error that no caller is meant to get, unless `null_errors` matches too.
    defect_errors: str = NEVER
    null_errors: str = NEVER
    #: Matches the sign that a test program prints before a failed test, beyond "FAIL" and "not ok".
    failure_marks: str = NEVER
    #: Matches in code that may keep a test from running, beyond the usual words such as "skip".
    deselecting_code: str = NEVER

    def runs_for_other_files(self, statement: Node) -> bool:
        """Return whether a test file's top-level statement can change what other files see."""
        return False

    def may_be_inherited(self, classes: Sequence[Node]) -> bool:
        """Return whether a test inside `classes` may be reported under a subclass's name."""
        return False

    def narrowed_import(
        self, statement: str, module: str, kept: Sequence[str], dropped: Sequence[str]
    ) -> str:
        """Return an import `statement` with its items `kept`, and without those `dropped`."""
        for code in dropped:
            item = rf"(?<![\w'\"/]){re.escape(code)}(?!\w)\s*,?"
            statement = re.sub(item, "", statement, count=1)
        return statement

    def repaired(self, source: Source) -> bytes:
        """Return the code of a file from which tests were cut, in a form that compiles."""
        return source.content
