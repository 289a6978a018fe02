"""The assertions in a piece of code, in the common libraries of four languages."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from validate_core.api import syntax
from validate_plugins.guard.suite.strength import (
    Assertion,
    Strength,
    of_comparison,
    of_condition,
    of_raising,
    verb_of,
)

_STARTERS = frozenset({"expect", "assertThat", "assert_that", "assertThatThrownBy", "that"})
_OWNERS = re.compile(r"assert|\w*Assert|Assertions")
_VERB = re.compile(r"_*assert\w*|Should[A-Z]\w+|[vV]erify\w*|Received|fail")
_PYTEST = frozenset({"raises", "warns"})
_AVA = frozenset(
    [
        "is",
        "not",
        "true",
        "false",
        "truthy",
        "falsy",
        "ok",
        "equal",
        "same",
        "deepEqual",
        "throws",
        "throwsAsync",
    ]
)
_LINKING = re.compile(r"to|be|been|is|that|which|and|has|have|with|at|of|deep|as|resolves", re.I)
_NEGATIONS = ("not", "Not")


def assertions_in(code: syntax.Node | None, language: str) -> list[Assertion]:
    found: list[Assertion] = []
    inner: set[int] = set()
    for node in syntax.walk(code) if code else ():
        if node.type == "assert_statement" and syntax.parts(node):
            found += of_condition(node, syntax.parts(node)[0])
        elif node.type == "if_statement" and (failing := _throws_when(node, code)):
            found += of_condition(node, failing, holds=False)
        elif node.id not in inner and (node.type in syntax.CALLS or _is_bare_member(node)):
            links = syntax.chain(node)
            inner.update(link.node.id for link in links if link.node)
            found += _of_chain(node, links, language)
    return found


def _throws_when(branch: syntax.Node, code: syntax.Node | None) -> syntax.Node | None:
    """The condition of `if (total != 3) throw …`, an assertion written out."""
    condition, done = (
        syntax.field(branch, "condition"),
        syntax.statements(syntax.field(branch, "consequence")),
    )
    only_throws = [each.type for each in done] in (["throw_statement"], ["raise_statement"])
    if not (only_throws and condition and syntax.operator(syntax.unwrap(condition))):
        return None
    return (
        None
        if any(a.type in syntax.FUNCTIONS for a in syntax.ancestors(branch, until=code))
        else condition
    )


def _is_bare_member(node: syntax.Node) -> bool:
    """Such as `expect(done).to.be.true`."""
    holder = node.parent if node.type == "member_expression" else None
    return holder is not None and holder.type == "expression_statement"


def _of_chain(
    node: syntax.Node, links: Sequence[syntax.Link], language: str
) -> Iterator[Assertion]:
    # What follows handles the assertion's promise, and is no matcher.
    while links[1:] and links[-1].name in ("catch", "then", "finally"):
        links = links[:-1]
    for index, link in enumerate(links):
        before, rest = links[index - 1] if index else None, links[index + 1 :]
        owner = before.name if before else ""
        if link.name == "expect" and link.called and owner not in ("", "chai", "t"):
            # supertest: each `.expect(…)` of a request stands for itself.
            yield from _of_response(link)
        elif link.name in _STARTERS and len(link.arguments) == 1:
            yield from _of_fluent(node, link.arguments[0], rest, link)
            return
        elif link.name in ("should", "Should") and before and before.node:
            yield from _of_fluent(node, before.node, rest, link)
            return
        elif link.called and _is_verb(link.name, owner):
            yield from _of_call(node, link, before, language)
            return


def _is_verb(name: str, owner: str) -> bool:
    is_known = (owner, True) in (("pytest", name in _PYTEST), ("t", name in _AVA))
    return bool(is_known or _VERB.fullmatch(name) or _OWNERS.fullmatch(owner) or name == "raises")


def _of_response(link: syntax.Link) -> Iterator[Assertion]:
    for argument in link.arguments:
        if link.node and syntax.text(argument) != "done" and argument.type not in syntax.FUNCTIONS:
            strength = Strength.PART if argument.type == "regex" else Strength.EXACT
            yield Assertion(argument, syntax.tokens(argument), strength, "equal", None, argument)


def _of_fluent(
    node: syntax.Node, subject: syntax.Node, rest: Sequence[syntax.Link], start: syntax.Link
) -> Iterator[Assertion]:
    matchers = [
        link
        for link in rest
        if link is rest[-1] or (link.called and not _LINKING.fullmatch(link.name))
    ]
    is_negated = any(link.name in _NEGATIONS for link in rest)
    if not matchers:
        # Unless it is a statement, a matcher may be applied to it elsewhere.
        is_dropped = node.parent is not None and node.parent.type == "expression_statement"
        does_nothing = is_dropped and start.name != "assertThatThrownBy"
        yield Assertion(
            node, syntax.tokens(node), Strength.NOTHING if does_nothing else Strength.PART
        )
    for link in matchers:
        relation, strength = verb_of(link.name)
        said = [word for argument in link.arguments for word in syntax.tokens(argument)]
        key = (*syntax.tokens(subject), "not" * is_negated, link.name, *said)
        made = Assertion(node, key, strength, relation, subject)
        if not link.called and re.match(r"to[A-Z]", link.name):
            yield replace(made, strength=Strength.NOTHING)
        elif relation in ("true", "false"):
            holds = (relation == "true") != is_negated
            is_strict = link.name.lower().endswith(("true", "false"))
            for each in of_condition(node, subject, holds):
                is_plain = is_strict and each.strength == Strength.TRUTH
                yield replace(each, strength=Strength.EXACT, key=key) if is_plain else each
        elif is_negated:
            is_partial = relation in ("contains", "raises") or "Called" in link.name
            yield replace(made, strength=Strength.PART if is_partial else Strength.PRESENCE)
        elif relation == "raises":
            yield of_raising(made, link.arguments, link)
        elif _is_about_a_condition(subject, link, relation):
            yield from of_condition(node, subject, bool(syntax.truth(link.arguments[0])))
        else:
            yield of_comparison(made, relation, strength, [subject, *link.arguments], link)


def _is_about_a_condition(subject: syntax.Node, link: syntax.Link, relation: str) -> bool:
    """As in `expect(total > 0).toBe(true)`."""
    is_boolean = [syntax.text(argument) for argument in link.arguments] in (["true"], ["false"])
    return relation == "equal" and is_boolean and syntax.unwrap(subject).type == "binary_expression"


def _of_call(
    node: syntax.Node, link: syntax.Link, before: syntax.Link | None, language: str
) -> Iterator[Assertion]:
    relation, strength = verb_of(link.name)
    operands = list(link.arguments)
    if link.name.startswith("Should") and before and before.node:
        operands.insert(0, before.node)
    elif language == "java" and operands[1:] and syntax.string(operands[0]) is not None:
        # JUnit 4 takes its message first.
        has_message = relation in ("true", "false") or (
            operands[2:] and not syntax.string(operands[2])
        )
        operands = operands[1:] if has_message else operands
    made = Assertion(node, syntax.tokens(node), strength, relation, next(iter(operands), None))
    if link.name.lower() == "fail" or strength == Strength.NOTHING:
        yield replace(made, subject=None)
    elif (
        link.name in ("That", "assertThat") and operands[1:] and syntax.string(operands[1]) is None
    ):
        yield from _of_constraint(node, operands[0], operands[1])
    elif relation in ("true", "false") and operands:
        yield from of_condition(node, operands[0], relation == "true")
    elif relation == "raises":
        errors = operands[1:] if language == "javascript" else operands
        yield of_raising(
            replace(made, subject=None), [e for e in errors if e.type not in syntax.FUNCTIONS], link
        )
    else:
        is_junit_order = language in ("java", "csharp") and not link.name.startswith("Should")
        if is_junit_order and relation == "equal" and operands[1:]:
            operands[:2] = operands[1], operands[0]
        yield of_comparison(made, relation, strength, operands, link)


def _of_constraint(
    node: syntax.Node, subject: syntax.Node, constraint: syntax.Node
) -> Iterator[Assertion]:
    """NUnit's `Is.EqualTo(3)` and Hamcrest's `is(equalTo(3))`."""
    links = [link for link in syntax.chain(constraint) if link.name != "Within"]
    if not links:
        return
    wrapped = links[0].arguments if links[0].name == "is" else ()
    if wrapped and wrapped[0].type in syntax.CALLS:
        links = syntax.chain(wrapped[0])
    yield from _of_fluent(
        node,
        subject,
        [replace(link, name=link.name.replace("NullValue", "Null")) for link in links],
        links[0],
    )
