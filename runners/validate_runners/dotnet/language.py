"""C#, with the other languages of .NET: their files and their tests."""

from __future__ import annotations

from collections.abc import Mapping

from validate_core.api import (
    Commands,
    Language,
    ProjectLayout,
    StatementRules,
    TestFiles,
    TestOutput,
    TestRunSigns,
    lazy_imports,
)

with lazy_imports():
    import tree_sitter_c_sharp

    from validate_runners.dotnet import mentions, statements
    from validate_runners.dotnet.queries import measured, nodes, product, replay, settings, suite


def _grammar() -> object:
    return tree_sitter_c_sharp.language()


class CSharp(Language):
    name = "csharp"
    title = ".NET"
    suffixes = (".cs", ".fs", ".vb")
    grammars = {".cs": _grammar}
    runners = ("dotnet",)
    version_names = ("net",)
    test_suffixes = (".cs", ".fs")
    order = 60
    layout = ProjectLayout(
        manifests=("*.sln", "*.slnx"),
        settings=r"\.(\w\wproj|slnx?)$",
        inherited_settings=r"\.(props|targets|rsp)$|(^|/)global\.json$",
        git_libraries=("LibGit2Sharp", "MinVer", "GitVersion"),
    )
    test_files = TestFiles(
        path=r"[tT]est|Spec",
        source=r"[\[<](Fact|Theory|Test|TestCase|TestMethod)\b",
        frameworks=("xunit", "nunit", "UnitTesting"),
    )
    commands = Commands(test="dotnet test", runs_tests=r"\bdotnet (test|vstest)\b")
    test_run = TestRunSigns(frameworks=("xunit", "nunit", "mstest", "testhost"))
    test_output = TestOutput(
        passed=r"^Passed! +- ", no_tests=r"^No test (is available|matches)", failed=r"^Failed! +- "
    )

    @property
    def node_types(self) -> Mapping[str, str]:
        return nodes.NODE_TYPES

    @property
    def suite_queries(self) -> suite.CSharpSuite:
        return suite.CSharpSuite()

    @property
    def suite_settings(self) -> settings.CSharpSuiteSettings:
        return settings.CSharpSuiteSettings()

    @property
    def product_queries(self) -> product.CSharpProductQueries:
        return product.CSharpProductQueries()

    @property
    def source_queries(self) -> measured.CSharpSourceQueries:
        return measured.CSharpSourceQueries()

    @property
    def replay_queries(self) -> replay.CSharpReplayQueries:
        return replay.CSharpReplayQueries()

    @property
    def stack(self) -> mentions.DotnetStack:
        return mentions.DotnetStack()

    @property
    def statement_rules(self) -> StatementRules:
        return statements.CSharpStatements()
