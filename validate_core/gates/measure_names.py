"""Matches a clause with the names of reported measures that are not registered."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from validate_core.gates.patterns import word_set, words_of
from validate_core.gates.quantities import unit_named
from validate_core.gates.vocabulary import FILLER, Words, singular

_GENERIC = word_set("value total measure metric num")
_QUANTITIES = word_set("latency time duration elapsed size memory rate throughput")
_STATISTIC = re.compile(r"p\d+|mean|median|max|min")
_ALIASES = {"average": "mean", "avg": "mean", "maximum": "max", "minimum": "min"}


def name_words(words: Iterable[str]) -> Words:
    """Return the words that tell one measure from another: no units, no plurals."""
    kept = set()
    for typed in words:
        word = _ALIASES.get(typed, typed)
        is_noise = word in FILLER or word in _GENERIC or unit_named(word)
        if _STATISTIC.fullmatch(word) or not is_noise:
            kept.add(singular(word))
    return frozenset(kept)


def names_quantity(name: str) -> bool:
    """Return whether a name sounds like a time or a size, as `p95` does and `rows` doesn't."""
    return any(word in _QUANTITIES or _STATISTIC.fullmatch(word) for word in words_of(name))


def without_unit(name: str) -> tuple[str, ...]:
    """Return a name's words without its unit: the same for "Load time (ms)" and `load_time_s`."""
    words = words_of(name)
    has_unit = len(words) > 1 and unit_named(words[-1]) and words[-2] != "per"
    return words[:-1] if has_unit and words[-1] != "min" else words


def best_names(names: Sequence[str], subject: Words, title: Words) -> list[str]:
    """Return the names that fit the row's words, and share the most with the clause's."""
    scores = {}
    for name in names:
        words = name_words(words_of(name))
        wider = (subject and subject <= words) or (title and title <= words)
        if words and (words <= subject | title or wider) and not conflicts(words, subject | title):
            exact = words <= subject | title
            scores[name] = (len(words & subject), exact, len(words & title))
    best = max(scores.values(), default=None)
    return [name for name, score in scores.items() if score == best]


def conflicts(name: Words, wanted: Words) -> bool:
    """Return whether they name different statistics: a p95 is no answer for a p99."""
    given = set(filter(_STATISTIC.fullmatch, name))
    asked = set(filter(_STATISTIC.fullmatch, wanted))
    return bool(given and asked and not given & asked)
