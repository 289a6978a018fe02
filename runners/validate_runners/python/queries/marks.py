"""The skips and expected failures of pytest and unittest."""

from __future__ import annotations

from collections.abc import Iterable

from validate_core.api import syntax

_DEFINITIONS = syntax.node_types("functions", "classes")


class PythonMarks(syntax.MarkQueries):
    names = {**syntax.MarkQueries.names, "expectedFailure": "expected-failure"}
    conditional_skips = {"skipif": True, "skipIf": True, "skipUnless": False}
    platform_skips = r"importorskip"
    calls = {
        **syntax.MarkQueries.calls,
        r"pytest\.skip|(self|this|t|ctx|context|test)\.skipTest|(unittest\.)?SkipTest": "skip",
        r"(pytest\.)?xfail": "expected-failure",
    }
    assumption_calls = r"importorskip"
    hint = r"[sS]kip|xfail"

    def on_group(self, group: syntax.Node, source: syntax.Source) -> Iterable[syntax.Mark]:
        yield from super().on_group(group, source)
        body = syntax.field(group, "body") or group
        yield from self.in_body(body, source)
        for assignment in syntax.find(body, syntax.ASSIGNMENTS, prune=_DEFINITIONS):
            target, value = syntax.assignment_sides(assignment)
            if value is None:
                continue
            if syntax.text(target) == "pytestmark":
                for mark in syntax.parts(value) if value.type in ("list", "tuple") else [value]:
                    yield from self.of_decoration(mark, source)
            elif syntax.text(target) == "__test__" and syntax.truth(value) is False:
                yield syntax.Mark("skip", assignment)

    def on_file(self, source: syntax.Source) -> Iterable[syntax.Mark]:
        return self.on_group(source.root, source)

    def of_decoration(
        self, decoration: syntax.Node, source: syntax.Source
    ) -> Iterable[syntax.Mark]:
        # A mark can be kept in a variable.
        link = syntax.chain(syntax.assigned_value(decoration, source))[-1]
        if link.name != "xfail":
            return self.of_link(link, decoration, source)
        condition = link.keywords.get("condition") or next(iter(link.arguments), None)
        always = condition is None or bool(syntax.truth(syntax.assigned_value(condition, source)))
        return [syntax.Mark("expected-failure", decoration, always)]
