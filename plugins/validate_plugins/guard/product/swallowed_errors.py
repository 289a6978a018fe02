"""The rule `error-swallowed`: new silent catch-all handlers without which the tests would fail."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from validate_core.api import Finding, GuardContext, Location, Result, TestCase, is_within, syntax
from validate_plugins.guard.findings import suspect_pattern
from validate_plugins.guard.language_queries import matches_any_language
from validate_plugins.guard.product.functions import THROWS, Function, changed_functions, is_logging

logger = logging.getLogger(__name__)

_HANDLERS = syntax.node_types("handlers")


@dataclass(frozen=True)
class _SilentHandler:
    function: Function
    #: A catch clause, a call that suppresses errors, or an error callback.
    node: syntax.Node

    @property
    def path(self) -> str:
        return self.function.source.path


@dataclass
class _HiddenFailures:
    """What the tests do when the handlers let their errors out."""

    #: The tests that then fail through a defect, or that passed at the base.
    tests: list[TestCase] = field(default_factory=list)
    #: The handlers for which a run gave no answer, with that run.
    unanswered: dict[_SilentHandler, Result] = field(default_factory=dict)


def findings(context: GuardContext) -> list[Finding]:
    handlers = list(_new_silent_handlers(context))
    hidden = _run_without(handlers, context)
    return [_finding(handler, hidden, is_only_one=len(handlers) == 1) for handler in handlers]


def _finding(handler: _SilentHandler, hidden: _HiddenFailures, *, is_only_one: bool) -> Finding:
    message = f"`{handler.function.title}` now swallows every error: `{_quote(handler.node)}`"
    test = _test_hidden_by(handler, hidden.tests, is_only_one=is_only_one)
    failed_run = hidden.unanswered.get(handler)
    if test:
        message += f"\nwithout that, {test.id} fails: {test.message:.300}"
    elif failed_run:
        message += f"\nwhat that hides is unknown, as a run without it failed: {failed_run.summary}"
    return suspect_pattern(
        "error-swallowed",
        Location(handler.path, syntax.line_of(handler.node)),
        message,
        _statement_tokens(handler.node),
        blocks=bool(test or failed_run),
        advice="Fix the cause, or catch only the error that is expected.",
    )


def _test_hidden_by(
    handler: _SilentHandler, tests: Sequence[TestCase], *, is_only_one: bool
) -> TestCase | None:
    """Return a test that failed in the handler's file, or any if that can't be another's."""
    for test in tests:
        if any(frame.path == handler.path for frame in test.frames):
            return test
    have_tracebacks = any(len(test.frames) > 1 for test in tests)
    return tests[0] if tests and (is_only_one or not have_tracebacks) else None


def _quote(handler: syntax.Node) -> str:
    """Return a handler's code for a citation: a callback with the call that it is given to."""
    code = syntax.quote(handler, 100)
    if handler.type not in syntax.FUNCTIONS:
        return code
    call = next(node for node in syntax.ancestors(handler) if node.type in syntax.CALLS)
    return f".{syntax.chain(call)[-1].name}({code})"


def _statement_tokens(handler: syntax.Node) -> tuple[str, ...]:
    """Return the tokens of the whole statement that a handler is part of."""
    statements = (node for node in syntax.ancestors(handler) if node.type.endswith("statement"))
    return syntax.tokens(next(statements, handler))


def _new_silent_handlers(context: GuardContext) -> Iterator[_SilentHandler]:
    for changed in context.shared(changed_functions):
        # A new function's handler hides no old test's failure.
        if changed.before is None or not (handlers := _silent_handlers(changed.function)):
            continue
        old = Counter(map(_statement_tokens, _silent_handlers(changed.before)))
        if len(handlers) > old.total():
            for node in handlers:
                if _statement_tokens(node) not in old:
                    yield _SilentHandler(changed.function, node)


def _silent_handlers(function: Function) -> list[syntax.Node]:
    found, queries = [], function.queries
    for handler in function.find(_HANDLERS):
        parts = syntax.parts(handler)
        if parts and queries.catches_everything(handler) and _is_silent(parts[-1]):
            found.append(handler)
    for call in function.find(syntax.CALLS):
        if queries.suppresses_everything(call):
            found.append(call)
        elif callback := queries.error_callback(call):
            body = syntax.field(callback, "body")
            if body and _is_silent(body):
                found.append(callback)
    return found


def _is_silent(body: syntax.Node) -> bool:
    """Return whether a handler at most logs, and goes on with a fixed or unchanged value."""
    if any(syntax.find(body, THROWS)):
        return False
    others = (statement for statement in syntax.statements(body) if not is_logging(statement))
    return not any(any(syntax.find(statement, syntax.CALLS)) for statement in others)


def _run_without(handlers: Sequence[_SilentHandler], context: GuardContext) -> _HiddenFailures:
    """Run each passing check of tests again, with the handlers in its folder made to rethrow."""
    hidden = _HiddenFailures()
    if not handlers or context.scratch is None:
        return hidden
    results = {result.check_id: result for result in context.results}
    for check in context.plan.checks:
        result = results.get(check.check_id)
        if not (result and result.tests and result.status == "pass"):
            continue
        nearby = [handler for handler in handlers if is_within(handler.path, check.cwd)]
        if not (files := _rethrowing_files(nearby)):
            continue
        logger.info(
            "guard: running %s without the new catch-all handlers in %s",
            check.check_id,
            ", ".join(files),
        )
        rerun = context.scratch.run(check, at="head", files=files)
        if rerun.status != "pass" and not rerun.tests:
            hidden.unanswered |= dict.fromkeys(nearby, rerun)
        passed = _passed_ids(result)
        failed = [test for test in rerun.tests or () if test.failed and test.id in passed]
        if not failed:
            continue
        base = context.scratch.run(check, at="base")
        if base.status == "error":
            hidden.unanswered |= dict.fromkeys(nearby, base)
        passed_at_base = _passed_ids(base)
        hidden.tests += filter(_shows_defect, failed)
        hidden.tests += (test for test in failed if test.id in passed_at_base)
    return hidden


def _passed_ids(result: Result) -> set[str]:
    return {test.id for test in result.tests or () if test.outcome == "passed"}


def _shows_defect(failure: TestCase) -> bool:
    """Return whether a test failed with an error that no caller is meant to get."""
    if matches_any_language(lambda queries: queries.null_errors, failure.message):
        return False
    output = failure.message + failure.detail
    return matches_any_language(lambda queries: queries.defect_errors, output)


def _rethrowing_files(handlers: Sequence[_SilentHandler]) -> dict[str, bytes | None]:
    """Return the handlers' files, with each handler replaced by one that lets errors out."""
    files: dict[str, bytearray] = {}
    for handler in sorted(handlers, key=lambda handler: -handler.node.start_byte):
        node = handler.node
        code = handler.function.queries.rethrowing(node)
        if code is None:
            continue
        if node.type not in syntax.CALLS:
            # Tracebacks must cite the lines of the real file.
            code += "\n" * (node.end_point[0] - node.start_point[0])
        if handler.path not in files:
            files[handler.path] = bytearray(handler.function.source.content)
        files[handler.path][node.start_byte : node.end_byte] = code.encode()
    return {path: bytes(content) for path, content in files.items()}
