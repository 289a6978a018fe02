"""For a bar that nothing measures, the tests and scripts whose names come closest to its words."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from validate_core.change.tree import Tree
from validate_core.gates.vocabulary import FILLER
from validate_core.host.interfaces import PlanContext
from validate_core.host.registry import PLUGIN_FAULTS, Host, describe_fault
from validate_core.records.bar import Bar, Binding, BindingRule
from validate_core.toolkit import syntax

_MOST_SHOWN = 3
_MOST_TEST_FILES = 2000
_STEM_LENGTH = 5
_NOISE = FILLER | {"test", "tests", "spec", "src", "make", "script", "scripts", "only", "when"}


def with_suggestions(
    bindings: Sequence[Binding], context: PlanContext, host: Host
) -> tuple[Binding, ...]:
    if not any(map(_lacks_evidence, bindings)):
        return tuple(bindings)
    offers = {span: _stems(span) for span in (*_commands(context, host), *_tests(context.tree))}
    return tuple(
        replace(each, suggestions=_likeliest(each.bar, offers)) if _lacks_evidence(each) else each
        for each in bindings
    )


def _lacks_evidence(binding: Binding) -> bool:
    is_for_person = binding.rule in (BindingRule.MANUAL, BindingRule.CARD)
    return bool(binding.obstacles) or not (binding.checks or is_for_person)


def _likeliest(bar: Bar, offers: dict[str, frozenset[str]]) -> tuple[str, ...]:
    """Return the row with each offer as its evidence. A rare word counts for more."""
    wanted = _stems(f"{bar.title} {bar.text} {bar.how}")
    shared = {span: wanted & stems for span, stems in offers.items() if wanted & stems}
    spread = Counter(stem for stems in shared.values() for stem in stems)
    scores = {
        span: sum(math.log(1 + len(offers) / spread[stem]) for stem in stems)
        for span, stems in shared.items()
    }
    best = sorted(scores, key=lambda span: (-scores[span], len(span), span))[:_MOST_SHOWN]
    cells = (bar.title, bar.baseline, bar.text) if bar.kind == "metric" else (bar.title, bar.text)
    best = [span for span in best if 2 * scores[span] > scores[best[0]]]
    if bar.title == bar.text:
        return tuple(f"- [ ] {bar.text} (`{span}`)" for span in best)
    rows = ((*cells, f"`{span}`") for span in best)
    return tuple("| " + " | ".join(c.replace("|", r"\|") for c in row) + " |" for row in rows)


def _stems(text: str) -> frozenset[str]:
    words = re.findall(r"[^\W\d_]{3,}", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())
    return frozenset(word.removesuffix("s")[:_STEM_LENGTH] for word in words if word not in _NOISE)


def _commands(context: PlanContext, host: Host) -> Iterator[str]:
    for name, runner in host.runners.items():
        try:
            yield from runner.offered_commands(context)
        except PLUGIN_FAULTS as error:
            host.broken[name] = describe_fault(error)


def _tests(tree: Tree) -> Iterator[str]:
    files = [path for path in tree.files if syntax.can_parse(path) and tree.is_test(path)]
    for path in files[:_MOST_TEST_FILES]:
        source = syntax.parse(path, tree.read_bytes(path))
        tests = list(source.queries.find_tests(source)) if source else []
        if tests:
            yield path
        for test in tests:
            if test.name.isidentifier():
                yield "::".join((path, *filter(str.isidentifier, test.suite), test.name))
            elif "`" not in test.name:
                yield f"{path} > {test.name}"
