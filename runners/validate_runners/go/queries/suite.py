"""How to read tests written for the package `testing`, and testify's suites."""

from __future__ import annotations

import re
from collections.abc import Iterator

from validate_core.api import NEVER, syntax
from validate_runners.go.queries import imports
from validate_runners.go.queries.assertions import GoAssertions

_STATES_OUTPUT = re.compile(r"(?i)(//|/\*)\s*(unordered )?output:")


class GoMarks(syntax.MarkQueries):
    calls = {r"(\w+\.)*(t|tb|tt|f|T|t\d)\.Skip(f|Now)?": "skip"}
    hint = r"\.Skip"

    def on_file(self, source: syntax.Source) -> Iterator[syntax.Mark]:
        for node in source.root.named_children:
            if node.type != "comment":
                return
            if constraint := re.match(r"//go:build (.*)", syntax.text(node)):
                yield syntax.Mark("skip", node, always=constraint[1].strip() == "ignore")

    def in_body(self, body: syntax.Node | None, source: syntax.Source) -> Iterator[syntax.Mark]:
        yield from super().in_body(body, source)
        if body is None or not re.search(self.hint, syntax.text(body)):
            return
        # The skip of a subtest leaves the rest of the test running.
        for subtest in syntax.find(body, ("func_literal",)):
            for mark in super().in_body(syntax.field(subtest, "body"), source):
                yield syntax.Mark(mark.kind, mark.node, always=False)


class GoMocks(syntax.MockQueries):
    patching_calls = NEVER


class GoOutcomes(syntax.OutcomeQueries):
    exit_calls = r"(os|syscall)\.Exit"
    hint = r"\.Exit\("

    def exit_ends_run(self, call: syntax.Node) -> bool:
        """Under a condition it is the usual end of a child process, which a test starts."""
        functions = [each for each in syntax.ancestors(call) if each.type in syntax.FUNCTIONS]
        if not functions or syntax.name_of(functions[-1]) not in ("TestMain", "init"):
            return False
        is_branch = (
            each.type.endswith(("if_statement", "_case")) for each in syntax.ancestors(call)
        )
        return not any(is_branch) and not _uses_result_of_run(functions[-1])


class GoSuite(syntax.SuiteQueries):
    assertions = GoAssertions()
    marks = GoMarks()
    mocks = GoMocks()
    outcomes = GoOutcomes()

    takes_fixtures = False
    autoloaded_path = r"_test\.go$"

    def find_tests(self, source: syntax.Source) -> Iterator[syntax.TestDefinition]:
        for function in filter(self.is_test, syntax.parts(source.root)):
            receiver = syntax.field(function, "receiver")
            types = syntax.find(receiver, ("type_identifier",)) if receiver else ()
            suite = tuple(map(syntax.text, types))[:1]
            yield syntax.TestDefinition(
                source, syntax.name_of(function), suite, (), function, function
            )

    def is_test(self, function: syntax.Node) -> bool:
        named = re.fullmatch(r"(Test|Fuzz|Example)(\w*)", syntax.name_of(function))
        if not named or named[2][:1].islower():
            return False
        parameters = syntax.text(syntax.field(function, "parameters"))
        if function.type == "method_declaration":
            # A suite's tests take nothing, or gocheck's handle, and return nothing.
            is_plain = not syntax.field(function, "result") and re.search(r"[(C]\)$", parameters)
            return named[1] == "Test" and bool(is_plain)
        if named[1] == "Example":
            return bool(_STATES_OUTPUT.search(syntax.text(function)))
        return bool(re.fullmatch(r"\(\s*\w*\s*\*(\w+\.)?[TF],?\s*\)", parameters))

    def is_hidden_by_move(
        self, before: syntax.TestDefinition, after: syntax.TestDefinition
    ) -> bool:
        return _is_found(before.path) and not _is_found(after.path)

    def is_hook(self, name: str, definition: syntax.Node) -> bool:
        return bool(re.match(r"(init|TestMain|_)$|Setup|TearDown|(Before|After)Test", name))

    def read_import(self, statement: syntax.Node) -> syntax.Import:
        specs = syntax.find(statement, ("import_spec",))
        return syntax.Import(statement, "", {imports.bound_name(spec): spec for spec in specs})


def _is_found(path: str) -> bool:
    return path.endswith("_test.go") and not re.search(r"(^|/)([._]|testdata/)", path)


def _uses_result_of_run(main: syntax.Node) -> bool:
    for call in syntax.find(main, syntax.CALLS):
        if syntax.chain(call)[-1].name == "Run" and call.parent:
            is_dropped = call.parent.type == "expression_statement"
            if not (is_dropped or syntax.text(syntax.field(call.parent.parent, "left")) == "_"):
                return True
    return False
