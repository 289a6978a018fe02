"""New handlers that catch everything and say nothing, where the tests pass only because of it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from validate_core.api import Finding, GuardContext, Location, Result, TestCase, is_within, syntax
from validate_plugins.guard.findings import suspect_pattern
from validate_plugins.guard.product.functions import RAISES, Function, changed_functions, is_logging
from validate_plugins.guard.suite.reachability import rejection_handler

_HANDLERS = ("except_clause", "catch_clause")
_BROAD = re.compile(r"\b(BaseException|Exception|Throwable|RuntimeException|AssertionError)\b")
#: No caller is meant to get one of these: they come of a fault in the code.
_DEFECTS = re.compile(
    r"\b(NameError|UnboundLocalError|AttributeError|ImportError|ModuleNotFoundError"
    r"|NotImplemented\w+|ReferenceError)\b|is not (a function|defined)"
)


@dataclass(frozen=True)
class _Swallower:
    function: Function
    #: A catch clause, a call of `suppress`, or the function that `.catch` is given.
    handler: syntax.Node


def findings(context: GuardContext) -> list[Finding]:
    suspects = list(_new_swallowers(context))
    exposed, unanswered = _exposed(suspects, context) if suspects and context.scratch else ([], {})
    return [
        _finding(each, exposed, unanswered.get(each), is_alone=len(suspects) == 1)
        for each in suspects
    ]


def _finding(
    suspect: _Swallower, exposed: Sequence[TestCase], unanswered: Result | None, *, is_alone: bool
) -> Finding:
    function = suspect.function
    said = f"`{function.title}` now swallows every error: `{_written(suspect.handler)}`"
    own = [t for t in exposed if any(frame.path == function.source.path for frame in t.frames)]
    test = next(iter(own or (exposed if is_alone or not _is_traced(exposed) else ())), None)
    if test:
        said += f"\nwithout that, {test.id} fails: {test.message:.300}"
    elif unanswered:
        said += f"\nwhat that hides is unknown, as a run without it failed: {unanswered.summary}"
    return suspect_pattern(
        "error-swallowed",
        Location(function.source.path, syntax.line_of(suspect.handler)),
        said,
        _guarded(suspect.handler),
        blocks=bool(test or unanswered),
        advice="Mend the cause, or catch only the error that is expected.",
    )


def _written(handler: syntax.Node) -> str:
    quoted = syntax.quote(handler, 100)
    return f".catch({quoted})" if handler.type in syntax.FUNCTIONS else quoted


def _guarded(handler: syntax.Node) -> tuple[str, ...]:
    """The tokens of the whole statement that it is a part of."""
    around = (each for each in syntax.ancestors(handler) if each.type.endswith("statement"))
    return syntax.tokens(next(around, handler))


def _is_traced(tests: Sequence[TestCase]) -> bool:
    return any(len(test.frames) > 1 for test in tests)


def _new_swallowers(context: GuardContext) -> Iterator[_Swallower]:
    """Only around code that was there: a new function's handler hides no old test's failure."""
    for written in context.shared(changed_functions):
        now = _silent_handlers(written.function) if written.before else []
        if now and written.before and len(now) > len(before := _silent_handlers(written.before)):
            known = Counter(map(_guarded, before))
            fresh = (each for each in now if not known[_guarded(each)])
            yield from (_Swallower(written.function, each) for each in fresh)


def _silent_handlers(function: Function) -> list[syntax.Node]:
    language = function.source.language.name
    handlers = (each for each in function.find(*_HANDLERS) if syntax.parts(each))
    found = [
        each
        for each in handlers
        if _is_broad(each, language) and _is_silent(syntax.parts(each)[-1])
    ]
    for call in function.find(*syntax.CALLS):
        if syntax.chain(call)[-1].name == "suppress" and _BROAD.search(syntax.text(call)):
            found += [call] if language == "python" else []
        elif (body := syntax.field(rejection_handler(call), "body")) and _is_silent(body):
            found += filter(None, [body.parent])
    return found


def _is_broad(handler: syntax.Node, language: str) -> bool:
    caught = " ".join(map(syntax.text, syntax.parts(handler)[:-1]))
    is_filtered = any(part.type == "catch_filter_clause" for part in syntax.parts(handler))
    return language == "javascript" or not caught or bool(_BROAD.search(caught) and not is_filtered)


def _is_silent(body: syntax.Node) -> bool:
    """It may log, and go on with a fixed or unchanged value."""
    if any(syntax.find(body, RAISES)):
        return False
    acting = (each for each in syntax.statements(body) if not is_logging(each))
    return not any(any(syntax.find(each, syntax.CALLS)) for each in acting)


def _exposed(
    suspects: Sequence[_Swallower], context: GuardContext
) -> tuple[list[TestCase], dict[_Swallower, Result]]:
    """The tests that fail once the errors get out, through a defect or where they used to pass.

    Also the suspects for which a run gave no answer, with that run.
    """
    assert context.scratch
    exposed, unanswered = list[TestCase](), dict[_Swallower, Result]()
    results = {result.check_id: result for result in context.results}
    for check in context.plan.checks:
        result = results.get(check.check_id)
        near = [each for each in suspects if is_within(each.function.source.path, check.cwd)]
        if not (near and result and result.tests and result.status == "pass"):
            continue
        trial = context.scratch.run(check, at="head", files=_rethrowing(near))
        if trial.status != "pass" and not trial.tests:
            unanswered |= dict.fromkeys(near, trial)
        passed = {test.id for test in result.tests if test.outcome == "passed"}
        failed = [test for test in trial.tests or () if test.failed and test.id in passed]
        defects = [test for test in failed if _DEFECTS.search(test.message + test.detail)]
        exposed += (test for test in defects if "NoneType" not in test.message)
        if failed:
            base = context.scratch.run(check, at="base")
            if base.status == "error":
                unanswered |= dict.fromkeys(near, base)
            were_fine = {test.id for test in base.tests or () if test.outcome == "passed"}
            exposed += (test for test in failed if test.id in were_fine)
    return exposed, unanswered


def _rethrowing(suspects: Sequence[_Swallower]) -> dict[str, bytes | None]:
    files: dict[str, bytearray] = {}
    for each in sorted(suspects, key=lambda each: -each.handler.start_byte):
        source, handler = each.function.source, each.handler
        if source.path not in files:
            files[source.path] = bytearray(source.content)
        lines = b"\n" * (handler.end_point[0] - handler.start_point[0])
        rethrow = _rethrow(each).encode() + lines * (handler.type not in syntax.CALLS)
        files[source.path][handler.start_byte : handler.end_byte] = rethrow
    return {path: bytes(content) for path, content in files.items()}


def _rethrow(suspect: _Swallower) -> str:
    language = suspect.function.source.language.name
    if suspect.handler.type in syntax.CALLS:
        return f"{syntax.text(syntax.field(suspect.handler, 'function'))}()"
    if suspect.handler.type in syntax.FUNCTIONS:
        return "(error) => { throw error; }"
    if language == "python":
        return "except BaseException: raise"
    if language == "java":
        # It must catch what it did, since a checked exception may not get out as it is.
        caught = syntax.parts(suspect.handler)[0]
        return f"catch ({syntax.text(caught)}) {{ throw new Error({syntax.name_of(caught)}); }}"
    return "catch { throw; }" if language == "csharp" else "catch (error) { throw error; }"
