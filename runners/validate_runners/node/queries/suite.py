"""How to read tests written for jest, vitest, mocha, ava, tape, Playwright and `node:test`."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Mapping, Sequence

from validate_core.api import syntax
from validate_runners.node.queries.assertions import JavaScriptAssertions
from validate_runners.node.queries.marks import JavaScriptMarks
from validate_runners.node.queries.outcomes import JavaScriptOutcomes
from validate_runners.node.queries.test_calls import callback, declared_by, title

_SPECIFIERS = frozenset(
    {"import_specifier", "shorthand_property_identifier_pattern", "pair_pattern", "identifier"}
)
_MODULE_MOCK = re.compile(r"(jest|vi)\.(mock|doMock|unstable_mockModule)|(t\.)?mock\.module")


class JavaScriptMocks(syntax.MockQueries):
    patching_calls = rf"{syntax.MockQueries.patching_calls}|(.*\.)?mock\.method"
    answering_calls = rf"{syntax.MockQueries.answering_calls}|mock(Return|Impl|Resolved)\w*"
    mock_value = rf"{syntax.MockQueries.mock_value}|\.fn\("
    module_mock_path = r"__mocks__/"

    def call_target(self, call: syntax.Node) -> tuple[str, str] | None:
        links = syntax.chain(call)
        last = links[-1]
        if _MODULE_MOCK.fullmatch(".".join(link.name for link in links)):
            module = syntax.string(next(iter(last.arguments), None))
            return (QUERIES.module_name(module), "") if module else None
        # Without an implementation, `mock.method` only watches.
        if last.name == "method" and len(last.arguments) < 3:
            return None
        return super().call_target(call)

    def stubbed_target(self, links: Sequence[syntax.Link]) -> tuple[str, str] | None:
        if links[-1].name == "spyOn":
            return self.named_target(links[-1])
        # `jest.fn()` makes a new function, and replaces none.
        return None if links[0].name in ("jest", "vi") else super().stubbed_target(links)

    def assignment_target(
        self, target: syntax.Node, value: syntax.Node, imported: Container[str]
    ) -> tuple[str, str] | None:
        if syntax.chain(value)[0].name in ("require", "import"):
            return None
        found = super().assignment_target(target, value, imported)
        if found and found[0] == "prototype" and len(links := syntax.chain(target)) > 2:
            return links[-3].name, found[1]
        return found


class JavaScriptSuite(syntax.SuiteQueries):
    assertions = JavaScriptAssertions()
    marks = JavaScriptMarks()
    mocks = JavaScriptMocks()
    outcomes = JavaScriptOutcomes()

    title_separator = " > "
    table_calls = {"each": 0, "for": 0}
    autoloaded_path = r"__mocks__"
    type_test_path = r"-d\.ts$"
    import_calls = ("require",)

    def find_tests(self, source: syntax.Source) -> Iterable[syntax.TestDefinition]:
        groups: list[syntax.Node] = []
        end_of_last_test = 0
        for call in syntax.find(source.root, syntax.CALLS):
            declared = declared_by(call)
            if declared is None:
                continue
            groups = [group for group in groups if group.end_byte > call.start_byte]
            function = callback(call)
            # A bare `test.skip("why")` within a test is a statement of that test.
            is_statement = function is None and call.start_byte < end_of_last_test
            if declared == "test" and not is_statement:
                suite = tuple(map(title, groups))
                yield syntax.TestDefinition(
                    source, title(call), suite, tuple(groups), call, function
                )
                end_of_last_test = call.end_byte
            groups.append(call)

    def aliased_tests(self, source: syntax.Source) -> Mapping[str, syntax.Node]:
        found: dict[str, syntax.Node] = {}
        for call in syntax.find(source.root, syntax.CALLS):
            name = syntax.string(next(iter(syntax.chain(call)[-1].arguments), None))
            if name is not None and callback(call) and not declared_by(call):
                found.setdefault(name, call)
        return found

    def read_import(self, statement: syntax.Node) -> syntax.Import | None:
        inside = syntax.parts(statement)
        if statement.type == "import_statement":
            clause, module = next(iter(inside), None), syntax.field(statement, "source")
        elif len(inside) == 1:
            clause, value = syntax.assignment_sides(inside[0])
            first = syntax.chain(value)[0] if value else None
            if not (first and first.name == "require" and first.arguments):
                return None
            module = first.arguments[0]
        else:
            return None
        bound = {}
        for each in syntax.find(clause, _SPECIFIERS, prune=_SPECIFIERS) if clause else ():
            bound[syntax.text(syntax.field(each, "alias", "value", "name") or each)] = each
        return syntax.Import(statement, syntax.string(module) or "", bound)

    def module_name(self, module: str) -> str:
        return super().module_name(re.sub(r"(/index)?(\.[cm]?[jt]sx?)?$", "", module))


QUERIES = JavaScriptSuite()
