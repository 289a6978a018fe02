"""How Go's functions are measured, and who may call them. See docs/api/source-queries.md."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from validate_core.api import SourceQueries, Tree, folder_of, syntax
from validate_runners.common.products import may_start_product, project_of

_IS_MAIN = re.compile(rb"(?m)^package main\b")
_IS_IGNORED = re.compile(rb"(?m)^//(go:build| \+build) (ignore|tools)")


class GoSourceQueries(SourceQueries):
    functions = ("function_declaration", "method_declaration")
    lambdas = ("func_literal",)
    classes = ("type_spec",)
    imports = ("import_declaration", "package_clause")
    loops = ("for_statement",)
    switches = ("expression_switch_statement", "type_switch_statement", "select_statement")
    cases = ("expression_case", "type_case", "communication_case")
    jumps = ("break_statement", "continue_statement", "goto_statement")

    conventional_functions = r"main|init|_"
    # A type implements an interface without naming it. These are of widely used ones.
    conventional_methods = (
        r"(Go)?String|Error|Unwrap|Is|As|Format|Len|Less|Swap|Push|Pop|Close|Seek"
        r"|(Read|Write)(At|From|To|Byte|Rune|String|Header|Dir|File)?"
        r"|Flush|ServeHTTP|RoundTrip|Header|Hijack|(Unm|M)arshal\w+|Gob\w+|Scan|Value|Set|Get|Type"
        r"|Lock|Unlock|Open|Stat|Name|Size|Mode|ModTime|IsDir|Sys|Timeout|Temporary|Deadline|Done"
        r"|Err|Accept|\w*Addr|Network|Set\w*Deadline|Enabled|Handle|With(Attrs|Group)|LogValue"
        r"|Init|Update|View|Describe|Collect|Reconcile|TableName|(Before|After)[A-Z]\w+|Validate"
        r"|Visit|Render|Bind|IsBoolFlag|IsZero"
    )
    doc_comment = r"//(?!go:|nolint)|/\*"

    def owner(self, definition: syntax.Node) -> str:
        receiver = syntax.field(definition, "receiver")
        types = syntax.find(receiver, ("type_identifier",)) if receiver else ()
        return next(map(syntax.text, types), "")

    def parameters(self, function: syntax.Node) -> Sequence[syntax.Node]:
        found = []
        for each in syntax.parts(syntax.field(function, "parameters")):
            # It is the custom to take a context before there is a use for it.
            is_context = syntax.text(syntax.field(each, "type")) == "context.Context"
            names = each.children_by_field_name("name")
            found += names if names and not is_context else [each]
        return found

    def is_public(self, definition: syntax.Node) -> bool:
        names = (syntax.name_of(definition), self.owner(definition) or "A")
        return all(name[:1].isupper() for name in names)

    def documentation(self, definition: syntax.Node) -> str:
        own, group = super().documentation(definition), definition.parent
        is_type = definition.type == "type_spec"
        return own or (super().documentation(group) if is_type and group else "")

    def is_called_implicitly(self, source: syntax.Source, function: syntax.Node) -> bool:
        name, owner = syntax.name_of(function), self.owner(function)
        # `var _ io.Reader = (*T)(nil)` says that T implements an interface of another package.
        is_asserted = owner and re.search(
            rf"\b_\s+\w+\.\w+\s*=\s*(\(\*|&|new\()?{owner}\b".encode(), source.content
        )
        if is_asserted and name[:1].isupper():
            return True
        directive = syntax.text(function.prev_named_sibling)
        is_linked = directive.startswith(("//export ", "//go:linkname ", "//go:wasmexport "))
        return is_linked or super().is_called_implicitly(source, function)

    def exports(
        self, tree: Tree, sources: Sequence[syntax.Source]
    ) -> Callable[[syntax.Source, syntax.Node], bool]:
        modules = set(map(folder_of, tree.named("go.mod")))
        built = [each for each in sources if not _IS_IGNORED.search(each.content)]
        mains = {each.path for each in built if _IS_MAIN.search(each.content)}
        programs = {project_of(path, modules) for path in mains if may_start_product(path)}
        # A module that can itself be imported is a library, whatever commands come with it.
        programs -= {folder_of(each.path) for each in built if each.path not in mains}

        def is_exported(source: syntax.Source, function: syntax.Node) -> bool:
            path = f"/{source.path}"
            if source.path in mains or "/internal/" in path:
                return False
            is_library = "/pkg/" in path or project_of(source.path, modules) not in programs
            return is_library and syntax.name_of(function)[:1].isupper()

        return is_exported
