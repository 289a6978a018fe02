"""How a language's tests put a mock in the place of real code."""

from __future__ import annotations

import re
from collections.abc import Container, Sequence

from tree_sitter import Node

from validate_core.host.languages import NEVER
from validate_core.toolkit.syntax.calls import Link, chain
from validate_core.toolkit.syntax.node_roles import FUNCTIONS
from validate_core.toolkit.syntax.nodes import field, text
from validate_core.toolkit.syntax.values import string


class MockQueries:
    """The defaults are the words that most mocking libraries share.

    A target is a pair: the module, class or object that owns what is replaced, and its name. The
    owner is empty for a name of the test's own file, and the name is empty for a whole module.
    """

    #: Matches the whole dotted name of a call that replaces what its arguments name.
    patching_calls: str = r"(.*\.)?(patch|stub|replace)"
    #: Matches the whole name of a method that tells a mock what to return.
    answering_calls: str = r"then(Return|Answer)|willReturn"
    #: Matches, ignoring case, in an assigned value that is a mock.
    mock_value: str = r"mock|stub|fake"
    #: Matches in the path of a file that replaces the module of the same name.
    module_mock_path: str = NEVER

    def call_target(self, call: Node) -> tuple[str, str] | None:
        """Return the target that a call replaces, or None."""
        links = chain(call)
        if len(links) > 1 and re.fullmatch(self.answering_calls, links[-1].name):
            return self.stubbed_target(links[:-1])
        if re.fullmatch(self.patching_calls, ".".join(link.name for link in links)):
            return self.named_target(links[-1])
        return None

    def named_target(self, link: Link) -> tuple[str, str] | None:
        """Return the target of `patch("shop.cart.total")` or `patch(cart, "total")`, or None."""
        first, second, *_ = [*map(string, link.arguments), None, None]
        # With two strings, `replace` is the method of a string.
        if first and re.fullmatch(r"\w+(\.\w+)+", first) and link.name != "replace":
            owner, name = first.split(".")[-2:]
            return owner, name
        if first is None and second:
            return chain(link.arguments[0])[-1].name, second
        return None

    def stubbed_target(self, links: Sequence[Link]) -> tuple[str, str] | None:
        """Return the target of the links before one of `answering_calls`, or None."""
        last = links[-1]
        if last.name in ("when", "given") and last.arguments:
            stubbed = chain(field(last.arguments[0], "body") or last.arguments[0])
            return stubbed[-2:][0].name, stubbed[-1].name
        if last.called and len(links) > 1:
            return links[-2].name, last.name
        return None

    def assignment_target(
        self, target: Node, value: Node, imported: Container[str]
    ) -> tuple[str, str] | None:
        """Return the target that an assignment replaces, or None."""
        names = [link.name for link in chain(target)]
        if not all(names):
            return None
        if len(names) == 1:
            return ("", names[0]) if names[0] in imported else None
        is_mock = value.type in FUNCTIONS or re.search(self.mock_value, text(value), re.IGNORECASE)
        if names[0] in imported or is_mock:
            return names[-2], names[-1]
        return None
