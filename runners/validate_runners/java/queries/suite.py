"""How to read tests written for JUnit and TestNG, with AssertJ, Hamcrest and Mockito."""

from __future__ import annotations

from collections.abc import Iterable

from validate_core.api import syntax
from validate_runners.java.queries.outcomes import JavaOutcomes

_BROAD_ERRORS = ("Exception", "Throwable", "RuntimeException", "Error")


class JavaAssertions(syntax.AssertionQueries):
    fluent_calls = (*syntax.AssertionQueries.fluent_calls, "assertThatThrownBy")
    expected_first = True
    # In JUnit 4.
    message_first = True
    broad_errors = (*_BROAD_ERRORS, *(f"{name}.class" for name in _BROAD_ERRORS))
    lossy_names = (*syntax.AssertionQueries.lossy_names, "getClass", "Boolean", "int")
    # An assertion throws an Error, which `catch (Exception e)` lets through.
    catches_failures = r"\b(Assertion(Failed)?(Error|Exception)|Throwable|Error)\b"


class JavaMarks(syntax.MarkQueries):
    names = {**syntax.MarkQueries.names, "RetryingTest": "retry"}
    conditional_skips = {"assumeFalse": True, "assumeTrue": False}
    platform_skips = r"(En|Dis)abled(On|If|For|In)\w*|assume\w+"
    calls = {**syntax.MarkQueries.calls, r"(Assumptions\.)?abort": "skip"}
    assumption_calls = r"(?i)assume"
    hint = r"[sS]kip|abort|[aA]ssum"

    def of_decoration(
        self, decoration: syntax.Node, source: syntax.Source
    ) -> Iterable[syntax.Mark]:
        yield from super().of_decoration(decoration, source)
        # TestNG's marks are arguments of `@Test`.
        keywords = syntax.chain(decoration)[-1].keywords
        if syntax.truth(keywords.get("enabled")) is False:
            yield syntax.Mark("skip", decoration)
        if "retryAnalyzer" in keywords:
            yield syntax.Mark("retry", decoration)


class JavaMocks(syntax.MockQueries):
    def call_target(self, call: syntax.Node) -> tuple[str, str] | None:
        # Mockito's `doReturn(3).when(cart).total()`.
        links = syntax.chain(call)
        if len(links) > 2 and links[-2].name == "when" and links[0].name.startswith("do"):
            return syntax.text(next(iter(links[-2].arguments), None)), links[-1].name
        return super().call_target(call)


class JavaSuite(syntax.SuiteQueries):
    assertions = JavaAssertions()
    marks = JavaMarks()
    mocks = JavaMocks()
    outcomes = JavaOutcomes()

    test_decoration = (
        r"(?!Before|After|Suppress|Conditional|Category|Ignore|Timeout)\w*(Test|Theory|TestMethod)"
        r"|Test(Case|Factory|Template)"
    )
    table_calls = {"CsvSource": 0, "ValueSource": 0}
    container_types = (
        "class_declaration",
        "record_declaration",
        "interface_declaration",
        "class_body",
    )

    def is_test(self, function: syntax.Node) -> bool:
        return super().is_test(function) or _is_junit3_test(function)


def _is_junit3_test(method: syntax.Node) -> bool:
    owner = method.parent and method.parent.parent
    superclass = syntax.quote(syntax.field(owner, "superclass"))
    return syntax.name_of(method).startswith("test") and "TestCase" in superclass
