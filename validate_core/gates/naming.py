"""Which of the measures that checks reported a clause means."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from validate_core.gates.phrases import word_set
from validate_core.gates.quantities import unit_named
from validate_core.gates.targets import words_of
from validate_core.gates.vocabulary import FILLER, Words, singular

_GENERIC = word_set("value total measure metric num")
_STATISTIC = re.compile(r"p\d+|mean|median|average|avg")


def name_words(words: Iterable[str]) -> Words:
    """The words that tell one measure from another: no units, no plurals."""
    kept = (word for word in words if word not in FILLER and word not in _GENERIC)
    return frozenset(singular(word) for word in kept if not unit_named(word))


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
