"""How Rust's functions are measured, and who may call them. See docs/api/source-queries.md."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Sequence

from validate_core.api import SourceQueries, Tree, folder_of, join_path, settings, syntax
from validate_runners.common.products import project_of


class RustSourceQueries(SourceQueries):
    functions = ("function_item", "function_signature_item")
    lambdas = ("closure_expression",)
    classes = ("impl_item", "trait_item", "struct_item", "enum_item", "union_item")
    imports = ("use_declaration", "extern_crate_declaration")
    ifs = ("if_expression",)
    loops = ("for_expression", "while_expression", "loop_expression")
    switches = ("match_expression",)
    cases = ("match_arm",)
    logical_operations = ("binary_expression", "let_chain")
    other_branches = ("let_declaration",)
    jumps = ("break_expression", "continue_expression")

    # The compiler too takes a leading `_` to say that it is unused on purpose.
    conventional_functions = r"main|_\w*"
    conventional_methods = r"_\w*"
    plain_decorators = r"inline|must_use|cfg|cold|doc|track_caller|deprecated|(\w+\.)?instrument"
    doc_comment = r"///|/\*\*"

    def name(self, definition: syntax.Node) -> syntax.Node | None:
        if definition.type == "impl_item":
            named = syntax.field(definition, "type")
            return syntax.field(named, "type") or named
        return super().name(definition)

    def parameters(self, function: syntax.Node) -> Sequence[syntax.Node]:
        listed = syntax.parts(syntax.field(function, "parameters"))
        found = (syntax.field(each, "pattern") or each for each in listed)
        skipped = ("self", "self_parameter", "attribute_item")
        return [each for each in found if each.type not in skipped]

    def adds_path(self, node: syntax.Node) -> bool:
        if node.type == "let_declaration":
            return syntax.field(node, "alternative") is not None
        # A match covers every value, so its last arm is its default.
        following = node.next_named_sibling
        while following and following.type != "match_arm":
            following = following.next_named_sibling
        return following is not None

    def is_public(self, definition: syntax.Node) -> bool:
        holder = self.class_of(definition)
        declared = holder if holder and holder.type == "trait_item" else definition
        return syntax.text(declared.children[0]) == "pub"

    def documentation(self, definition: syntax.Node) -> str:
        attributes = map(syntax.text, syntax.with_annotations(definition)[:-1])
        written = "".join(each for each in attributes if each.startswith("#[doc"))
        return written or super().documentation(definition)

    def overrides(self, function: syntax.Node) -> bool:
        return syntax.field(self.class_of(function), "trait") is not None

    def is_called_implicitly(self, source: syntax.Source, function: syntax.Node) -> bool:
        holder = self.class_of(function)
        # A macro on the block, such as `#[pymethods]`, may register them all.
        on_block = self.decorators(holder) if holder else ()
        if not all(re.fullmatch(self.plain_decorators, each) for each in on_block):
            return True
        return super().is_called_implicitly(source, function)

    def exports(
        self, tree: Tree, sources: Sequence[syntax.Source]
    ) -> Callable[[syntax.Source, syntax.Node], bool]:
        crates = set(map(folder_of, tree.named("Cargo.toml")))
        libraries = {crate for crate in crates | {"."} if _is_library(tree, crate)}
        modules: dict[str, set[str]] = defaultdict(lambda: {"lib"})
        names: dict[str, set[str]] = defaultdict(set)
        for source in sources:
            crate, text = project_of(source.path, crates), source.content.decode()
            passed_on = " ".join(re.findall(r"\bpub use ([^;]*)", text))
            names[crate].update(re.findall(r"\w+", passed_on))
            modules[crate].update(re.findall(r"\bpub mod (\w+)", text))

        def is_exported(source: syntax.Source, function: syntax.Node) -> bool:
            crate = project_of(source.path, crates)
            if crate not in libraries or not self.is_public(function):
                return False
            # A library may hand out a value of any type.
            if self.class_of(function) or syntax.name_of(function) in names[crate]:
                return True
            module = re.sub(r"(/mod)?\.rs$", "", source.path).rpartition("/")[2]
            whole = rf"\bpub use [^;]*\b{re.escape(module)}(::\*|::\{{self|[;,}}]| as)".encode()
            return module in modules[crate] or any(re.search(whole, s.content) for s in sources)

        return is_exported


def _is_library(tree: Tree, crate: str) -> bool:
    """A program often has a library too, for its tests. One that is published has a description."""
    manifest = settings.read_toml(tree, join_path(crate, "Cargo.toml"))
    has_library = "lib" in manifest or join_path(crate, "src/lib.rs") in tree
    if join_path(crate, "src/main.rs") not in tree and "bin" not in manifest:
        return has_library or not manifest
    package = settings.table(manifest, "package")
    return has_library and "description" in package and package.get("publish") is not False
