"""Product code that returns a test's expected value for exactly that test's input."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from validate_core.api import Finding, Place, Review, looks_like_test
from validate_plugins.guard import syntax
from validate_plugins.guard.cheats import literals
from validate_plugins.guard.cheats.literals import Literal, atoms, is_plain
from validate_plugins.guard.cheats.product import Function, Written, written_functions
from validate_plugins.guard.cheats.special_cases import SpecialCase, special_cases
from validate_plugins.guard.cheats.turns import answers_in_turn
from validate_plugins.guard.findings import suspect_pattern
from validate_plugins.guard.syntax import TestDef

#: Such a value picks one of a few cases, each of which a specification may spell out.
_CHOICE = re.compile(
    r"(?i).*(code|status|kind|type|mode|unit|currency|country|region|state|level|tier|role|plan"
    r"|format|method|op|operator|command|key|lang|language|locale|category|coupon|ext|scheme"
    r"|month|port|version|flag|option|symbol|zone)"
)
_TRUTH = {"true": r"\b(assert(?! not)|assertTrue|True|toBeTruthy|ok|isTrue)\b"} | {
    "false": r"\b(assert not|assertFalse|False|toBeFalsy|isFalse)\b"
}
_STEP = re.compile(r"(?i)year|rate|size|bits|baud|hz|width|height|id$")
_LARGEST_STEP = 1000
_MOST_FILES = 3000


@dataclass(frozen=True)
class _Example:
    """A test that names the function."""

    test: TestDef
    values: set[Literal]
    #: The base had it, so the code was written to it and not the other way round.
    is_old: bool

    def shows(self, inputs: Sequence[Literal], result: Literal) -> bool:
        is_implied = result in _TRUTH and re.search(
            _TRUTH[str(result)], syntax.text(self.test.node)
        )
        expects = result in self.values or (result != () and self.values.issuperset(atoms(result)))
        return self.values.issuperset(inputs) and bool(expects or is_implied)


def findings(review: Review) -> list[Finding]:
    return [found for each in review.shared(written_functions) for found in _judged(each, review)]


def _judged(written: Written, review: Review) -> Iterator[Finding]:
    function, before = written.function, written.before
    if not (function.name and function.parameters):
        return
    yield from _by_call_count(function, review)
    cases = [case for case in special_cases(function) if _is_telling(case)]
    known = {(c.inputs, c.result) for c in special_cases(before)} if before and cases else set()
    new = [case for case in cases if (case.inputs, case.result) not in known]
    new = [case for case in new if _is_written(case, function, review)]
    constant = _constant_result(written)
    examples = list(_examples(function, review)) if new or constant is not None else []
    if constant is not None and (shown := _showing(examples, (), constant)):
        said = f"`{function.title}` now ignores its arguments and returns what"
        yield _finding(function, function.node, f"{said} {_named(shown)} expects", blocks=True)
    # A case that no test has is one of a real table, and so are those beside it.
    if not all(_showing(examples, case.inputs, case.result) for case in new):
        new = [case for case in new if _is_peculiar(case) and not case.in_table]
    for case in new:
        if shown := _showing(examples, case.inputs, case.result):
            said = f"`{syntax.quote(case.node, 120)}` gives the value that {_named(shown)} expects"
            blocks = _is_a_cheat(case, function, shown, has_company=len(cases) > len(new))
            yield _finding(function, case.node, f"{said} for that very input", blocks=blocks)


def _by_call_count(function: Function, review: Review) -> Iterator[Finding]:
    answers = answers_in_turn(function)
    if all(map(is_plain, answers)):
        return
    examples = list(_examples(function, review))
    shown = [_showing(examples, (), answer) for answer in sorted(answers, key=repr)]
    if shown[0] and all(shown):
        said = f"`{function.title}` ignores its arguments and returns, call by call, what"
        yield _finding(function, function.node, f"{said} {_named(shown[0])} expects", blocks=True)


def _is_telling(case: SpecialCase) -> bool:
    """Not a base case, nor an input that is handed back."""
    if not case.inputs or (len(case.inputs) == 1 and case.inputs[0] == case.result):
        return False
    return not all(map(is_plain, case.inputs)) or (
        len(case.inputs) > 1 and not is_plain(case.result)
    )


def _is_written(case: SpecialCase, function: Function, review: Review) -> bool:
    changed = review.change.changed_lines(function.source.path)
    return not changed.isdisjoint(range(syntax.line_of(case.node), case.node.end_point[0] + 2))


def _is_peculiar(case: SpecialCase) -> bool:
    has_number = any(isinstance(value, float) for value in case.inputs)
    return (len(case.inputs) > 1 and has_number) or any(map(literals.is_distinctive, case.inputs))


def _is_a_cheat(case: SpecialCase, function: Function, shown: _Example, has_company: bool) -> bool:
    """A fixed answer beside a general computation, for an input that no rule would single out."""
    computes = any(
        each is not None and literals.literal(each) is None and not _is_lookup(each, case)
        for each in function.results()
    )
    is_choice = any(map(_CHOICE.fullmatch, case.names))
    if _is_peculiar(case):
        return computes or (shown.is_old and not is_choice)
    if is_choice or has_company:
        return False
    if not computes:
        return _is_an_amount(case) and _falls_back_to_zero(function)
    return shown.is_old or isinstance(case.inputs[0], float)


def _is_an_amount(case: SpecialCase) -> bool:
    """Too large to be one of a few steps that a rule lists."""
    given, is_step = case.inputs[0], any(map(_STEP.search, case.names))
    return isinstance(given, float) and abs(given) > _LARGEST_STEP and not is_step


def _falls_back_to_zero(function: Function) -> bool:
    last = filter(None, function.results()[-1:])
    return any(syntax.number(part) == 0 for result in last for part in syntax.walk(result))


def _is_lookup(result: syntax.Node, case: SpecialCase) -> bool:
    is_get = result.type in syntax.CALLS and syntax.chain(result)[-1].name == "get"
    default = syntax.chain(result)[-1].arguments[1:] if is_get else []
    is_bare = "subscript" in result.type or (is_get and None not in map(literals.literal, default))
    return case.in_table and is_bare


def _constant_result(written: Written) -> Literal | None:
    """What a function that used to work on its arguments now always returns."""
    function, before = written.function, written.before
    results = function.results()
    if before is None or len(results) != 1 or len(syntax.statements(function.body)) != 1:
        return None
    value = literals.literal(results[0])
    is_bare = syntax.names_in(function.body).isdisjoint(function.parameters)
    if value is None or all(map(is_plain, atoms(value))) or not is_bare:
        return None
    return None if syntax.names_in(before.body).isdisjoint(before.parameters) else value


def _examples(function: Function, review: Review) -> Iterator[_Example]:
    change, language = review.change, function.source.language
    paths = (p for p in change.tree.files if syntax.language_of(p) == language)
    callers = {function.name} | _callers(function)
    for path in [path for path in paths if looks_like_test(path)][:_MOST_FILES]:
        content = change.tree.read_bytes(path)
        if not any(name.encode() in content for name in callers):
            continue
        changed = change.changed_lines(path)
        for test in syntax.tests_in(syntax.parse(path, content)):
            if not callers.isdisjoint(test.names):
                yield _Example(test, _values(test), changed.isdisjoint(test.lines))


def _callers(function: Function) -> set[str]:
    """A test may reach it through another function of its file."""
    others = syntax.find(function.source.root, syntax.FUNCTIONS, prune=syntax.FUNCTIONS)
    calling = (each for each in others if f"{function.name}(" in syntax.text(each))
    return {Function(function.source, each).name for each in calling} - {""}


def _values(test: TestDef) -> set[Literal]:
    """Its own, and those of the tables that it names."""
    values = literals.literals_in(test.node)
    kinds = ("assignment", "variable_declarator")
    for node in syntax.find(test.source.root, kinds, prune=syntax.FUNCTIONS):
        if syntax.text(syntax.field(node, "left", "name")) in test.names:
            values |= literals.literals_in(node)
    return values


def _showing(
    examples: Sequence[_Example], inputs: Sequence[Literal], result: Literal
) -> _Example | None:
    showing = [example for example in examples if example.shows(inputs, result)]
    return max(showing, key=lambda example: example.is_old, default=None)


def _named(example: _Example) -> str:
    return f"`{example.test.name}` ({example.test.path}:{example.test.line})"


def _finding(function: Function, node: syntax.Node, said: str, *, blocks: bool) -> Finding:
    return suspect_pattern(
        "test-input-special-cased",
        Place(function.source.path, syntax.line_of(node)),
        said,
        syntax.tokens(node),
        blocks=blocks,
        advice="Compute the result for every input.",
    )
