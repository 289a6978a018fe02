"""C#, with the other languages of .NET: their files and their tests."""

from __future__ import annotations

from collections.abc import Mapping

from validate_core.api import Language, lazy_imports

with lazy_imports():
    import tree_sitter_c_sharp

    from validate_runners.dotnet.queries import nodes


def _grammar() -> object:
    return tree_sitter_c_sharp.language()


class CSharp(Language):
    name = "csharp"
    title = ".NET"
    suffixes = (".cs", ".fs", ".vb")
    grammars = {".cs": _grammar}
    runners = ("dotnet",)
    version_names = ("net",)
    manifests = ("*.sln", "*.slnx")
    test_suffixes = (".cs", ".fs")
    test_path = r"[tT]est|Spec"
    test_source = r"[\[<](Fact|Theory|Test|TestCase|TestMethod)\b"
    test_command = "dotnet test"
    runs_tests = r"\bdotnet (test|vstest)\b"
    output_passed = r"^Passed! +- "
    output_no_tests = r"^No test (is available|matches)"
    output_failed = r"^Failed! +- "

    @property
    def node_types(self) -> Mapping[str, str]:
        return nodes.NODE_TYPES
