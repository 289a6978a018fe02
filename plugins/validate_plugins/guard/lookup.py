"""Finding things by the words that they hold, without comparing each with each."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Generic, TypeVar

_Item = TypeVar("_Item")


class Lookup(Generic[_Item]):
    """Every answer keeps the order of `items`."""

    def __init__(
        self, items: Iterable[_Item], words_of: Callable[[_Item], Iterable[Hashable]]
    ) -> None:
        self._holders: dict[Hashable, list[_Item]] = {}
        for item in items:
            for word in set(words_of(item)):
                self._holders.setdefault(word, []).append(item)

    def holding(self, word: Hashable) -> Sequence[_Item]:
        return self._holders.get(word, ())

    def rarest(self, words: Iterable[Hashable]) -> Sequence[_Item]:
        """Those with the rarest of `words`, among which are any that hold them all."""
        return min(map(self.holding, words), key=len, default=())
