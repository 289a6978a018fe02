"""How Python's functions are measured, and who may call them. See docs/api/source-queries.md."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Sequence

from validate_core.api import SourceQueries, Tree, syntax
from validate_runners.python.queries.exports import Exports


class PythonSourceQueries(SourceQueries):
    functions = ("function_definition",)
    lambdas = ("lambda",)
    classes = ("class_definition",)
    imports = ("import_statement", "import_from_statement", "future_import_statement")
    else_ifs = ("elif_clause",)
    loops = ("for_statement", "while_statement")
    switches = ("match_statement",)
    cases = ("case_clause",)
    handlers = ("except_clause", "except_group_clause")
    ternaries = ("conditional_expression",)
    logical_operations = ("boolean_operator",)
    # As radon counts.
    other_branches = ("for_in_clause", "if_clause", "assert_statement", "else_clause")

    conventional_functions = (
        r"__\w+__|main|setup|(lambda_)?handler|application|(create|make)_app|(up|down)grade"
        r"|pytest_\w+|load_\w+_extension|includeme"
    )
    # The last are the methods of files, importers and middleware, which need no base class.
    conventional_methods = (
        r"_\w+_|model_\w+|read(line|into|able)?|writ(e|able|elines)|flush|close|seek|tell"
        r"|fileno|isatty|keys|find_spec|(create|exec)_module|on_(get|post|put|patch|delete)"
        r"|process_(request|response|view|exception|template_response|item|spider_\w+)"
    )
    plain_decorators = (
        r"(\w+\.)?(staticmethod|classmethod|(cached_)?property|(lru_)?cache|final"
        r"|(async)?contextmanager)"
    )
    plain_bases = r"object|ABC|Generic|NamedTuple|(Int|Str)?Enum|BaseModel|\w*(Error|Exception)"
    constructor = "__init__"
    reads_all_parameters = r"\b(locals|vars)\(\)"

    def parameters(self, function: syntax.Node) -> Sequence[syntax.Node]:
        listed = syntax.parts(syntax.field(function, "parameters"))
        found = [_declared(each) for each in listed if not each.type.endswith("_separator")]
        has_receiver = self.class_of(function) and "staticmethod" not in self.decorators(function)
        return found[1:] if has_receiver else found

    def is_prose(self, node: syntax.Node) -> bool:
        if node.type == "expression_statement":
            return node.child_count == 1 and node.children[0].type.endswith("string")
        return node.type == "comment"

    def adds_path(self, node: syntax.Node) -> bool:
        parent = node.parent.type if node.parent else ""
        if node.type == "else_clause":
            return parent != "if_statement"
        if node.type == "case_clause":
            return not re.match(r"case\s+(?!None|True|False)[^\W\d]\w*\s*:", syntax.text(node))
        return True

    def is_wrapper(self, function: syntax.Node, has_branches: bool) -> bool:
        kinds = [each.type for each in syntax.statements(self.body(function))]
        return kinds[1:] == ["return_statement"] and kinds[0].endswith("_definition")

    def is_public(self, definition: syntax.Node) -> bool:
        return not syntax.name_of(definition).startswith("_")

    def documentation(self, definition: syntax.Node) -> str:
        first = syntax.parts(self.body(definition))[:1]
        return syntax.text(first[0]).lstrip("ruRU") if first and self.is_prose(first[0]) else ""

    def bases(self, holder: syntax.Node) -> Sequence[str]:
        listed = syntax.parts(syntax.field(holder, "superclasses"))
        names = (syntax.text(each) for each in listed if each.type != "keyword_argument")
        return [name.partition("[")[0] for name in names]

    def overrides(self, function: syntax.Node) -> bool:
        repeats = r"(.*\.)?(override|overload|setter|deleter)"
        return any(re.fullmatch(repeats, each) for each in self.decorators(function))

    def is_called_implicitly(self, source: syntax.Source, function: syntax.Node) -> bool:
        if super().is_called_implicitly(source, function):
            return True
        outer = next((a for a in syntax.ancestors(function) if a.type in self.functions), None)
        if outer and re.search(self.reads_all_parameters, syntax.text(outer)):
            return True
        return _looks_up_names(source, bool(self.owner(function)))

    def only_lists_names(self, node: syntax.Node) -> bool:
        if node.type in ("assignment", "augmented_assignment"):
            return syntax.text(syntax.field(node, "left")) == "__all__"
        return node.type in self.imports

    def exports(
        self, tree: Tree, sources: Sequence[syntax.Source]
    ) -> Callable[[syntax.Source, syntax.Node], bool]:
        exports = Exports(tree, sources)
        return lambda source, function: exports.has(
            source, syntax.name_of(function), self.owner(function)
        )


def _declared(parameter: syntax.Node) -> syntax.Node:
    if parameter.type == "typed_parameter":
        return parameter.children[0]
    return syntax.field(parameter, "name") or parameter


@functools.lru_cache(maxsize=4)
def _looks_up_names(source: syntax.Source, of_methods: bool) -> bool:
    """Return whether the file calls its methods, or its functions, by names that it is given."""
    lookup = (
        rb"getattr\((self|cls), *[\w.\[\]]+[,)]" if of_methods else rb"globals\(\)(\[|\.get\()\w"
    )
    return bool(re.search(lookup, source.content))
