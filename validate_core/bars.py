"""The way into `gates/`, which is imported only when there is a bar."""

from __future__ import annotations

from collections.abc import Sequence

from validate_core.change.tree import Tree, folder_of, join_path
from validate_core.inputs.yaml_file import parse_yaml
from validate_core.records.bar import Bar, Binding, Gate
from validate_core.records.result import Result


def read_bars(tree: Tree, quality: str | None, measure: str | None) -> tuple[Bar, ...]:
    """The rows of both lenses, with the gate cards that stand beside the first."""
    if not (quality or measure):
        return ()
    from validate_core.gates.cards import with_cards
    from validate_core.gates.lens import read_lens

    gates = read_lens(tree.read_typed(quality), quality, "gate") if quality else ()
    if quality and (cards := tree.find_typed(join_path(folder_of(quality), "quality-gates.yaml"))):
        gates = with_cards(gates, parse_yaml(tree.read_typed(cards), cards))
    return gates + (read_lens(tree.read_typed(measure), measure, "metric") if measure else ())


def joined_bars(*sources: Sequence[Bar]) -> tuple[Bar, ...]:
    """The bars of several sources, all of which hold, each under an id of its own."""
    from validate_core.gates.lens import with_unique_ids

    return with_unique_ids([bar for bars in sources for bar in bars])


def loosened(before: Bar, after: Bar | None) -> str | None:
    """How `after` asks for less than `before`; None if it doesn't."""
    from validate_core.gates import strictness

    return strictness.loosened(before, after)


def gates_for(bindings: Sequence[Binding], results: Sequence[Result]) -> tuple[Gate, ...]:
    """How the bars would stand with these results."""
    from validate_core.gates.evaluate import evaluate

    return evaluate(bindings, results, tree="")[0]


def split_floors(bar: Bar) -> tuple[Bar | None, tuple[str, ...]]:
    """`bar` cut down to the numbers that it states for built-in measures, and its other clauses."""
    from validate_core.gates import floors

    return floors.split_floors(bar)
