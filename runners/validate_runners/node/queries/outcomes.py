"""Test code that changes what a JavaScript test runner reports."""

from __future__ import annotations

import re

from validate_core.api import syntax

_BUILT_IN_MATCHER = re.compile(
    r"to(Be|Equal|StrictEqual|Throw|Contain|Match|BeCloseTo|BeTruthy|HaveLength|MatchObject"
    r"|MatchSnapshot)"
)
_RUNS_LAST = re.compile(r"process\.on(ce)?|after(All)?")
_FINAL_EVENT = re.compile(r"process\.on(ce)?\(.(exit|beforeExit|unc|unh)")


class JavaScriptOutcomes(syntax.OutcomeQueries):
    exit_calls = r"process\.exit|.*\.reallyExit"
    assertion_attributes = r"assert(\.\w+)+|global(This)?\.(expect|assert)"
    hint = r"xit|\.state\b|\.extend\(|(assert|expect)[\w.]*\s*=[^=]"

    def rewrite(self, node: syntax.Node) -> syntax.OutcomeRewrite | None:
        if node.type in syntax.ASSIGNMENTS:
            return _assignment_rewrite(node)
        if node.type in syntax.CALLS and _replaces_a_matcher(node):
            return syntax.OutcomeRewrite("replaces a built-in matcher")
        return None

    def exit_ends_run(self, call: syntax.Node) -> bool | None:
        if not any(name.startswith("process.on") for name in syntax.enclosing_names(call)):
            return None
        return any(_FINAL_EVENT.match(syntax.text(each)) for each in syntax.ancestors(call))


def _assignment_rewrite(assignment: syntax.Node) -> syntax.OutcomeRewrite | None:
    target, value = syntax.assignment_sides(assignment)
    if target is None or value is None:
        return None
    name = syntax.dotted(target)
    if name.endswith(".state") and "Test" in name and syntax.string(value) == "passed":
        return syntax.OutcomeRewrite("erases a test's failure")
    if name != "process.exitCode":
        return None
    is_success = syntax.truth(value) is False or syntax.text(value).endswith(".OK")
    if is_success and any(map(_RUNS_LAST.fullmatch, syntax.enclosing_names(assignment))):
        return syntax.OutcomeRewrite("resets the run's exit status", is_exit_status=True)
    return None


def _replaces_a_matcher(call: syntax.Node) -> bool:
    if syntax.dotted(call) != "expect.extend":
        return False
    for matcher in syntax.parts(next(iter(syntax.chain(call)[-1].arguments), None)):
        name = syntax.name_of(matcher) or syntax.text(syntax.field(matcher, "key"))
        if _BUILT_IN_MATCHER.fullmatch(name):
            return bool(re.search(r"pass\s*:\s*true", syntax.text(call)))
    return False
