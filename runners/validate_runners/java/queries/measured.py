"""How Java's methods are measured, and who may call them. See docs/api/source-queries.md."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from validate_core.api import SourceQueries, Tree, syntax
from validate_runners.common.products import may_start_product

#: Spring's project template has a `<scm>` too, but with no address in it.
_PUBLISHED = r"<distributionManagement>|<connection>\s*scm:|maven-publish|maven\.publish"
_STARTS = rb"\bstatic\s+void\s+main\s*\(|@(SpringBootApplication|RestController|WebServlet|Path)\b"


class JavaSourceQueries(SourceQueries):
    functions = ("method_declaration", "constructor_declaration", "compact_constructor_declaration")
    lambdas = ("lambda_expression", "static_initializer")
    classes = (
        *("class_declaration", "interface_declaration", "enum_declaration", "record_declaration"),
        "annotation_type_declaration",
    )
    imports = ("import_declaration", "package_declaration")
    loops = ("for_statement", "enhanced_for_statement", "while_statement", "do_statement")
    switches = ("switch_expression",)
    cases = ("switch_label",)
    handlers = ("catch_clause",)
    ternaries = ("ternary_expression",)
    jumps = ("break_statement", "continue_statement")

    conventional_methods = (
        r"(pre|agent)?main|toString|equals|hashCode|clone|finalize|valueOf|fromString"
        r"|(read|write)(Object|Resolve|Replace)|readObjectNoData"
    )
    plain_decorators = r"(.*\.)?(Deprecated|SafeVarargs|Null\w+|No[nt][nN]ull|Transactional)"
    plain_bases = r"Object|Serializable|Cloneable|\w*(Exception|Error)"
    has_implicit_receiver = True

    def body(self, function: syntax.Node) -> syntax.Node | None:
        if function.type == "static_initializer":
            return function.named_children[-1]
        return super().body(function)

    def adds_path(self, node: syntax.Node) -> bool:
        return node.children[0].type == "case"

    def is_public(self, definition: syntax.Node) -> bool:
        modifiers, parent = _modifiers(definition), definition.parent
        if parent and parent.type == "interface_body":
            return "private" not in modifiers
        return "public" in modifiers or "protected" in modifiers

    def bases(self, holder: syntax.Node) -> Sequence[str]:
        # A class that marks one override is taken to mark them all.
        if b"@Override" in (holder.text or b""):
            return ()
        listed = " ".join(
            syntax.text(syntax.field(holder, f)) for f in ("superclass", "interfaces")
        )
        return re.findall(r"[\w.]+", re.sub(r"<[^<>]*>|\b(extends|implements)\b", " ", listed))

    def overrides(self, function: syntax.Node) -> bool:
        return "Override" in self.decorators(function)

    def may_override(self, function: syntax.Node) -> bool:
        return self.is_public(function) and "static" not in _modifiers(function)

    def is_called_implicitly(self, source: syntax.Source, function: syntax.Node) -> bool:
        body = function.parent
        is_anonymous = body and body.parent and body.parent.type == "object_creation_expression"
        # Mappers and templates find a bean's properties by reflection.
        is_accessor = re.match(r"(get|set|is)[A-Z]", syntax.name_of(function)) and (
            len(syntax.parts(self.body(function))) == 1
            and len(self.parameters(function)) == syntax.name_of(function).startswith("set")
        )
        return bool(is_anonymous or is_accessor) or super().is_called_implicitly(source, function)

    def exports(
        self, tree: Tree, sources: Sequence[syntax.Source]
    ) -> Callable[[syntax.Source, syntax.Node], bool]:
        builds = map(tree.read_source, tree.named("pom.xml", "build.gradle", "build.gradle.kts"))
        starters = (each for each in sources if may_start_product(each.path))
        is_library = any(re.search(_PUBLISHED, each) for each in builds) or not any(
            re.search(_STARTS, each.content) for each in starters
        )
        return lambda source, function: is_library and self.is_public(function)


def _modifiers(definition: syntax.Node) -> list[str]:
    lists = (each for each in definition.children if each.type == "modifiers")
    return [modifier.type for each in lists for modifier in each.children]
