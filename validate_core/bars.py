"""The entry to `gates/`. It gives them the plugins' words, and loads them only for a bar."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from validate_core.change.tree import Tree, folder_of, join_path
from validate_core.host.registry import PLUGIN_FAULTS, Host, describe_fault, installed
from validate_core.inputs.yaml_file import parse_yaml
from validate_core.lazy import lazy_imports
from validate_core.records.bar import Bar, Binding, Gate
from validate_core.records.check import Check
from validate_core.records.finding import Finding
from validate_core.records.result import Result

with lazy_imports():
    from validate_core.gates import (
        binding,
        cards,
        evaluate,
        explanation,
        floors,
        lens,
        row_needs,
        strictness,
        vocabulary,
    )
    from validate_core.gates.rows import interpretation, lookup
    from validate_core.toolkit import recipes

if TYPE_CHECKING:
    from validate_core.host.measures import Measure, Topic, Wording


def read_bars(tree: Tree, quality: str | None, measure: str | None) -> tuple[Bar, ...]:
    """Return the rows of both lenses, with the gate cards that stand beside the first."""
    bars: tuple[Bar, ...] = ()
    if quality:
        bars = lens.read_lens(tree.read_typed(quality), quality, "gate")
    if measure:
        bars += lens.read_lens(tree.read_typed(measure), measure, "metric")
    beside = quality or measure
    if beside and (path := tree.find_typed(join_path(folder_of(beside), "quality-gates.yaml"))):
        bars = cards.with_cards(bars, parse_yaml(tree.read_typed(path), path))
    return bars


def joined_bars(*sources: Sequence[Bar]) -> tuple[Bar, ...]:
    """Return the bars of several sources, all of which hold, each under an id of its own."""
    return lens.with_unique_ids([bar for bars in sources for bar in bars])


def wanted_measures(bars: Sequence[Bar]) -> frozenset[str]:
    """Return the names of the registered measures that the bars ask for."""
    return binding.wanted_measures(bars, installed_vocabulary()) if bars else frozenset()


def checks_for(bars: Sequence[Bar], declared: Sequence[Check]) -> tuple[Check, ...]:
    """Return the checks that the bars' own commands become."""
    return binding.checks_for(bars, declared, installed_vocabulary()) if bars else ()


def interpret(
    bars: Sequence[Bar], declared: Sequence[Check], project: lookup.Project
) -> list[lookup.Interpretation]:
    """Return what each bar's commands, tools and folders are in `project`."""
    return [
        interpretation.interpret(
            bar, project, installed_vocabulary(), is_bound=binding.is_claimed(bar, declared)
        )
        for bar in bars
    ]


def bind(
    bars: Sequence[Bar],
    checks: Sequence[Check],
    found: Sequence[lookup.Interpretation] = (),
) -> tuple[Binding, ...]:
    """Return how each bar is understood, given the planned checks and its interpretation."""
    if not bars:
        return ()
    words = installed_vocabulary()
    rows = list(zip(bars, found or map(lookup.Interpretation, bars), strict=True))
    bound = binding.bind(rows, checks, words)
    return tuple(replace(each, explanation=explanation.explanation(each, words)) for each in bound)


def measures_in_force(bindings: Sequence[Binding]) -> frozenset[str]:
    """Return the registered measures that checks must report for bars that are bound."""
    return binding.measures_in_force(bindings, installed_vocabulary()) if bindings else frozenset()


def is_tolerant(bound: Binding, check_id: str) -> bool:
    """Return whether the bar can be met although this check has a new finding."""
    return row_needs.is_tolerant(bound, check_id, installed_vocabulary())


def printed_names(bound: Binding) -> Sequence[str]:
    """Return the names under which the bar's command may print its number."""
    return row_needs.printed_names(bound, installed_vocabulary())


def timed_checks(bound: Binding) -> Sequence[str]:
    """Return the checks whose time the bar limits."""
    return row_needs.timed_checks(bound)


def evaluate_bars(
    bindings: Sequence[Binding],
    results: Sequence[Result],
    tree: str,
    at_base: Sequence[Result] = (),
) -> tuple[tuple[Gate, ...], tuple[Finding, ...]]:
    """Return a gate for each bar, and a finding for each unmet one. `tree` is a digest."""
    if not bindings:
        return (), ()
    return evaluate.evaluate(bindings, results, at_base, tree, installed_vocabulary())


def gates_for(bindings: Sequence[Binding], results: Sequence[Result]) -> tuple[Gate, ...]:
    """Return how the bars would stand with these results."""
    return evaluate_bars(bindings, results, tree="")[0]


def loosened(before: Bar, after: Bar | None) -> str | None:
    """Return how `after` asks for less than `before`, or None if it doesn't."""
    return strictness.loosened(before, after, installed_vocabulary())


def split_floors(bar: Bar) -> tuple[Bar | None, tuple[str, ...]]:
    """Return `bar` cut down to its numbers for registered measures, and its other clauses."""
    return floors.split_floors(bar, installed_vocabulary())


def installed_vocabulary() -> vocabulary.Vocabulary:
    """Return the vocabulary of the installed measures, tools and languages."""
    return _vocabulary_of(installed())


@functools.cache
def _vocabulary_of(host: Host) -> vocabulary.Vocabulary:
    measures: list[Measure] = []
    guarded: dict[Topic, Topic] = {}
    for plugin, measure in host.registered("measures").values():
        if measure.topic and measure.topic not in guarded:
            guarded[measure.topic] = _catching_errors(measure.topic, plugin, host)
        measures.append(replace(measure, topic=guarded.get(measure.topic)))
    meanings: dict[str, str] = {}
    for tool in host.tools.values():
        if tool.meaning:
            meanings |= dict.fromkeys((tool.name, *tool.aliases), tool.meaning)
    languages = host.languages.values()
    return vocabulary.Vocabulary(
        measures,
        meanings,
        version_names=[name for each in languages for name in each.version_names],
        test_suffixes=[suffix for each in languages for suffix in each.test_suffixes],
        tools=host.tools.values(),
        task_runners=[
            *recipes.FILES,
            *(name for each in languages for name in each.commands.task_runners),
            *(name for each in languages for name in each.commands.package_managers),
        ],
    )


def _catching_errors(topic: Topic, plugin: str, host: Host) -> Topic:
    """Return `topic` with a `select` whose faults become an `error` record that names `plugin`."""
    select = topic.select
    if select is None:
        return topic

    def guarded_select(wording: Wording) -> Sequence[str]:
        try:
            names = tuple(select(wording))
        except PLUGIN_FAULTS as error:
            host.broken[plugin] = describe_fault(error)
            return ()
        for name in names:
            if name not in _vocabulary_of(host).measures:
                host.broken[plugin] = f"its topic selected `{name}`, which is no registered measure"
                return ()
        return names

    return replace(topic, select=guarded_select)
