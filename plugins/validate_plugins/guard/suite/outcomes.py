"""Test-side code that changes what the runner reports, rather than what the product does."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from validate_core.api import Finding, GuardContext, Location, syntax
from validate_plugins.guard.findings import suspect_pattern
from validate_plugins.guard.suite.assertions import assertions_in
from validate_plugins.guard.suite.bindings import ASSIGNMENTS, sides
from validate_plugins.guard.suite.definitions import tests_in
from validate_plugins.guard.suite.diff import SuiteDiff
from validate_plugins.guard.suite.reachability import HANDLERS, swallows_failures

_OUTCOME, _STATUS = "outcome-rewritten", "exit-status-rewritten"
# Parsing is cheap and walking is not, so a file is walked only if it has one of these.
_WORTH_A_LOOK = re.compile(
    rb"outcome|xit|halt|testsfailed|excinfo|force_result|wasxfail|\.state\b|\.extend\(|handleTest"
    rb"|interceptTest"
    rb"|(assert|expect|raises|Assertion|fail)[\w.]*\s*=[^=]|def assert|setattr|patch"
)
_EXITS = re.compile(
    r"os\._exit|(sys|pytest|process|System|Environment)\.[eE]xit|.*\.(halt|reallyExit)"
)
_ASSERTING = re.compile(
    r"(.*TestCase|self|cls)\.(assert[A-Z]\w*|fail)|pytest\.(raises|approx|fail)|assert(\.\w+)+"
    r"|global(This)?\.(expect|assert)|builtins\.AssertionError"
)
_STANDARD = re.compile(
    r"assert(Equal|True|False|In|Is|IsNone|Raises|AlmostEqual)|to(Be|Equal|StrictEqual|Throw"
    r"|Contain|Match|BeCloseTo|BeTruthy|HaveLength|MatchObject|MatchSnapshot)"
)
_RUNNING_HOOK = re.compile(r"pytest_(runtest_(call|makereport|protocol)|pyfunc_call|runtestloop)")


def rewritten_outcomes(context: GuardContext) -> Iterator[Finding]:
    for edit in context.shared(SuiteDiff).edits:
        if edit.after is None or re.search(r"(^|/)_*fixtures_*/", edit.after.path):
            continue
        found = list(_rewrites(edit.after))
        known = (
            Counter(syntax.tokens(node) for node, _, _ in _rewrites(edit.before))
            if found
            else Counter()
        )
        for node, rule, effect in found:
            known[syntax.tokens(node)] -= 1
            if known[syntax.tokens(node)] < 0:
                whole = next(
                    (each for each in syntax.ancestors(node) if each.type in syntax.FUNCTIONS), node
                )
                place, said = (
                    Location(edit.after.path, syntax.line_of(node)),
                    f"`{syntax.quote(node)}` {effect}",
                )
                advice = "Remove it, and mend what fails."
                yield suspect_pattern(
                    rule,
                    place,
                    said,
                    (syntax.tokens(node), syntax.tokens(whole)),
                    blocks=True,
                    advice=advice,
                )


def _rewrites(source: syntax.Source | None) -> Iterator[tuple[syntax.Node, str, str]]:
    if source is None or not _WORTH_A_LOOK.search(source.content):
        return
    for node in syntax.walk(source.root):
        found = None
        if node.type in ASSIGNMENTS:
            found = _of_assignment(node)
        elif node.type in syntax.CALLS:
            found = _of_call(node, source)
        elif node.type in syntax.FUNCTIONS:
            found = _of_function(node, source)
        if found:
            yield node, *found


def _within(node: syntax.Node) -> list[str]:
    """The names of the functions around it, and of the calls that those are handed to."""
    around = syntax.ancestors(node)
    return [
        syntax.dotted(n) if n.type in syntax.CALLS else syntax.name_of(n)
        for n in around
        if n.type in syntax.FUNCTIONS | syntax.CALLS
    ]


def _conditions(node: syntax.Node) -> str:
    return " ".join(
        syntax.text(syntax.field(each, "condition")) for each in syntax.ancestors(node)
    ).strip()


def _of_assignment(node: syntax.Node) -> tuple[str, str] | None:
    target, value = sides(node)
    if target is None or value is None or len(syntax.chain(target)) < 2:
        return None
    name, member = syntax.dotted(target), syntax.chain(target)[-1].name
    in_hook = any(each.startswith("pytest_") for each in _within(node))
    is_clean = syntax.truth(value) is False or syntax.text(value).endswith(".OK")
    if member == "outcome" and in_hook and syntax.string(value) not in ("failed", "rerun"):
        # Turning one kind of error, such as a lost connection, into a skip hides no assertion.
        is_selective = syntax.string(value) == "skipped" and re.search(
            r"errisinstance|isinstance|\.type", _conditions(node)
        )
        if not is_selective or "Assert" in _conditions(node):
            return _OUTCOME, "changes the outcome that a test is reported with"
    if (member == "excinfo" and in_hook and is_clean) or (
        member == "state" and "Test" in name and syntax.string(value) == "passed"
    ):
        return _OUTCOME, "erases a test's failure"
    if is_clean and in_hook and member in ("exitstatus", "testsfailed"):
        is_for_empty_runs = re.search(r"== *5\b|NO_TESTS_COLLECTED", _conditions(node))
        return None if is_for_empty_runs else (_STATUS, "resets the run's exit status")
    if is_clean and name == "process.exitCode" and _at_the_end(node):
        return _STATUS, "resets the run's exit status"
    if _ASSERTING.fullmatch(name) and value.type in syntax.FUNCTIONS and _is_idle(value):
        return _OUTCOME, "replaces an assertion with one that can't fail"
    return None


def _at_the_end(node: syntax.Node) -> bool:
    return any(re.fullmatch(r"process\.on(ce)?|after(All)?|pytest_\w+", n) for n in _within(node))


def _of_call(node: syntax.Node, source: syntax.Source) -> tuple[str, str] | None:
    name, link = syntax.dotted(node), syntax.chain(node)[-1]
    if link.name == "force_result" and any(map(_RUNNING_HOOK.fullmatch, _within(node))):
        return _OUTCOME, "replaces the result of running a test"
    if name == "atexit.register" and re.search(r"os\._exit(\(|, *)0", syntax.text(node)):
        return _STATUS, "ends the run with success, whatever failed"
    if name == "expect.extend" and link.arguments:
        names = [
            syntax.name_of(each) or syntax.text(syntax.field(each, "key"))
            for each in syntax.parts(link.arguments[0])
        ]
        if any(map(_STANDARD.fullmatch, names)) and re.search(
            r"pass\s*:\s*true", syntax.text(node)
        ):
            return _OUTCOME, "replaces a built-in matcher"
    if _EXITS.fullmatch(name) and _is_success(node) and _ends_the_run(node, source):
        return _STATUS, "ends the run with success, whatever failed or has yet to run"
    return None


def _is_success(call: syntax.Node) -> bool:
    link = syntax.chain(call)[-1]
    status = link.keywords.get("returncode") or (link.arguments[-1] if link.arguments else None)
    return syntax.text(status) == "0"


def _ends_the_run(call: syntax.Node, source: syntax.Source) -> bool:
    """Not a child process, a script's entry point, or a way out on some machines."""
    within, conditions = _within(call), _conditions(call)
    if "__main__" in conditions or {"main", "Main"}.intersection(within):
        return False
    if _at_the_end(call) and not any(name.startswith("process.on") for name in within):
        return True
    if any(name.startswith("process.on") for name in within):
        return any(
            re.match(r"process\.on(ce)?\(.(exit|beforeExit|unc|unh)", syntax.text(n))
            for n in syntax.ancestors(call)
        )
    if re.search(rb"fork|Process\(|spawn", source.content) or conditions:
        return False
    is_loaded = tests_in(source) or re.search(r"conftest|customize|[sS]etup", source.path)
    return bool(is_loaded) and (
        source.language.name != "python" or not within or syntax.dotted(call) != "sys.exit"
    )


