"""What the installed languages tell the guard. See docs/api/guard.md."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable

from validate_core.api import Language, ProductQueries, ReplayQueries, installed_languages

_Select = Callable[[ReplayQueries], str]


@functools.cache
def product_queries(language: Language) -> ProductQueries:
    return language.product_queries or ProductQueries()


@functools.cache
def replay_queries(language: Language) -> ReplayQueries:
    return language.replay_queries or ReplayQueries()


def patterns_of_all_languages(select: _Select) -> list[str]:
    return [select(replay_queries(language)) for language in installed_languages().values()]


def matches_any_language(select: _Select, text: str) -> bool:
    """Return whether any language's pattern matches in text of unknown origin, such as output."""
    return any(re.search(pattern, text) for pattern in patterns_of_all_languages(select))


def is_installed_dependency(path: str) -> bool:
    """Return whether `path` lies in a folder in which some language installs packages."""
    return not _dependency_folders().isdisjoint(path.split("/")[:-1])


@functools.cache
def _dependency_folders() -> frozenset[str]:
    languages = installed_languages().values()
    return frozenset(name for each in languages for name in each.layout.dependency_folders)
