"""An epic's bars: its slice's lenses, and the floors that the product's profile states."""

from __future__ import annotations

from collections.abc import Iterator

from validate_core.api import Bar, Finding, Tree, fingerprint, read_bars, slug, split_floors
from validate_plugins.garura.settings import look_up
from validate_plugins.garura.spine import Product


def find_lens(tree: Tree, folder: str, name: str) -> str | None:
    return tree.find_typed(f"{folder}/{name}.md")


def slice_bars(tree: Tree, folder: str) -> tuple[Bar, ...]:
    return read_bars(tree, find_lens(tree, folder, "quality"), find_lens(tree, folder, "measure"))


def profile_bars(product: Product) -> list[Bar]:
    return [floor for gate in _profile_gates(product) if (floor := split_floors(gate)[0])]


def profile_notes(product: Product) -> Iterator[Finding]:
    """The profile's gates that no built-in measure answers, which the report only lists."""
    for gate in _profile_gates(product):
        if rest := "; ".join(split_floors(gate)[1]):
            # Safe: it states no number that a check gives. The profile is the whole product's, and
            # an epic's own bars are its lenses.
            citation = f"the profile's {gate.title} gate is not measured here: {rest}"
            known = fingerprint("profile-gate", gate.id, rest)
            yield Finding("profile-gate", gate.id, citation, gate.location, known, blocks=False)


def _profile_gates(product: Product) -> Iterator[Bar]:
    for dimension, entry in look_up(product.spine, "profile.nfr").mapping().items():
        gate = look_up(entry, "gate") if entry.is_mapping else None
        if gate and (text := " ".join("; ".join(gate.texts()).split())):
            yield Bar(f"profile-{slug(dimension)}", "gate", dimension, text, gate.place)
