"""Skips, expected failures, focus and retries, as they are written on and in a test."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from validate_plugins.guard.suite.bindings import ASSIGNMENTS, any_value, sides
from validate_plugins.guard.syntax import (
    CALLS,
    CLASSES,
    FUNCTIONS,
    Link,
    Node,
    Source,
    TestDef,
    ancestors,
    chain,
    decorations,
    field,
    find,
    parts,
    text,
    truth,
)
from validate_plugins.guard.syntax.nodes import BLOCKS
from validate_plugins.guard.syntax.tests import callback, js_role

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
    node: Node
    #: It depends on no condition, or on one that always holds.
    always: bool = True


@functools.cache
def marks_of(test: TestDef) -> Sequence[Mark]:
    """Its own, and those of its groups and its file."""
    source = test.source
    found = [mark for group in test.groups for mark in _on_group(group, source)]
    if source.language == "javascript":
        found += _on_call(test.node, source)
        if len(chain(test.node)[-1].arguments) == 1:
            found.append(Mark("skip", test.node))
    elif test.function:
        found += _on_definition(test.function, source)
    found += _on_file(source)
    return found + list(_in_body(test.body, source))


@functools.cache
def _on_file(source: Source) -> Sequence[Mark]:
    if source.language == "javascript":
        return list(_in_body(source.root, source))
    return _on_group(source.root, source) if source.language == "python" else ()


@functools.cache
def _on_group(group: Node, source: Source) -> Sequence[Mark]:
    if source.language == "javascript":
        inside = _in_body(field(callback(group), "body"), source)
        return [*_on_call(group, source), *inside]
    found = list(_on_definition(group, source))
    if source.language == "python":
        body = field(group, "body") or group
        found += _in_body(body, source)
        for target, value in map(sides, find(body, ASSIGNMENTS, prune=FUNCTIONS | CLASSES)):
            if value and text(target) == "pytestmark":
                listed = parts(value) if value.type in ("list", "tuple") else [value]
                found += [mark for each in listed for mark in _of_decoration(each, source)]
            elif value and text(target) == "__test__" and truth(value) is False:
                found.append(Mark("skip", value.parent or value))
    return found


def _on_definition(definition: Node, source: Source) -> Iterator[Mark]:
    for decoration in decorations(definition):
        yield from _of_decoration(decoration, source)


def _of_decoration(decoration: Node, source: Source) -> Iterator[Mark]:
    link = chain(any_value(decoration, source) if source.language == "python" else decoration)[-1]
    yield from _of_link(link, decoration, source)
    if "Skip" in link.keywords:
        yield Mark("skip", decoration, not {"SkipUnless", "SkipWhen"} & set(link.keywords))
    if truth(link.keywords.get("enabled")) is False:
        yield Mark("skip", decoration)
    if "retryAnalyzer" in link.keywords:
        yield Mark("retry", decoration)


def _on_call(call: Node, source: Source) -> Iterator[Mark]:
    links = chain(call)
    for link in links:
        yield from _of_link(link if link is not links[-1] else Link(link.name), call, source)
    for options in (each for each in links[-1].arguments if each.type == "object"):
        for pair in parts(options):
            value = field(pair, "value")
            kind = _ALWAYS.get(text(field(pair, "key") or pair).strip("'\""))
            if kind and truth(value) is not False:
                is_fixed = value is not None and (bool(truth(value)) or value.type == "string")
                yield Mark(kind, pair, is_fixed)


def _of_link(link: Link, node: Node, source: Source) -> Iterator[Mark]:
    first = link.keywords.get("condition") or next(iter(link.arguments), None)
    holds = truth(any_value(first, source)) if first else None
    if link.name in _SKIPS_WHEN:
        if holds in (None, _SKIPS_WHEN[link.name]):
            yield Mark("skip", node, holds is not None)
    elif link.name in _ALWAYS:
        yield Mark(_ALWAYS[link.name], node, link.name != "xfail" or not first or bool(holds))
    elif _ON_SOME_MACHINES.fullmatch(link.name):
        yield Mark("skip", node, False)


def _in_body(body: Node | None, source: Source) -> Iterator[Mark]:
    if body is None or not _TELLTALE.search(body.text or b""):
        return
    for call in find(body, CALLS, prune=FUNCTIONS | CLASSES):
        links = chain(call)
        name, last = ".".join(link.name for link in links), links[-1]
        if not _TELLTALE.search(name.encode()):
            continue
        around = [each.type for each in ancestors(call, until=body)]
        # `test.skip("title", …)` beside other tests is a test of its own.
        if "decorator" in around or (source.language == "javascript" and js_role(call)):
            continue
        is_plain = not any(kind in BLOCKS or kind.startswith(("if", "cond")) for kind in around)
        if _SKIPPING_CALL.fullmatch(name):
            has_condition = name.startswith("test.") and last.arguments
            kind: Kind = "expected-failure" if last.name == "xfail" else "skip"
            yield Mark(kind, call, is_plain and not has_condition)
        elif name in ("this.retries", "jest.retryTimes"):
            yield Mark("retry", call)
        elif re.search(r"assume|importorskip|^Skip\.|^Assert\.Skip", name, re.IGNORECASE):
            for mark in _of_link(last, call, source):
                yield Mark(mark.kind, call, mark.always and is_plain)
