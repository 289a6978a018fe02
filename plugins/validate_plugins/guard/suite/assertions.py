"""Finding the assertions in a piece of code."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from validate_core.api import NEVER, syntax
from validate_plugins.guard.suite.node_kinds import (
    THROWS,
    enclosing_function,
    is_if_statement,
    is_statement,
)
from validate_plugins.guard.suite.strength import (
    Assertion,
    Relation,
    Strength,
    of_comparison,
    of_condition,
    of_raising,
    verb_of,
)

_ASSERT_STATEMENTS = syntax.node_types("assertions")
_MEMBERS = syntax.node_types("members")
_REGEXES = syntax.node_types("regexes")
# The words of a fluent assertion that only make it read like a sentence.
_LINKING = re.compile(r"to|be|been|is|that|which|and|has|have|with|at|of|deep|as|resolves", re.I)


def assertions_in(code: syntax.Node | None, source: syntax.Source) -> list[Assertion]:
    """Return the assertions in `code`, a part of `source`, in order."""
    queries = source.queries.assertions
    found: list[Assertion] = []
    in_a_chain: set[int] = set()
    for node in syntax.walk(code) if code else ():
        if node.type in _ASSERT_STATEMENTS and syntax.parts(node):
            found += of_condition(node, syntax.parts(node)[0], queries)
        elif is_if_statement(node) and (condition := _throwing_condition(node, code)):
            found += of_condition(node, condition, queries, holds=False)
        elif is_if_statement(node) and (failures := _failing_calls_under(node, queries)):
            found += of_condition(node, syntax.field(node, "condition") or node, queries, False)
            in_a_chain.update(call.id for call in failures)
        elif node.id not in in_a_chain and _is_failing_call(node, queries):
            found.append(Assertion(node, syntax.tokens(node), Strength.EXACT))
        elif node.id not in in_a_chain and _ends_a_chain(node, queries):
            links = syntax.chain(node)
            in_a_chain.update(link.node.id for link in links if link.node)
            found += _of_chain(node, links, queries)
    return found


def _throwing_condition(branch: syntax.Node, code: syntax.Node | None) -> syntax.Node | None:
    """Return the condition of `if (total != 3) throw …`, which is an assertion written out."""
    condition = syntax.field(branch, "condition")
    done = syntax.statements(syntax.field(branch, "consequence"))
    only_throws = len(done) == 1 and done[0].type in THROWS
    if not (only_throws and condition and syntax.operator(syntax.unwrap(condition))):
        return None
    return None if enclosing_function(branch, until=code) else condition


def _failing_calls_under(
    branch: syntax.Node, queries: syntax.AssertionQueries
) -> list[syntax.Node]:
    """Return the calls by which `if total != 3 { t.Fail() }` is an assertion written out."""
    done = map(syntax.unwrap, syntax.statements(syntax.field(branch, "consequence")))
    return [call for call in done if _is_failing_call(call, queries)]


def _is_failing_call(node: syntax.Node, queries: syntax.AssertionQueries) -> bool:
    if queries.failing_calls == NEVER or node.type not in syntax.CALLS or not is_statement(node):
        return False
    name = ".".join(["", *(link.name for link in syntax.chain(node))][-2:])
    return bool(re.fullmatch(queries.failing_calls, name) and not re.fullmatch(queries.calls, name))


def _ends_a_chain(node: syntax.Node, queries: syntax.AssertionQueries) -> bool:
    if node.type in syntax.CALLS:
        return True
    # Such as `expect(done).to.be.true`.
    return queries.matchers_are_properties and node.type in _MEMBERS and is_statement(node)


def _of_chain(
    node: syntax.Node, links: Sequence[syntax.Link], queries: syntax.AssertionQueries
) -> Iterator[Assertion]:
    while links[1:] and links[-1].name in queries.promise_methods:
        links = links[:-1]
    for index, link in enumerate(links):
        receiver = links[index - 1] if index else syntax.Link("")
        owner, rest = receiver.name, links[index + 1 :]
        is_expectation = link.name == "expect" and link.name in queries.fluent_calls
        if is_expectation and link.called and owner and owner not in queries.namespaces:
            yield from _of_expectations(link)
        elif link.name in queries.fluent_calls and len(link.arguments) == 1:
            yield from _of_fluent(node, link.arguments[0], link, rest, queries)
            return
        elif link.name in ("should", "Should") and receiver.node:
            yield from _of_fluent(node, receiver.node, link, rest, queries)
            return
        elif link.called and re.fullmatch(queries.calls, f"{owner}.{link.name}"):
            yield from _of_call(node, queries.plain_call(link), receiver, queries)
            return


def _of_expectations(link: syntax.Link) -> Iterator[Assertion]:
    """Yield an assertion for each value in `response.expect(200, "ok")`, but for a callback."""
    for argument in link.arguments:
        if syntax.text(argument) != "done" and argument.type not in syntax.FUNCTIONS:
            strength = Strength.PART if argument.type in _REGEXES else Strength.EXACT
            yield Assertion(argument, syntax.tokens(argument), strength, "equal", None, argument)


def _of_fluent(
    node: syntax.Node,
    subject: syntax.Node,
    start: syntax.Link,
    rest: Sequence[syntax.Link],
    queries: syntax.AssertionQueries,
) -> Iterator[Assertion]:
    """Yield an assertion for each matcher among `rest`, the links that follow `start`."""
    if not rest:
        # Unless it is a statement, a matcher may be applied to it elsewhere.
        does_nothing = is_statement(node) and verb_of(start.name)[0] != "raises"
        strength = Strength.NOTHING if does_nothing else Strength.PART
        yield Assertion(node, syntax.tokens(node), strength)
    is_negated = any(link.name in ("not", "Not") for link in rest)
    for link in rest:
        if link is rest[-1] or (link.called and not _LINKING.fullmatch(link.name)):
            yield from _of_matcher(node, subject, link, is_negated, queries)


def _of_matcher(
    node: syntax.Node,
    subject: syntax.Node,
    link: syntax.Link,
    is_negated: bool,
    queries: syntax.AssertionQueries,
) -> Iterator[Assertion]:
    relation, strength = verb_of(link.name)
    arguments = [word for argument in link.arguments for word in syntax.tokens(argument)]
    key = (*syntax.tokens(subject), "not" if is_negated else "", link.name, *arguments)
    assertion = Assertion(node, key, strength, relation, subject)
    if not link.called and re.match(r"to[A-Z]", link.name):
        # A matcher that is a method, and is never called.
        yield replace(assertion, strength=Strength.NOTHING)
    elif relation in ("true", "false"):
        holds = (relation == "true") != is_negated
        is_strict = link.name.lower().endswith(("true", "false"))
        for each in of_condition(node, subject, queries, holds):
            is_exact = is_strict and each.strength == Strength.TRUTH
            yield replace(each, strength=Strength.EXACT, key=key) if is_exact else each
    elif is_negated:
        is_partial = relation in ("contains", "raises") or "Called" in link.name
        yield replace(assertion, strength=Strength.PART if is_partial else Strength.PRESENCE)
    elif relation == "raises":
        yield of_raising(assertion, link.arguments, link, queries)
    elif relation == "equal" and _compares_a_condition(subject, link):
        yield from of_condition(node, subject, queries, bool(syntax.truth(link.arguments[0])))
    else:
        operands = [subject, *link.arguments]
        yield of_comparison(assertion, relation, strength, operands, queries, link)


def _compares_a_condition(subject: syntax.Node, link: syntax.Link) -> bool:
    """Return whether it has the shape of `expect(total > 0).toBe(true)`."""
    if [syntax.text(argument) for argument in link.arguments] not in (["true"], ["false"]):
        return False
    subject = syntax.unwrap(subject)
    return bool(syntax.operator(subject)) and len(syntax.parts(subject)) == 2


def _of_call(
    node: syntax.Node, link: syntax.Link, receiver: syntax.Link, queries: syntax.AssertionQueries
) -> Iterator[Assertion]:
    relation, strength = verb_of(link.name)
    operands = list(link.arguments)
    is_about_receiver = link.name.startswith("Should")
    if is_about_receiver and receiver.node:
        operands.insert(0, receiver.node)
    elif queries.message_first and _starts_with_message(operands, relation):
        del operands[0]
    assertion = Assertion(node, syntax.tokens(node), strength, relation, next(iter(operands), None))
    if link.name.lower() == "fail" or strength == Strength.NOTHING:
        yield replace(assertion, subject=None)
    elif (
        link.name in ("That", "assertThat") and operands[1:] and syntax.string(operands[1]) is None
    ):
        if matchers := queries.matcher_links(operands[1]):
            yield from _of_fluent(node, operands[0], link, matchers, queries)
    elif relation in ("true", "false") and operands:
        yield from of_condition(node, operands[0], queries, relation == "true")
    elif relation == "raises":
        details = operands[1:] if queries.raising_code_first else operands
        errors = [each for each in details if each.type not in syntax.FUNCTIONS]
        yield of_raising(replace(assertion, subject=None), errors, link, queries)
    else:
        if queries.expected_first and not is_about_receiver and relation == "equal":
            operands[:2] = reversed(operands[:2])
        yield of_comparison(assertion, relation, strength, operands, queries, link)


def _starts_with_message(operands: Sequence[syntax.Node], relation: Relation) -> bool:
    if len(operands) < 2 or syntax.string(operands[0]) is None:
        return False
    # A string in third place is the message of a library that takes it last.
    return relation in ("true", "false") or (len(operands) > 2 and not syntax.string(operands[2]))
