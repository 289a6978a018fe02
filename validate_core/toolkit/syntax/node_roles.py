"""The node types that play a role, such as "calls", in any installed language."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Set
from typing import Any

from validate_core.host.registry import installed_languages


class _RoleTypes(Set[str]):
    """A set that is filled on first use, so that a plugin can import it while plugins load."""

    def __init__(self, roles: tuple[str, ...]) -> None:
        self._roles = roles
        self._types: frozenset[str] | None = None

    def _load(self) -> frozenset[str]:
        if self._types is None:
            self._types = frozenset(
                node_type
                for language in installed_languages().values()
                for role in self._roles
                for node_type in language.node_types.get(role, "").split()
            )
        return self._types

    def __contains__(self, node_type: object) -> bool:
        return node_type in (self._types or self._load())

    def __iter__(self) -> Iterator[str]:
        return iter(self._load())

    def __len__(self) -> int:
        return len(self._load())

    @classmethod
    def _from_iterable(cls, types: Iterable[Any]) -> frozenset[Any]:
        return frozenset(types)


def node_types(*roles: str) -> Set[str]:
    """Return the node types that any installed language declares for any of `roles`."""
    return _RoleTypes(roles)


ASSIGNMENTS = node_types("assignments")
BLOCKS = node_types("blocks")
CALLS = node_types("calls")
CLASSES = node_types("classes")
COLLECTIONS = node_types("collections")
COMMENTS = node_types("comments")
FUNCTIONS = node_types("functions")
STRINGS = node_types("strings")
