"""Which of the measures that checks reported a clause means."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from validate_core.gates.patterns import word_set
from validate_core.gates.quantities import unit_named
from validate_core.gates.targets import words_of
from validate_core.gates.vocabulary import FILLER, Words, singular

_GENERIC = word_set("value total measure metric num")
_QUANTITIES = word_set("latency time duration elapsed size memory rate throughput")
_STATISTIC = re.compile(r"p\d+|mean|median|max|min")
_ALIASES = {"average": "mean", "avg": "mean", "maximum": "max", "minimum": "min"}


def name_words(words: Iterable[str]) -> Words:
    """The words that tell one measure from another: no units, no plurals."""
    return frozenset(
        singular(word)
        for word in (_ALIASES.get(word, word) for word in words)
        if _STATISTIC.fullmatch(word)
        or not (word in FILLER or word in _GENERIC or unit_named(word))
    )


def names_quantity(name: str) -> bool:
    """Whether a measure's name sounds like a time or a size, as `p95` does and `rows` doesn't."""
    return any(word in _QUANTITIES or _STATISTIC.fullmatch(word) for word in words_of(name))


def without_unit(name: str) -> tuple[str, ...]:
    """The same for "Load time (ms)", `load_time_s` and "load time"."""
    words = words_of(name)
    has_unit = len(words) > 1 and unit_named(words[-1]) and words[-2] != "per"
    return words[:-1] if has_unit and words[-1] != "min" else words


def best_names(names: Sequence[str], subject: Words, title: Words) -> list[str]:
    """The names made of the row's own words, and of the most of the clause's."""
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
    """A p95 is no answer for a p99."""
    given, asked = ({w for w in words if _STATISTIC.fullmatch(w)} for words in (name, wanted))
    return bool(given and asked and not given & asked)
