"""How a language's test code can change what its runner reports."""

from __future__ import annotations

import re
from dataclasses import dataclass

from tree_sitter import Node

from validate_core.host.languages import NEVER
from validate_core.toolkit.syntax.calls import chain, dotted
from validate_core.toolkit.syntax.nodes import text


@dataclass(frozen=True)
class OutcomeRewrite:
    """What a piece of test code does to the runner's report."""

    #: Follows the quoted code in the finding, as in "erases a test's failure".
    effect: str
    #: It changes the exit status of the run, rather than the outcome of a test.
    is_exit_status: bool = False


class OutcomeQueries:
    """By default, nothing is taken to change an outcome."""

    #: Matches the whole dotted name of a call that ends the process.
    exit_calls: str = NEVER
    #: Matches the whole dotted name of a built-in assertion that can be assigned to.
    assertion_attributes: str = NEVER
    #: Matches the whole name of a function that runs each test, and so could swallow its failure.
    interceptors: str = NEVER
    #: A file is searched only if this matches in it, which saves time.
    hint: str = ""

    def rewrite(self, node: Node) -> OutcomeRewrite | None:
        """Return what an assignment, a call or a function does through the runner's own hooks."""
        return None

    def overrides_assertion(self, function: Node) -> bool:
        """Return whether a function takes the place of a built-in assertion."""
        return False

    def is_successful_exit(self, call: Node) -> bool:
        """Return whether a call ends the process with the status 0."""
        if not re.fullmatch(self.exit_calls, dotted(call)):
            return False
        arguments = chain(call)[-1].arguments
        return bool(arguments) and text(arguments[-1]) == "0"

    def exit_ends_run(self, call: Node) -> bool | None:
        """Return whether such a call ends the run of the tests, or None to let the guard judge."""
        return None
