"""How a language's tests assert, and what can keep an assertion from failing."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from tree_sitter import Node

from validate_core.host.languages import NEVER
from validate_core.toolkit.syntax.calls import Link, chain
from validate_core.toolkit.syntax.node_roles import CALLS


@dataclass(frozen=True)
class Obstacle:
    """Code that keeps an assertion from running, or its failure from counting."""

    node: Node
    #: Completes "the assertion …".
    effect: str
    #: It always has that effect, not just on some condition.
    certain: bool


class AssertionQueries:
    """The defaults are the words that most assertion libraries share.

    How strict an assertion is follows from the English words in its name, in every language.
    """

    #: Matches the whole of "owner.name" for a call that asserts. The owner may be empty.
    calls: str = (
        r"(assert|\w*Assert|Assertions)\..*"
        r"|.*\.(_*assert\w*|Should[A-Z]\w+|[vV]erify\w*|fail|raises)"
    )
    #: Calls that take the value under test, and that matchers follow.
    fluent_calls: tuple[str, ...] = ("expect", "assertThat", "assert_that", "that")
    #: Objects whose `expect` is one of those. Any other object's compares it with the arguments.
    namespaces: tuple[str, ...] = ()
    #: A matcher may be a property, which asserts without being called.
    matchers_are_properties: bool = False
    #: Methods that may follow an assertion, and that are no matchers.
    promise_methods: tuple[str, ...] = ()
    #: The dotted names of calls that end a test as passed.
    passing_calls: tuple[str, ...] = ()
    #: Matches the whole of "owner.name" for a call that fails a test, so that an `if` asserts.
    failing_calls: str = NEVER
    #: Matches the whole dotted name of a call in a condition that says if two values are equal.
    equality_calls: str = NEVER

    #: Which argument comes first: the expected value, perhaps a message, the code that must raise.
    expected_first: bool = False
    message_first: bool = False
    raising_code_first: bool = False

    #: Expected values that fit anything with the given parts.
    partial_matchers: tuple[str, ...] = ()
    #: Errors so general that expecting one says little.
    broad_errors: tuple[str, ...] = ("Exception", "Error")
    #: Keywords that give a tolerance, and those of them for which it is a share of the value.
    tolerance_keywords: tuple[str, ...] = ("delta", "tolerance")
    relative_tolerances: tuple[str, ...] = ()
    #: Assertions for which a whole number as the tolerance counts decimal places.
    decimal_places_calls: tuple[str, ...] = ()
    #: The dotted names of calls that only check a type.
    type_check_calls: tuple[str, ...] = ()
    #: Functions, members and operators that keep only a part of a value.
    lossy_names: tuple[str, ...] = ("len", "length", "size", "type", "round", "abs", "floor")

    #: Matches in the head of a catch clause that takes a failed assertion.
    catches_failures: str = r"\b(Assertion(Failed)?(Error|Exception)|Exception|Error)\b"
    #: Methods that hand a failure to a callback, and a pattern for the names of idle callbacks.
    catching_calls: tuple[str, ...] = ()
    silent_callbacks: str = NEVER
    #: Matches the whole of a name in an assertion that must be awaited.
    awaited_names: str = r".*Async"

    def plain_call(self, link: Link) -> Link:
        """Return one of `calls` under the usual name, and with only the usual arguments."""
        return link

    def matcher_links(self, matcher: Node) -> Sequence[Link]:
        """Return the links of the second argument of `assertThat(value, matcher)`.

        It looks inside `is(equalTo(3))`, and reads `notNullValue` as `notNull`.
        """
        links = chain(matcher)
        wrapped = links[0].arguments if links[0].name == "is" else ()
        if wrapped and wrapped[0].type in CALLS:
            links = chain(wrapped[0])
        return [replace(link, name=link.name.replace("NullValue", "Null")) for link in links]

    def obstacle(self, parent: Node, child: Node, function: Node) -> Obstacle | None:
        """Return what a construct of this language does to the assertions in its `child`.

        `function` is the test or the helper. Branches, loops and catch clauses are covered already.
        """
        return None