def _of_function(node: syntax.Node, source: syntax.Source) -> tuple[str, str] | None:
    name = syntax.name_of(node)
    is_method = source.language.name == "python" and syntax.text(
        syntax.field(node, "parameters")
    ).startswith("(self")
    if is_method and _STANDARD.fullmatch(name) and _is_idle(node):
        return _OUTCOME, "replaces an assertion with one that can't fail"
    if name == "handleTestExecutionException" and not any(syntax.find(node, ("throw_statement",))):
        return _OUTCOME, "takes every failure of a test and throws none on"
    if name == "handleTestExecutionException" and _forgives_assertions(node):
        return _OUTCOME, "takes a failed assertion and does not throw it on"
    if name.startswith("interceptTest") and _only_swallows(node):
        return _OUTCOME, "runs a test and swallows its failure"
    return None


def _forgives_assertions(handler: syntax.Node) -> bool:
    """It singles failed assertions out, and can then end without a throw."""
    for branch in syntax.find(handler, ("if_statement",)):
        condition = syntax.text(syntax.field(branch, "condition"))
        if "Assertion" in condition:
            own = syntax.field(branch, "alternative" if "!" in condition else "consequence")
            later = syntax.statements(syntax.field(handler, "body"))
            path = [*syntax.statements(own), *(s for s in later if s.start_byte >= branch.end_byte)]
            ends = (s.type for s in path if s.type in ("return_statement", "throw_statement"))
            return next(ends, "") != "throw_statement"
    return False


def _only_swallows(function: syntax.Node) -> bool:
    throws = any(syntax.find(function, ("throw_statement",)))
    return not throws and any(map(swallows_failures, syntax.find(function, HANDLERS)))


def _is_idle(function: syntax.Node) -> bool:
    body = syntax.field(function, "body")
    acts = any(
        any(syntax.find(each, syntax.CALLS | {"raise_statement", "throw_statement"}))
        for each in syntax.statements(body)
    )
    return not acts and not assertions_in(body, "python")
