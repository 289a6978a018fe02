"""The cards of `quality-gates.yaml`, each put on its row."""

from __future__ import annotations

import difflib
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from validate_core.gates.lens import with_unique_ids
from validate_core.inputs.text import did_you_mean
from validate_core.inputs.yaml_file import YamlNode
from validate_core.records.bar import Bar, Card
from validate_core.records.check import slug

_KEYS = ("id", "dimension", "bar", "owner", "requires", "command", "measure", "threshold")
_OWNERS: tuple[Literal["machine", "human"], ...] = ("machine", "human")


def with_cards(bars: Sequence[Bar], cards: YamlNode) -> tuple[Bar, ...]:
    """Return `bars` with the cards of a file. A card with no free row becomes a bar of its own."""
    rows = [bar for bar in bars if bar.kind == "gate"]
    metrics = [bar for bar in bars if bar.kind != "gate"]
    for node in _card_nodes(cards):
        card = _card(node)
        title, text = node["dimension"].text(card.id), node["bar"].text("")
        names = (slug(title), slug(card.id))
        fitting = [row for name in names for row in rows if name in (slug(row.title), row.id)]
        fitting = fitting or [row for row in rows if text and slug(row.text) == slug(text)]
        free = [row for row in fitting if row.card is None]
        metric = next((row for row in metrics if row.id in names), None)
        is_advisory = node["advisory"].flag(False)
        if free:
            row = next((row for row in free if slug(row.text) == slug(text)), free[0])
            rows[rows.index(row)] = replace(row, card=card, advisory=row.advisory or is_advisory)
        elif metric and card.owner == "human":
            metrics[metrics.index(metric)] = replace(metric, card=card)
        else:
            bar = Bar(names[0] or names[1], "gate", title, text, card.location, card=card)
            rows.append(replace(bar, advisory=is_advisory))
    return with_unique_ids(rows) + tuple(metrics)


def _card_nodes(file: YamlNode) -> list[YamlNode]:
    if file.is_list:
        return file.items()
    for holder in (file["content"], file):
        if "gates" in holder.mapping():
            return holder["gates"].items()
    raise file.error("has no list of cards under `content.gates`")


def _card(node: YamlNode) -> Card:
    _refuse_misspelt_keys(node)
    name = node["id"].text("") or node["dimension"].text("")
    if not slug(name):
        raise node.error("a card needs an `id` or a `dimension`")
    timeout = node["timeout"].number(1800)
    if timeout <= 0:
        raise node["timeout"].error("`timeout` must be more than 0 seconds")
    threshold = node["threshold"]
    if not threshold.text("").strip() and not threshold.is_empty and threshold.raw.style == ">":
        # To YAML, `>5` opens an empty block of text.
        raise threshold.error('put `threshold` in quotes, as in "> 5"')
    requires, review = node["requires"], node["review"]
    return Card(
        id=name,
        location=node.place,
        owner=node["owner"].choice(_OWNERS, "machine"),
        command=node["command"].text("").strip() or None,
        tool=requires["tool"].text(""),
        tool_bins=requires["tool_bins"].texts(),
        install=requires["install"].text("").strip() or None,
        measure=node["measure"].text("").strip() or None,
        threshold=threshold.text("").strip() or None,
        timeout=timeout,
        review=None if review.is_mapping else "; ".join(review.texts()) or None,
    )


def _refuse_misspelt_keys(node: YamlNode) -> None:
    """Raise for a near miss. Unknown keys are fine, but a lost `threshold` passes anything."""
    entries = node.mapping()
    absent = [key for key in _KEYS if key not in entries]
    for key, value in entries.items():
        if key not in _KEYS and difflib.get_close_matches(key.lower(), absent, cutoff=0.85):
            raise value.error(f"unknown key `{key}`; {did_you_mean(key, absent)}")
