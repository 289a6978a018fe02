"""How C#'s methods are measured, and who may call them. See docs/api/source-queries.md."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from validate_core.api import SourceQueries, Tree, folder_of, syntax
from validate_runners.common.products import may_start_product, project_of

_STARTS = r'(?i)<OutputType>\s*(Win)?Exe|Sdk="Microsoft\.NET\.Sdk\.(Web|Worker|Blazor\w*)"'
_PUBLISHED = r"(?i)<PackageId>|<(IsPackable|GeneratePackageOnBuild)>\s*true"
_TESTS = r"Microsoft\.NET\.Test\.Sdk|(?i:xunit|nunit|mstest)"


class CSharpSourceQueries(SourceQueries):
    functions = (
        *("method_declaration", "constructor_declaration", "destructor_declaration"),
        *("operator_declaration", "conversion_operator_declaration", "local_function_statement"),
        "accessor_declaration",
    )
    # The last is for a property that is one expression.
    lambdas = ("lambda_expression", "anonymous_method_expression", "property_declaration")
    classes = (
        *("class_declaration", "interface_declaration", "struct_declaration"),
        *("record_declaration", "enum_declaration"),
    )
    imports = ("using_directive",)
    loops = ("for_statement", "foreach_statement", "while_statement", "do_statement")
    switches = ("switch_statement", "switch_expression")
    cases = ("switch_section", "switch_expression_arm")
    handlers = ("catch_clause",)
    ternaries = ("conditional_expression",)
    jumps = ("goto_statement",)

    conventional_methods = (
        r"Main|Configure\w*|Invoke(Async)?|Dispose(Async)?|Deconstruct|Get(Async)?Enumerator"
        r"|GetAwaiter|Create(Web)?HostBuilder|ShouldSerialize\w+|BindAsync|TryParse"
        r"|(Page|Application|Session)_\w+"
    )
    plain_decorators = r"(.*\.)?(Obsolete|Pure|MethodImpl)"
    plain_bases = r"object|\w*Exception|I(Async)?Disposable"
    doc_comment = r"///|/\*\*"
    has_implicit_receiver = True

    def name(self, definition: syntax.Node) -> syntax.Node | None:
        if definition.type == "accessor_declaration" and definition.parent:
            return syntax.field(definition.parent.parent, "name")
        return syntax.field(definition, "name", "operator")

    def class_of(self, definition: syntax.Node) -> syntax.Node | None:
        if definition.type == "accessor_declaration" and definition.parent:
            definition = definition.parent.parent or definition
        return super().class_of(definition)

    def body(self, function: syntax.Node) -> syntax.Node | None:
        if function.type == "anonymous_method_expression":
            return function.named_children[-1]
        value = syntax.field(function, "value")
        is_computed = value and value.type == "arrow_expression_clause"
        return value if is_computed else super().body(function)

    def parameters(self, function: syntax.Node) -> Sequence[syntax.Node]:
        listed = syntax.field(function, "parameters")
        if listed is None or listed.type != "parameter_list":
            return [listed] if listed else []
        # The grammar has no node around a `params` array.
        found = (each for each in listed.named_children if each.type == "parameter")
        rest = listed.children_by_field_name("name")
        return [*(_declared(each) for each in found), *rest]

    def adds_path(self, node: syntax.Node) -> bool:
        return node.children[0].type not in ("default", "discard")

    def is_public(self, definition: syntax.Node) -> bool:
        modifiers, holder = _modifiers(definition), self.class_of(definition)
        if "private" in modifiers or definition.type == "accessor_declaration":
            return False
        is_in_interface = holder is not None and holder.type == "interface_declaration"
        return is_in_interface or "public" in modifiers or "protected" in modifiers

    def bases(self, holder: syntax.Node) -> Sequence[str]:
        lists = "".join(syntax.text(each) for each in holder.children if each.type == "base_list")
        names: list[str] = re.findall(r"[\w.]+", re.sub(r"<[^<>]*>|\(.*\)", "", lists))
        # Its other part may be generated, and name more.
        return [*names, "partial"] if "partial" in _modifiers(holder) else names

    def overrides(self, function: syntax.Node) -> bool:
        is_explicit = any(each.type == "explicit_interface_specifier" for each in function.children)
        return is_explicit or "override" in _modifiers(function)

    def may_override(self, function: syntax.Node) -> bool:
        return self.is_public(function) and "static" not in _modifiers(function)

    def is_called_implicitly(self, source: syntax.Source, function: syntax.Node) -> bool:
        named = ("method_declaration", "local_function_statement", "constructor_declaration")
        if function.type not in named or "partial" in _modifiers(function):
            return True
        # Unity sends its messages to private methods.
        is_message = re.fullmatch(r"Awake|Start|\w*Update|On[A-Z]\w+", syntax.name_of(function))
        if is_message and b"UnityEngine" in source.content:
            return True
        return super().is_called_implicitly(source, function)

    def exports(
        self, tree: Tree, sources: Sequence[syntax.Source]
    ) -> Callable[[syntax.Source, syntax.Node], bool]:
        projects = {folder_of(path): tree.read_source(path) for path in tree.named("*.csproj")}
        shared = "".join(map(tree.read_source, tree.named("Directory.Build.props")))
        has_program = any(
            re.search(_STARTS, text) and not re.search(_TESTS, text)
            for folder, text in projects.items()
            if may_start_product(f"{folder}/")
        )

        def is_exported(source: syntax.Source, function: syntax.Node) -> bool:
            project = projects.get(project_of(source.path, projects), "")
            # Beside a program, a class library that is not packed is a part of it.
            is_library = not has_program or re.search(_PUBLISHED, project + shared)
            is_offered = is_library and not re.search(_STARTS, project)
            return bool(is_offered) and self.is_public(function)

        return is_exported


def _declared(parameter: syntax.Node) -> syntax.Node:
    """An extension method's receiver, or a parameter that a framework binds, may go unread."""
    is_given = re.match(r"this\b|\[", syntax.text(parameter))
    return parameter if is_given else syntax.field(parameter, "name") or parameter


def _modifiers(definition: syntax.Node) -> list[str]:
    return [syntax.text(each) for each in definition.children if each.type == "modifier"]
