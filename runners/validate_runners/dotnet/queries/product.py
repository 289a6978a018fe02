"""How C# product code can be written for the tests. See docs/api/guard.md."""

from __future__ import annotations

from validate_core.api import ProductQueries, syntax


class CSharpProductQueries(ProductQueries):
    non_product_files = r"\.(g|Designer)\.cs$"

    process_inspection = (
        r"GetAssemblies|GetEntryAssembly|FriendlyName|ProcessName|GetCommandLineArgs|Type\.GetType"
    )
    stack_inspection = r"[sS]tackTrace\b|StackFrame"
    framework_namespaces = r"(?i)VisualStudio\.Test"

    equality_methods = (*ProductQueries.equality_methods, "==")
    difference_methods = (*ProductQueries.difference_methods, "!=")
    any_object_test = r"\w+ is object"
    state_members = ("field_declaration", "property_declaration")
    # Other parts, a primary constructor, or a base that is not named like an interface.
    state_in_heading = r"\bpartial\b|\w\([^)]|: *(?!I[A-Z])\w"

    equality_calls = (*ProductQueries.equality_calls, "SequenceEqual")
    next_item_calls = (*ProductQueries.next_item_calls, "Dequeue", "Pop")
    size_names = (*ProductQueries.size_names, "Length", "Count")

    broad_errors = r"\bException\b"

    def may_stay_unimplemented(self, method: syntax.Node, name: str) -> bool:
        return name in ("ConvertBack", "Reset") or _has_part(method, "explicit_interface_specifier")

    def catches_everything(self, handler: syntax.Node) -> bool:
        return not _has_part(handler, "catch_filter_clause") and super().catches_everything(handler)

    def rethrowing(self, handler: syntax.Node) -> str:
        return "catch { throw; }"


def _has_part(node: syntax.Node, node_type: str) -> bool:
    return any(part.type == node_type for part in syntax.parts(node))
