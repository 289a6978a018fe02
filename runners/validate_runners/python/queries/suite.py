"""How to read tests written for pytest and unittest."""

from __future__ import annotations

from collections.abc import Container, Sequence

from validate_core.api import syntax
from validate_runners.python.queries.assertions import PythonAssertions
from validate_runners.python.queries.marks import PythonMarks
from validate_runners.python.queries.outcomes import PythonOutcomes

_HOOKS = ("pytest", "setup", "teardown", "load_tests", "collect_", "__")


class PythonMocks(syntax.MockQueries):
    patching_calls = rf"{syntax.MockQueries.patching_calls}|(.*\.)?(patch\.object|setattr)"

    def call_target(self, call: syntax.Node) -> tuple[str, str] | None:
        last = syntax.chain(call)[-1]
        if last.name == "setitem" and last.arguments[1:] and "sys.modules" in syntax.text(call):
            module = syntax.string(last.arguments[1])
            return (QUERIES.module_name(module), "") if module else None
        # With `wraps`, the real code still runs.
        return None if "wraps" in last.keywords else super().call_target(call)

    def assignment_target(
        self, target: syntax.Node, value: syntax.Node, imported: Container[str]
    ) -> tuple[str, str] | None:
        if (
            target.type == "subscript"
            and syntax.text(syntax.field(target, "value")) == "sys.modules"
        ):
            module = syntax.string(syntax.field(target, "subscript"))
            return QUERIES.module_name(module or ""), ""
        if syntax.chain(target)[-1].name in ("return_value", "side_effect"):
            return None
        return super().assignment_target(target, value, imported)


class PythonSuite(syntax.SuiteQueries):
    assertions = PythonAssertions()
    marks = PythonMarks()
    mocks = PythonMocks()
    outcomes = PythonOutcomes()

    redefinition_replaces = True
    table_calls = {"parametrize": 1, "expand": 0}
    setup_path = r"conftest|customize|[sS]etup"
    autoloaded_path = r"__init__"
    selection_hooks = ("collect_ignore", "pytest_ignore_collect", "pytest_collection_")

    def is_test(self, function: syntax.Node) -> bool:
        if not syntax.name_of(function).startswith("test"):
            return False
        decorators = map(syntax.dotted, syntax.decorations(function))
        return not any(name.endswith("fixture") for name in decorators)

    def is_hidden_by_move(
        self, before: syntax.TestDefinition, after: syntax.TestDefinition
    ) -> bool | None:
        if before.suite[:1] == after.suite[:1] or not after.groups:
            return None
        has_bases = syntax.field(after.groups[0], "superclasses") is not None
        return not (after.suite[0].startswith("Test") or has_bases)

    def table_arguments(self, link: syntax.Link) -> Sequence[syntax.Node]:
        labels = link.keywords.get("ids")
        return [each for each in super().table_arguments(link) if each != labels]

    def is_hook(self, name: str, definition: syntax.Node) -> bool:
        return name.lower().startswith(_HOOKS) or "autouse" in syntax.text(definition)

    def runs_before_tests(self, definition: syntax.Node) -> bool:
        is_plugin_hook = any("pytest_" in word for word in syntax.tokens(definition)[:4])
        is_autouse = "autouse" in syntax.text(definition)
        return is_plugin_hook or is_autouse or super().runs_before_tests(definition)

    def read_import(self, statement: syntax.Node) -> syntax.Import:
        names = statement.children_by_field_name("name")
        bound = {}
        for name in names:
            bound[syntax.text(syntax.field(name, "alias") or name).partition(".")[0]] = name
        module = syntax.field(statement, "module_name")
        if module is None and names:
            module = syntax.field(names[0], "name") or names[0]
        return syntax.Import(statement, syntax.text(module), bound)

    def module_name(self, module: str) -> str:
        return super().module_name(module.removesuffix(".py"))


QUERIES = PythonSuite()
