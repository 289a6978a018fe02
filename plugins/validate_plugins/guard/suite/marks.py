"""Skips, expected failures, focus and retries, as they are written on and in a test."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from validate_core.api import syntax
from validate_plugins.guard.suite.bindings import ASSIGNMENTS, any_value, sides
from validate_plugins.guard.suite.definitions import TestDefinition, callback, js_role

Kind = Literal["skip", "expected-failure", "focus", "retry"]

_ALWAYS: dict[str, Kind] = {
    **dict.fromkeys(("skip", "todo", "fixme", "xit", "xtest", "xspecify", "xdescribe"), "skip"),
    **dict.fromkeys(("xcontext", "Disabled", "Ignore", "Explicit"), "skip"),
    **dict.fromkeys(("xfail", "expectedFailure", "failing", "fails", "fail"), "expected-failure"),
    **dict.fromkeys(("only", "fit", "fdescribe"), "focus"),
    **dict.fromkeys(("flaky", "retry", "retries", "Retry", "RetryingTest", "RetryFact"), "retry"),
}
#: The value of the first argument at which each of these skips.
_SKIPS_WHEN = {
    **dict.fromkeys(("skipif", "skipIf", "assumeFalse", "If", "SkipWhen"), True),
    **dict.fromkeys(("skipUnless", "runIf", "assumeTrue", "IfNot", "SkipUnless"), False),
}
_ON_SOME_MACHINES = re.compile(r"(En|Dis)abled(On|If|For|In)\w*|Platform|importorskip|assume\w+")
_SKIPPING_CALL = re.compile(
    r"(pytest\.)?(skip|xfail)|(self|this|t|ctx|context|test|Assert)\.([sS]kip|skipTest|todo|fixme)"
    r"|(unittest\.)?SkipTest|Assert\.(Ignore|Inconclusive)|(Assumptions\.)?abort|pending"
)
# Most bodies have none of these words, and need not be walked.
_TELLTALE = re.compile(rb"(?i)skip|xfail|todo|fixme|ignore|inconclusive|abort|pending|retr|assum")


@dataclass(frozen=True)
class Mark:
    kind: Kind
    node: syntax.Node
    #: It depends on no condition, or on one that always holds.
    always: bool = True


@functools.cache
def marks_of(test: TestDefinition) -> Sequence[Mark]:
    """Its own, and those of its groups and its file."""
    source = test.source
    found = [mark for group in test.groups for mark in _on_group(group, source)]
    if source.language.name == "javascript":
        found += _on_call(test.node, source)
        if len(syntax.chain(test.node)[-1].arguments) == 1:
            found.append(Mark("skip", test.node))
    elif test.function:
        found += _on_definition(test.function, source)
    found += _on_file(source)
    return found + list(_in_body(test.body, source))


@functools.cache
def _on_file(source: syntax.Source) -> Sequence[Mark]:
    if source.language.name == "javascript":
        return list(_in_body(source.root, source))
    return _on_group(source.root, source) if source.language.name == "python" else ()


@functools.cache
def _on_group(group: syntax.Node, source: syntax.Source) -> Sequence[Mark]:
    if source.language.name == "javascript":
        inside = _in_body(syntax.field(callback(group), "body"), source)
        return [*_on_call(group, source), *inside]
    found = list(_on_definition(group, source))
    if source.language.name == "python":
        body = syntax.field(group, "body") or group
        found += _in_body(body, source)
        for target, value in map(
            sides, syntax.find(body, ASSIGNMENTS, prune=syntax.FUNCTIONS | syntax.CLASSES)
        ):
            if value and syntax.text(target) == "pytestmark":
                listed = syntax.parts(value) if value.type in ("list", "tuple") else [value]
                found += [mark for each in listed for mark in _of_decoration(each, source)]
            elif value and syntax.text(target) == "__test__" and syntax.truth(value) is False:
                found.append(Mark("skip", value.parent or value))
    return found


def _on_definition(definition: syntax.Node, source: syntax.Source) -> Iterator[Mark]:
    for decoration in syntax.decorations(definition):
        yield from _of_decoration(decoration, source)


def _of_decoration(decoration: syntax.Node, source: syntax.Source) -> Iterator[Mark]:
    link = syntax.chain(
        any_value(decoration, source) if source.language.name == "python" else decoration
    )[-1]
    yield from _of_link(link, decoration, source)
    if "Skip" in link.keywords:
        yield Mark("skip", decoration, not {"SkipUnless", "SkipWhen"} & set(link.keywords))
    if syntax.truth(link.keywords.get("enabled")) is False:
        yield Mark("skip", decoration)
    if "retryAnalyzer" in link.keywords:
        yield Mark("retry", decoration)


def _on_call(call: syntax.Node, source: syntax.Source) -> Iterator[Mark]:
    links = syntax.chain(call)
    for link in links:
        yield from _of_link(link if link is not links[-1] else syntax.Link(link.name), call, source)
    for options in (each for each in links[-1].arguments if each.type == "object"):
        for pair in syntax.parts(options):
            value = syntax.field(pair, "value")
            kind = _ALWAYS.get(syntax.text(syntax.field(pair, "key") or pair).strip("'\""))
            if kind and syntax.truth(value) is not False:
                is_fixed = value is not None and (
                    bool(syntax.truth(value)) or value.type == "string"
                )
                yield Mark(kind, pair, is_fixed)


def _of_link(link: syntax.Link, node: syntax.Node, source: syntax.Source) -> Iterator[Mark]:
    first = link.keywords.get("condition") or next(iter(link.arguments), None)
    holds = syntax.truth(any_value(first, source)) if first else None
    if link.name in _SKIPS_WHEN:
        if holds in (None, _SKIPS_WHEN[link.name]):
            yield Mark("skip", node, holds is not None)
    elif link.name in _ALWAYS:
        yield Mark(_ALWAYS[link.name], node, link.name != "xfail" or not first or bool(holds))
    elif _ON_SOME_MACHINES.fullmatch(link.name):
        yield Mark("skip", node, False)


def _in_body(body: syntax.Node | None, source: syntax.Source) -> Iterator[Mark]:
    if body is None or not _TELLTALE.search(body.text or b""):
        return
    for call in syntax.find(body, syntax.CALLS, prune=syntax.FUNCTIONS | syntax.CLASSES):
        links = syntax.chain(call)
        name, last = ".".join(link.name for link in links), links[-1]
        if not _TELLTALE.search(name.encode()):
            continue
        around = [each.type for each in syntax.ancestors(call, until=body)]
        # `test.skip("title", …)` beside other tests is a test of its own.
        if "decorator" in around or (source.language.name == "javascript" and js_role(call)):
            continue
        is_plain = not any(
            kind in syntax.BLOCKS or kind.startswith(("if", "cond")) for kind in around
        )
        if _SKIPPING_CALL.fullmatch(name):
            has_condition = name.startswith("test.") and last.arguments
            kind: Kind = "expected-failure" if last.name == "xfail" else "skip"
            yield Mark(kind, call, is_plain and not has_condition)
        elif name in ("this.retries", "jest.retryTimes"):
            yield Mark("retry", call)
        elif re.search(r"assume|importorskip|^Skip\.|^Assert\.Skip", name, re.IGNORECASE):
            for mark in _of_link(last, call, source):
                yield Mark(mark.kind, call, mark.always and is_plain)
