"""How to read tests written for xUnit, NUnit and MSTest, with Moq and NSubstitute."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from validate_core.api import syntax

_TEST_ATTRIBUTE = re.compile(r"\w*(Test|Fact|Theory|TestMethod)|TestCase(Source)?")
_OTHER_ATTRIBUTE = re.compile(
    r"^(Before|After|Obsolete|MethodImpl|Suppress|Conditional|Trait|Category|Ignore|Timeout)"
    r"|(SetUp|TearDown|Initialize|Cleanup|Data|DataRow)$"
)


class CSharpAssertions(syntax.AssertionQueries):
    calls = rf"{syntax.AssertionQueries.calls}|.*\.Received"
    passing_calls = ("Assert.Pass",)
    expected_first = True
    decimal_places_calls = ("Equal",)
    lossy_names = (*syntax.AssertionQueries.lossy_names, "Count", "Length", "GetType", "typeof")
    catches_failures = rf"{syntax.AssertionQueries.catches_failures}|\bXunitException\b"

    def matcher_links(self, matcher: syntax.Node) -> Sequence[syntax.Link]:
        """Leave out NUnit's `.Within(0.1)`, which is a tolerance."""
        return [link for link in syntax.chain(matcher) if link.name != "Within"]


class CSharpMarks(syntax.MarkQueries):
    names = {**syntax.MarkQueries.names, "Explicit": "skip", "RetryFact": "retry"}
    conditional_skips = {"If": True, "SkipWhen": True, "IfNot": False, "SkipUnless": False}
    platform_skips = r"Platform"
    calls = {**syntax.MarkQueries.calls, r"Assert\.(Skip|Ignore|Inconclusive)": "skip"}
    assumption_calls = r"(?i)assume|^Skip\.|^Assert\.Skip"
    hint = r"[sS]kip|Ignore|Inconclusive|[aA]ssum"

    def of_decoration(
        self, decoration: syntax.Node, source: syntax.Source
    ) -> Iterable[syntax.Mark]:
        yield from super().of_decoration(decoration, source)
        # xUnit's `[Fact(Skip = "why")]`.
        keywords = syntax.chain(decoration)[-1].keywords
        if "Skip" in keywords:
            has_condition = "SkipUnless" in keywords or "SkipWhen" in keywords
            yield syntax.Mark("skip", decoration, always=not has_condition)


class CSharpMocks(syntax.MockQueries):
    answering_calls = r"Returns\w*"

    def stubbed_target(self, links: Sequence[syntax.Link]) -> tuple[str, str] | None:
        # Moq's `cart.Setup(c => c.Total())`.
        last = links[-1]
        if last.name == "Setup" and last.arguments:
            stubbed = syntax.field(last.arguments[0], "body") or last.arguments[0]
            return links[0].name, syntax.chain(stubbed)[-1].name
        return super().stubbed_target(links)


class CSharpOutcomes(syntax.OutcomeQueries):
    exit_calls = r"Environment\.Exit"
    hint = r"Exit"


class CSharpSuite(syntax.SuiteQueries):
    assertions = CSharpAssertions()
    marks = CSharpMarks()
    mocks = CSharpMocks()
    outcomes = CSharpOutcomes()

    row_decorations = ("InlineData", "TestCase", "DataRow")
    container_types = (
        "class_declaration",
        "record_declaration",
        "interface_declaration",
        "declaration_list",
        "namespace_declaration",
        "file_scoped_namespace_declaration",
    )

    def is_test(self, function: syntax.Node) -> bool:
        names = map(syntax.dotted, syntax.decorations(function))
        attributes = [name for name in names if not _OTHER_ATTRIBUTE.search(name)]
        if any(map(_TEST_ATTRIBUTE.fullmatch, attributes)):
            return True
        # A test adapter may bring an attribute of any name.
        owner = syntax.name_of(function.parent and function.parent.parent)
        returns_nothing = syntax.text(syntax.field(function, "returns")) in ("void", "Task")
        return bool(attributes) and owner.endswith(("Test", "Tests")) and returns_nothing

    def is_hidden_by_move(
        self, before: syntax.TestDefinition, after: syntax.TestDefinition
    ) -> bool:
        """Return False: tests are found in the assembly, whatever their files are called."""
        return False
