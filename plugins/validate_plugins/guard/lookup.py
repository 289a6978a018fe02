"""An inverted index, so that matching many items with many others stays linear."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Generic, TypeVar

_Item = TypeVar("_Item")


class Lookup(Generic[_Item]):
    """Items by the keys that `keys_of` gives for each. Results keep the order of `items`."""

    def __init__(
        self, items: Iterable[_Item], keys_of: Callable[[_Item], Iterable[Hashable]]
    ) -> None:
        self._by_key: dict[Hashable, list[_Item]] = {}
        for item in items:
            for key in set(keys_of(item)):
                self._by_key.setdefault(key, []).append(item)

    def holding(self, key: Hashable) -> Sequence[_Item]:
        """Return the items that have `key`."""
        return self._by_key.get(key, ())

    def rarest(self, keys: Iterable[Hashable]) -> Sequence[_Item]:
        """Return the items with the rarest of `keys`. They include any that have all the keys."""
        return min(map(self.holding, keys), key=len, default=())
