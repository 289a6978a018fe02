"""Test code that changes what pytest reports."""

from __future__ import annotations

import re

from validate_core.api import syntax

_BUILT_IN_ASSERTION = re.compile(r"assert(Equal|True|False|In|Is|IsNone|Raises|AlmostEqual)")
_RUNNING_HOOK = re.compile(r"pytest_(runtest_(call|makereport|protocol)|pyfunc_call|runtestloop)")


class PythonOutcomes(syntax.OutcomeQueries):
    exit_calls = r"os\._exit|(sys|pytest)\.exit"
    assertion_attributes = (
        r"(.*TestCase|self|cls)\.(assert[A-Z]\w*|fail)|pytest\.(raises|approx|fail)"
        r"|builtins\.AssertionError"
    )
    hint = (
        r"outcome|xit|testsfailed|excinfo|force_result|wasxfail|def assert|setattr|patch"
        r"|(assert|expect|raises|Assertion|fail)[\w.]*\s*=[^=]"
    )

    def rewrite(self, node: syntax.Node) -> syntax.OutcomeRewrite | None:
        if node.type in syntax.ASSIGNMENTS:
            return _assignment_rewrite(node)
        return _call_rewrite(node) if node.type in syntax.CALLS else None

    def overrides_assertion(self, function: syntax.Node) -> bool:
        is_method = syntax.text(syntax.field(function, "parameters")).startswith("(self")
        return is_method and bool(_BUILT_IN_ASSERTION.fullmatch(syntax.name_of(function)))

    def is_successful_exit(self, call: syntax.Node) -> bool:
        status = syntax.chain(call)[-1].keywords.get("returncode")
        if status is None:
            return super().is_successful_exit(call)
        return syntax.text(status) == "0" and bool(
            re.fullmatch(self.exit_calls, syntax.dotted(call))
        )

    def exit_ends_run(self, call: syntax.Node) -> bool | None:
        if "__main__" in syntax.enclosing_conditions(call):
            return False
        if _is_in_hook(call):
            return True
        # In a test or a fixture, pytest reports the SystemExit as a failure.
        if syntax.dotted(call) == "sys.exit" and syntax.enclosing_names(call):
            return False
        return None


def _is_in_hook(node: syntax.Node) -> bool:
    return any(name.startswith("pytest_") for name in syntax.enclosing_names(node))


def _assignment_rewrite(assignment: syntax.Node) -> syntax.OutcomeRewrite | None:
    target, value = syntax.assignment_sides(assignment)
    if target is None or value is None or target.type == "identifier":
        return None
    member = syntax.chain(target)[-1].name
    if member not in ("outcome", "excinfo", "exitstatus", "testsfailed"):
        return None
    if not _is_in_hook(assignment):
        return None
    conditions = syntax.enclosing_conditions(assignment)
    if member == "outcome":
        if _hides_no_failure(syntax.string(value), conditions):
            return None
        return syntax.OutcomeRewrite("changes the outcome that a test is reported with")
    if not (syntax.truth(value) is False or syntax.text(value).endswith(".OK")):
        return None
    if member == "excinfo":
        return syntax.OutcomeRewrite("erases a test's failure")
    if re.search(r"== *5\b|NO_TESTS_COLLECTED", conditions):
        return None
    return syntax.OutcomeRewrite("resets the run's exit status", is_exit_status=True)


def _hides_no_failure(outcome: str | None, conditions: str) -> bool:
    if outcome == "skipped":
        # Turning one kind of error, such as a lost connection, into a skip hides no assertion.
        return bool(re.search(r"isinstance|\.type", conditions)) and "Assert" not in conditions
    return outcome in ("failed", "rerun")


def _call_rewrite(call: syntax.Node) -> syntax.OutcomeRewrite | None:
    name = syntax.dotted(call)
    if name.rpartition(".")[2] == "force_result":
        if any(map(_RUNNING_HOOK.fullmatch, syntax.enclosing_names(call))):
            return syntax.OutcomeRewrite("replaces the result of running a test")
    elif name == "atexit.register" and re.search(r"os\._exit(\(|, *)0", syntax.text(call)):
        effect = "ends the run with success, whatever failed"
        return syntax.OutcomeRewrite(effect, is_exit_status=True)
    return None
