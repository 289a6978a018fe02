"""The skips, focus and retries of JavaScript's test frameworks."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from validate_core.api import syntax
from validate_runners.node.queries.test_calls import callback, declared_by

_FOCUS = re.compile(rb"\b(?:(?:it|test|describe)(?:\.\w+)*\.only|fit(?=\s*[(.])|fdescribe)\b")
_TITLED = re.compile(rb"""\s*(\(\s*["'`]|\.(each|failing)\b)""")


def focus_in(source: syntax.Source) -> Iterator[tuple[int, str]]:
    """Yield the line and the code of each focus, also one that is aliased or chosen at run time."""
    content = source.content
    for match in _FOCUS.finditer(content):
        # `fit` is also a plain word.
        if match[0] == b"fit" and not _TITLED.match(content, match.end()):
            continue
        node = source.root.descendant_for_byte_range(match.start(), match.start() + 1)
        if node is not None and node.type == "identifier":
            yield syntax.line_of(node), match[0].decode()


class JavaScriptMarks(syntax.MarkQueries):
    names = {
        **syntax.MarkQueries.names,
        **dict.fromkeys(("xit", "xtest", "xspecify", "xdescribe", "xcontext"), "skip"),
        **dict.fromkeys(("only", "fit", "fdescribe"), "focus"),
    }
    conditional_skips = {"skipIf": True, "runIf": False}
    calls = {
        **syntax.MarkQueries.calls,
        r"(self|this|t|ctx|context|test)\.(todo|fixme)|pending": "skip",
        r"this\.retries|jest\.retryTimes": "retry",
    }
    hint = r"[sS]kip|todo|fixme|pending|retr"

    def on_test(self, test: syntax.TestDefinition) -> Iterable[syntax.Mark]:
        yield from self._on_declaration(test.node, test.source)
        is_only_a_title = len(syntax.chain(test.node)[-1].arguments) == 1
        if is_only_a_title:
            yield syntax.Mark("skip", test.node)

    def on_group(self, group: syntax.Node, source: syntax.Source) -> Iterable[syntax.Mark]:
        yield from self._on_declaration(group, source)
        yield from self.in_body(syntax.field(callback(group), "body"), source)

    def on_file(self, source: syntax.Source) -> Iterable[syntax.Mark]:
        return self.in_body(source.root, source)

    def of_call(self, call: syntax.Node, source: syntax.Source) -> Iterable[syntax.Mark]:
        marks = list(super().of_call(call, source))
        # `test.skip("title", …)` beside other tests is a test of its own.
        if not marks or declared_by(call):
            return ()
        # Playwright's `test.skip(condition)`.
        links = syntax.chain(call)
        if links[0].name == "test" and links[-1].arguments:
            return [syntax.Mark("skip", call, always=False)]
        return marks

    def _on_declaration(self, call: syntax.Node, source: syntax.Source) -> Iterator[syntax.Mark]:
        *modifiers, last = syntax.chain(call)
        # The last link's arguments are the title and the test, not a condition.
        for link in (*modifiers, syntax.Link(last.name)):
            yield from self.of_link(link, call, source)
        for argument in last.arguments:
            if argument.type == "object":
                yield from self._in_options(argument)

    def _in_options(self, options: syntax.Node) -> Iterator[syntax.Mark]:
        """Yield the marks in an argument such as `{ skip: true }`."""
        for option in syntax.parts(options):
            key, value = syntax.field(option, "key") or option, syntax.field(option, "value")
            kind = self.names.get(syntax.text(key).strip("'\""))
            holds = syntax.truth(value)
            if kind and holds is not False:
                is_reason = value is not None and value.type == "string"
                yield syntax.Mark(kind, option, always=bool(holds) or is_reason)
