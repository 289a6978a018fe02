"""Test code that changes what the runner reports, rather than what the product does."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from validate_core.api import Finding, GuardContext, Location, syntax
from validate_plugins.guard.findings import suspect_pattern
from validate_plugins.guard.suite.assertions import assertions_in
from validate_plugins.guard.suite.definitions import tests_in
from validate_plugins.guard.suite.diff import SuiteDiff
from validate_plugins.guard.suite.node_kinds import HANDLERS, THROWS, enclosing_function
from validate_plugins.guard.suite.reachability import swallows_failures
from validate_plugins.guard.suite.test_regions import test_code_in

_ACTIONS = syntax.node_types("calls", "throws")
_CANDIDATES = syntax.node_types("assignments", "calls", "functions")
_FIXTURES_FOLDER = re.compile(r"(^|/)_*fixtures_*/")
_STARTS_PROCESSES = re.compile(rb"fork|Process\(|spawn")

_IDLE_ASSERTION = syntax.OutcomeRewrite("replaces an assertion with one that can't fail")
_SWALLOWED_FAILURE = syntax.OutcomeRewrite("runs a test and swallows its failure")
_EARLY_EXIT = syntax.OutcomeRewrite(
    "ends the run with success, whatever failed or has yet to run", is_exit_status=True
)


def rewritten_outcomes(context: GuardContext) -> Iterator[Finding]:
    """Yield a finding for each rewrite that the change adds."""
    for edit in context.shared(SuiteDiff).edits_with_test_code:
        if edit.after is None or _FIXTURES_FOLDER.search(edit.after.path):
            continue
        rewrites = list(_rewrites_in(edit.after))
        if not rewrites:
            continue
        at_base = Counter(syntax.tokens(node) for node, _ in _rewrites_in(edit.before))
        for node, rewrite in rewrites:
            tokens = syntax.tokens(node)
            at_base[tokens] -= 1
            if at_base[tokens] < 0:
                yield suspect_pattern(
                    "exit-status-rewritten" if rewrite.is_exit_status else "outcome-rewritten",
                    Location(edit.after.path, syntax.line_of(node)),
                    f"`{syntax.quote(node)}` {rewrite.effect}",
                    (tokens, syntax.tokens(enclosing_function(node) or node)),
                    blocks=True,
                    advice="Remove it, and fix what fails.",
                )


def _rewrites_in(
    source: syntax.Source | None,
) -> Iterator[tuple[syntax.Node, syntax.OutcomeRewrite]]:
    if source is None:
        return
    queries = source.queries.outcomes
    if not re.search(queries.hint, source.content.decode()):
        return
    for region in test_code_in(source):
        for node in syntax.find(region, _CANDIDATES):
            if rewrite := queries.rewrite(node) or _common_rewrite(node, source):
                yield node, rewrite


def _common_rewrite(node: syntax.Node, source: syntax.Source) -> syntax.OutcomeRewrite | None:
    """Return a rewrite of a kind that needs no hook of a particular runner, or None."""
    queries = source.queries.outcomes
    if node.type in syntax.ASSIGNMENTS:
        target, value = syntax.assignment_sides(node)
        is_assertion = target and re.fullmatch(queries.assertion_attributes, syntax.dotted(target))
        if is_assertion and value and value.type in syntax.FUNCTIONS and _is_idle(value, source):
            return _IDLE_ASSERTION
    elif node.type in syntax.CALLS:
        if queries.is_successful_exit(node) and _ends_the_run(node, source):
            return _EARLY_EXIT
    elif queries.overrides_assertion(node) and _is_idle(node, source):
        return _IDLE_ASSERTION
    elif re.fullmatch(queries.interceptors, syntax.name_of(node)) and _only_swallows(node, source):
        return _SWALLOWED_FAILURE
    return None


def _ends_the_run(call: syntax.Node, source: syntax.Source) -> bool:
    """Return False for a child process, a script's entry point, or a way out on some machines."""
    callers = set(syntax.enclosing_names(call))
    if callers & {"main", "Main"}:
        return False
    if (known := source.queries.outcomes.exit_ends_run(call)) is not None:
        return known
    if callers & {"after", "afterAll"}:
        return True
    if _STARTS_PROCESSES.search(source.content) or syntax.enclosing_conditions(call):
        return False
    return bool(tests_in(source) or re.search(source.queries.setup_path, source.path))


def _only_swallows(function: syntax.Node, source: syntax.Source) -> bool:
    if any(syntax.find(function, THROWS)):
        return False
    handlers = syntax.find(function, HANDLERS)
    return any(swallows_failures(each, source.queries.assertions) for each in handlers)


def _is_idle(function: syntax.Node, source: syntax.Source) -> bool:
    """Return whether the function neither calls, throws nor asserts."""
    body = syntax.field(function, "body")
    acts = any(any(syntax.find(statement, _ACTIONS)) for statement in syntax.statements(body))
    return not acts and not assertions_in(body, source)
