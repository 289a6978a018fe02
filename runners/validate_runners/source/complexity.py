"""How many paths a function has, how hard it is to follow, and how deep it nests."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from validate_core.api import SourceQueries, syntax
from validate_runners.source.code_file import CodeFile

_AND_OR = ("&&", "||", "and", "or")
_BRANCHING_OPERATORS = (*_AND_OR, "??")
#: The fields of a structure that are read before it is entered.
_HEADS = ("condition", "subject", "initializer", "left", "right", "value")


class _Step(NamedTuple):
    """A node, with the number of structures and functions around it."""

    node: syntax.Node
    nesting: int


def cyclomatic(file: CodeFile, function: syntax.Node) -> int:
    """Return McCabe's number: one, and one more for each decision."""
    queries = file.queries
    decisions = {*queries.ifs, *queries.loops, *queries.handlers, *queries.ternaries}
    decisions.update(queries.else_ifs)
    count = 1
    for node in _own_nodes(queries, function):
        kind = node.type
        if kind in decisions:
            count += 1
        elif kind in queries.cases or kind in queries.other_branches:
            count += queries.adds_path(node)
        elif kind in queries.logical_operations:
            count += sum(child.type in _BRANCHING_OPERATORS for child in node.children)
    return count


def cognitive(file: CodeFile, function: syntax.Node) -> int:
    """Return SonarSource's measure: each break in the flow costs one, and more where nested."""
    queries = file.queries
    steps = list(_steps(queries, function, enters_functions=False))
    has_branches = any(_is_structure(queries, step.node) for step in steps)
    if not queries.is_wrapper(function, has_branches):
        steps = list(_steps(queries, function, enters_functions=True))
    return sum(_cost(queries, step) for step in steps) + _is_recursive(file, function, steps)


def nesting_depth(file: CodeFile, function: syntax.Node) -> int:
    """Return how many branches, loops and handlers lie around its innermost statement."""
    queries = file.queries
    steps = _steps(queries, function, enters_functions=False)
    blocks = (s for s in steps if _is_structure(queries, s.node))
    return max((s.nesting + 1 for s in blocks if s.node.type not in queries.ternaries), default=0)


def _own_nodes(queries: SourceQueries, function: syntax.Node) -> Iterator[syntax.Node]:
    body = queries.body(function)
    if body and body.type not in queries.functions:
        yield from syntax.walk(body, prune=queries.functions)


def _steps(
    queries: SourceQueries, function: syntax.Node, enters_functions: bool
) -> Iterator[_Step]:
    body = queries.body(function)
    pending = [_Step(body, 0)] if body else []
    while pending:
        node, nesting = step = pending.pop()
        yield step
        kind = node.type
        if kind in queries.functions and not enters_functions:
            continue
        children = [child for child in node.named_children if child.child_count]
        if kind in queries.functions or kind in queries.lambdas:
            pending += (_Step(child, nesting + enters_functions) for child in children)
        elif _is_structure(queries, node) or kind in queries.else_ifs:
            level = [syntax.field(node, name) for name in _HEADS]
            level += _continuations(queries, node)
            pending += (_Step(child, nesting + (child not in level)) for child in children)
        elif kind == "else_clause" and node.parent and node.parent.type in queries.ifs:
            pending += (_Step(c, nesting + (c.type not in queries.ifs)) for c in children)
        else:
            pending += (_Step(child, nesting) for child in children)


def _continuations(queries: SourceQueries, node: syntax.Node) -> list[syntax.Node]:
    """Return the further branches of an `if`, which are no deeper than it is."""
    branches = node.children_by_field_name("alternative") if node.type in queries.ifs else ()
    return [each for each in branches if each.type in queries.ifs or each.type.endswith("_clause")]


def _is_structure(queries: SourceQueries, node: syntax.Node) -> bool:
    groups = (queries.ifs, queries.loops, queries.switches, queries.handlers, queries.ternaries)
    kind = node.type
    return any(kind in group for group in groups)


def _cost(queries: SourceQueries, step: _Step) -> int:
    node, kind = step.node, step.node.type
    if kind in queries.ifs:
        # Each `else` and `else if` costs one, at any depth.
        further = len(node.children_by_field_name("alternative"))
        return further if _is_else_if(queries, node) else further + 1 + step.nesting
    if _is_structure(queries, node):
        return 1 + step.nesting
    if kind == "else_clause":
        return node.parent is not None and node.parent.type not in queries.ifs
    if kind in queries.jumps:
        labels = (each for each in node.named_children if not each.type.endswith("comment"))
        return kind.startswith("goto") or any(_is_label(each) for each in labels)
    return _operator_runs(queries, node) if kind in queries.logical_operations else 0


def _is_label(node: syntax.Node) -> bool:
    # A `break` that is an expression may have a value instead.
    is_statement = node.parent is not None and node.parent.type.endswith("_statement")
    return is_statement or node.type == "label"


def _is_else_if(queries: SourceQueries, node: syntax.Node) -> bool:
    parent = node.parent
    if parent is None or parent.type == "else_clause":
        return parent is not None
    return parent.type in queries.ifs and syntax.field(parent, "alternative") == node


def _operator_runs(queries: SourceQueries, node: syntax.Node) -> int:
    """Return the runs of like operators in the condition of which `node` is the outermost part."""
    outer = next((a for a in syntax.ancestors(node) if not _is_bracket(a)), None)
    if not _is_and_or(queries, node) or (outer and _is_and_or(queries, outer)):
        return 0
    runs, last, pending = 0, "", [node]
    while pending:
        part = pending.pop()
        if part.type in _AND_OR:
            runs, last = runs + (part.type != last), part.type
        elif _is_bracket(part) or _is_and_or(queries, part):
            pending += part.children[::-1]
    return runs


def _is_bracket(node: syntax.Node) -> bool:
    return node.type == "parenthesized_expression"


def _is_and_or(queries: SourceQueries, node: syntax.Node) -> bool:
    return node.type in queries.logical_operations and any(c.type in _AND_OR for c in node.children)


def _is_recursive(file: CodeFile, function: syntax.Node, steps: list[_Step]) -> bool:
    queries = file.queries
    name = syntax.text(queries.name(function))
    spellings = {name}
    if queries.owner(function):
        declared = syntax.parts(syntax.field(function, "receiver"))
        receivers = ("self", "this", "cls", "Self", *map(syntax.name_of, declared))
        spellings = {f"{each}.{name}" for each in receivers}
        spellings |= {name} if queries.has_implicit_receiver else set()
    calls = (step.node for step in steps if step.node.type in syntax.CALLS)
    named = (c for c in calls if syntax.text(syntax.field(c, "function", "name")).endswith(name))
    if not (name and any(syntax.dotted(call) in spellings for call in named)):
        return False
    # It may as well call an overload.
    namesakes = [each for each in file.functions if syntax.name_of(each) == name]
    return not (queries.has_implicit_receiver and namesakes[1:])
