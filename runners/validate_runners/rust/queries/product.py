"""How Rust product code can be written for the tests. See docs/api/guard.md."""

from __future__ import annotations

from validate_core.api import ProductQueries, syntax


class RustProductQueries(ProductQueries):
    non_product_files = r"(^|/)((benches|fuzz)/.*|build)\.rs$"
    throwing_calls = r"((std|core)\.)?(todo|unimplemented|panic)"
    returns_last_expression = True

    # It is usual to import a stand-in for a clock or an allocator under test.
    framework_probe = (
        r"cfg!\((?:test|not\(test\))\)"
        r"|cfg\(not\(test\)\)(?!\]\s*(?:#|(?:pub\S* )?(?:use|extern|mod|static|type|const)\b))"
    )
    stack_inspection = r"Backtrace|thread::current"

    equality_methods = ("eq",)
    difference_methods = ("ne",)

    value_constructors = ("Some", "Ok", "from")
    equality_calls = ("eq", "eq_ignore_ascii_case")
    expects_true = r"assert(?=!\((?!!))"
    expects_false = r"assert(?=!\(!)"

    top_level_nodes = ("source_file",)

    def is_declaration_only(self, function: syntax.Node, owner: syntax.Node | None) -> bool:
        return owner is not None and owner.type == "trait_item"

    def may_stay_unimplemented(self, method: syntax.Node, name: str) -> bool:
        return any(syntax.field(each, "trait") for each in syntax.ancestors(method))
