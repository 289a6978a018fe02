"""How JavaScript is measured, and who may call its functions. See docs/api/source-queries.md."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterator, Sequence

from validate_core.api import SourceQueries, Tree, syntax
from validate_runners.node.queries.exports import Exports, exported_names

_SCRIPT = re.compile(rb"""<script\b(?:"[^"]*"|'[^']*'|[^>"'])*>(.*?)</script>""", re.DOTALL)
#: What gives a name to the function that is its value, and the field that holds the name.
_NAMING = {
    "variable_declarator": "name",
    "public_field_definition": "name",
    "field_definition": "property",
    "pair": "key",
    "assignment_expression": "left",
}
_STATEMENTS = ("lexical_declaration", "variable_declaration", "expression_statement")


class JavaScriptSourceQueries(SourceQueries):
    functions = (
        *("function_declaration", "function_expression", "arrow_function", "method_definition"),
        *("generator_function", "generator_function_declaration"),
    )
    classes = ("class_declaration", "abstract_class_declaration", "class")
    imports = ("import_statement",)
    loops = ("for_statement", "for_in_statement", "while_statement", "do_statement")
    switches = ("switch_statement",)
    cases = ("switch_case",)
    handlers = ("catch_clause",)
    ternaries = ("ternary_expression",)
    jumps = ("break_statement", "continue_statement")

    conventional_functions = r"main|handler|(de)?activate|up|down"
    conventional_methods = r"to(JSON|String)|valueOf|then|next|return|throw|ng[A-Z]\w+"
    plain_bases = r"\w*Error"
    constructor = "constructor"
    reads_all_parameters = r"\barguments\b"

    def parse(self, path: str, content: bytes) -> syntax.Source | None:
        if syntax.can_parse(path):
            source = syntax.parse(path, content)
            # Most of Flow's types are TypeScript's too.
            is_flow = source and b"@flow" in content and source.root.has_error
            return syntax.parse(path, content, like="a.tsx") if is_flow else source
        # A component's scripts, on the lines where they stand.
        code, end = b"", 0
        for script in _SCRIPT.finditer(content):
            code += b"\n" * content.count(b"\n", end, script.start(1)) + script[1]
            end = script.end(1)
        return syntax.parse(path, code, like="a.ts")

    def name(self, definition: syntax.Node) -> syntax.Node | None:
        parent = definition.parent
        if parent is None or parent.type not in _NAMING:
            return syntax.field(definition, "name")
        target = syntax.field(parent, _NAMING[parent.type])
        if syntax.text(target) == "module.exports":
            return syntax.field(definition, "name")
        return syntax.field(target, "property") or target

    def class_of(self, definition: syntax.Node) -> syntax.Node | None:
        holder = _statement(definition).parent
        return holder.parent if holder and holder.type == "class_body" else None

    def parameters(self, function: syntax.Node) -> Sequence[syntax.Node]:
        if only := syntax.field(function, "parameter"):
            return [only]
        found = []
        for each in syntax.parts(syntax.field(function, "parameters")):
            declared = syntax.field(each, "pattern", "left") or each
            # With a modifier it declares a field.
            if declared.type != "this":
                found.append(declared if declared.start_byte == each.start_byte else each)
        return found

    def is_prose(self, node: syntax.Node) -> bool:
        # The grammar takes no bare `&` in the text between tags.
        if node.is_error:
            return bool(re.fullmatch(r"&[^{<]*", syntax.text(node)))
        return super().is_prose(node)

    def is_wrapper(self, function: syntax.Node, has_branches: bool) -> bool:
        return not has_branches

    def is_public(self, definition: syntax.Node) -> bool:
        name, statement = syntax.text(self.name(definition)), _statement(definition)
        if self.class_of(definition):
            hidden = re.match(r"(private|protected)\b", syntax.text(statement))
            return not (hidden or name.startswith(("_", "#")) or name == "constructor")
        root = statement.parent
        if root is None or root.type != "program":
            return False
        return statement.type == "export_statement" or name in exported_names(root)

    def documentation(self, definition: syntax.Node) -> str:
        statement = _statement(definition)
        # The signatures of its overloads stand between it and its comment.
        while (before := statement.prev_named_sibling) and _is_signature(before, definition):
            statement = before
        return super().documentation(statement)

    def bases(self, holder: syntax.Node) -> Sequence[str]:
        heritage = (each for each in holder.children if each.type == "class_heritage")
        text = re.sub(
            r"<[^<>]*>|\b(extends|implements)\b", " ", "".join(map(syntax.text, heritage))
        )
        return re.findall(r"[\w$.]+", text)

    def overrides(self, function: syntax.Node) -> bool:
        return any(each.type == "override_modifier" for each in _statement(function).children)

    def may_override(self, function: syntax.Node) -> bool:
        return not re.match(r"private\b|(async )?#", syntax.text(_statement(function)))

    def decorators(self, definition: syntax.Node) -> Iterator[str]:
        statement = _statement(definition)
        around = (statement.prev_named_sibling, *statement.children)
        return (syntax.text(each) for each in around if each and each.type == "decorator")

    def is_called_implicitly(self, source: syntax.Source, function: syntax.Node) -> bool:
        if super().is_called_implicitly(source, function):
            return True
        if self.class_of(function):
            return _looks_up_methods(source)
        parent = function.parent
        if parent and parent.type == "assignment_expression":
            target = syntax.text(syntax.field(parent, "left"))
            return not target.startswith(("exports.", "module.exports"))
        if parent and parent.type == "variable_declarator":
            return False
        # An object's methods, and a function that is a value, go wherever that goes.
        return not function.type.endswith("_declaration")

    def only_lists_names(self, node: syntax.Node) -> bool:
        if node.type == "assignment_expression":
            listing = r"module\.exports = (\{[\w$\s,]*\}|[\w$]+)|(module\.)?exports\.([\w$]+) = \3"
            is_short = node.end_byte - node.start_byte < 5000
            return is_short and bool(re.fullmatch(listing, syntax.text(node)))
        if node.type == "export_statement":
            value = syntax.field(node, "value", "declaration")
            return value is None or value.type == "identifier"
        return node.type in self.imports

    def is_default_export(self, source: syntax.Source, function: syntax.Node) -> bool:
        name = re.escape(syntax.text(self.name(function)))
        default = rf"(export default|module\.exports =|export =) (async )?(function\W+)?{name}\b"
        return bool(re.search(default.encode(), source.content))

    def exports(
        self, tree: Tree, sources: Sequence[syntax.Source]
    ) -> Callable[[syntax.Source, syntax.Node], bool]:
        exports = Exports(tree, sources)

        def is_exported(source: syntax.Source, function: syntax.Node) -> bool:
            name = syntax.text(self.name(function))
            if self.class_of(function):
                # A library may hand out an object of any class.
                return exports.is_library(source) and not re.match(
                    r"private\b|(static )?(async )?[#_]", syntax.text(_statement(function))
                )
            is_default = self.is_default_export(source, function)
            return self.is_public(function) and exports.has(source, name, is_default)

        return is_exported


def _statement(definition: syntax.Node) -> syntax.Node:
    """Return the whole statement or member that defines it."""
    node = definition
    while (parent := node.parent) and (
        parent.type in _NAMING or parent.type in _STATEMENTS or parent.type == "export_statement"
    ):
        node = parent
    return node


def _is_signature(statement: syntax.Node, function: syntax.Node) -> bool:
    declared = syntax.field(statement, "declaration") or statement
    is_named_so = syntax.name_of(declared) == syntax.name_of(function)
    return declared.type in ("function_signature", "method_signature") and is_named_so


@functools.lru_cache(maxsize=4)
def _looks_up_methods(source: syntax.Source) -> bool:
    return bool(re.search(rb"\bthis\[[\w.]+\]\(", source.content))
