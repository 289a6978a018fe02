"""How a language's test files are read. See docs/api/test-queries.md."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from tree_sitter import Node

from validate_core.host.languages import NEVER
from validate_core.toolkit.syntax.assertions import AssertionQueries
from validate_core.toolkit.syntax.calls import Link, decorations, dotted
from validate_core.toolkit.syntax.definitions import Import, TestDefinition
from validate_core.toolkit.syntax.marks import MarkQueries
from validate_core.toolkit.syntax.mocks import MockQueries
from validate_core.toolkit.syntax.node_roles import CLASSES, FUNCTIONS, node_types
from validate_core.toolkit.syntax.nodes import ancestors, find, name_of, text, tokens
from validate_core.toolkit.syntax.outcomes import OutcomeQueries

if TYPE_CHECKING:
    from validate_core.toolkit.syntax.source import Source

_DECORATED = node_types("decorated")
# Enough of a definition's tokens to hold its first decoration or its name.
_HEADING_TOKENS = 4


class SuiteQueries:
    """Subclass it, and return an instance from `Language.suite_queries`.

    Attributes are data, with regular expressions as strings. Override a method only for a quirk.
    """

    assertions: AssertionQueries = AssertionQueries()
    marks: MarkQueries = MarkQueries()
    mocks: MockQueries = MockQueries()
    outcomes: OutcomeQueries = OutcomeQueries()

    #: A function is a test if its whole name matches the first, or a decoration's the second.
    test_name: str = NEVER
    test_decoration: str = NEVER
    title_separator: str = "."
    #: A second test of the same name takes the place of the first.
    redefinition_replaces: bool = False
    #: A test's parameters ask for set-up, which may be the whole point of an empty test.
    takes_fixtures: bool = True
    #: Matches in the path of a file whose tests are only type-checked, and never run.
    type_test_path: str = NEVER

    #: Decorations that each give a test one case.
    row_decorations: tuple[str, ...] = ()
    #: Calls and decorations that give a test a table of cases, with that argument's position.
    table_calls: Mapping[str, int] = {}

    #: The types of the nodes whose members are compared one by one, even if they hold no test.
    container_types: tuple[str, ...] = ()
    #: Match in the path of a file that sets a run up, and of any other that loads unasked.
    setup_path: str = r"[sS]etup"
    autoloaded_path: str = NEVER
    #: How the names of the definitions start that choose the tests to run.
    selection_hooks: tuple[str, ...] = ()
    #: Functions that import a module.
    import_calls: tuple[str, ...] = ()

    def respell(self, content: bytes) -> bytes:
        """Return code of the same length to parse instead, such as with macros written as calls."""
        return content

    def find_tests(self, source: Source) -> Iterable[TestDefinition]:
        """Yield the file's tests in order, whatever the file is called."""
        for function in find(source.root, FUNCTIONS, prune=FUNCTIONS):
            if not self.is_test(function):
                continue
            groups = tuple(each for each in ancestors(function) if each.type in CLASSES)[::-1]
            parent = function.parent
            whole = parent if parent and parent.type in _DECORATED else function
            suite = tuple(map(name_of, groups))
            yield TestDefinition(source, name_of(function), suite, groups, whole, function)

    def is_test(self, function: Node) -> bool:
        """Return whether a function is a test."""
        if re.fullmatch(self.test_name, name_of(function)):
            return True
        names = map(dotted, decorations(function))
        return any(re.fullmatch(self.test_decoration, name) for name in names)

    def test_regions(self, source: Source) -> Sequence[Node]:
        """Return, in order, the parts of a product file that are there only for its tests."""
        return ()

    def with_doc_tests_of(self, before: Source, after: Source) -> bytes | None:
        """Return `after` with the tests in `before`'s comments, or None if it has them all."""
        return None

    def aliased_tests(self, source: Source) -> Mapping[str, Node]:
        """Return, by title, the calls that look like tests but are to an unknown function."""
        return {}

    def is_hidden_by_move(self, before: TestDefinition, after: TestDefinition) -> bool | None:
        """Return whether the runner no longer finds a test, or None if the file's name decides."""
        return None

    def table_arguments(self, link: Link) -> Sequence[Node]:
        """Return the arguments of a call or a decoration that may be tables of cases."""
        position = self.table_calls.get(link.name)
        if position is None:
            return ()
        return [*link.arguments[position : position + 1], *link.keywords.values()]

    def is_hook(self, name: str, definition: Node) -> bool:
        """Return whether a new definition may take effect although no test names it."""
        is_decorated = text(definition).startswith(("[", "@"))
        return is_decorated or name.lower().startswith(("setup", "teardown", "__"))

    def runs_before_tests(self, definition: Node) -> bool:
        """Return whether a function runs before, or around, each test in its scope."""
        heading = " ".join(tokens(definition)[:_HEADING_TOKENS]).lower()
        return "setup" in heading or "before" in heading

    def read_import(self, statement: Node) -> Import | None:
        """Return what a node with the role "imports" imports, or None if it is no import."""
        module = re.findall(r"[\w.*]+", text(statement))[-1]
        name = module.rpartition(".")[2].replace("*", module)
        return Import(statement, module, {name: statement})

    def module_name(self, module: str) -> str:
        """Return the last name of an imported module or of a path: "cart" for "shop.cart"."""
        return re.split(r"[./]", module)[-1]
