"""The files that a measure of only some languages is about."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from validate_core.api import Tree, language_of


class Subset(NamedTuple):
    title: str
    holds: Callable[[Tree, str], bool]


def of_languages(*names: str) -> Subset:
    def holds(tree: Tree, path: str) -> bool:
        language = language_of(path)
        return language is not None and language.name in names

    return Subset(" or ".join(names), holds)


def _is_typescript(tree: Tree, path: str) -> bool:
    if path.endswith((".vue", ".svelte")):
        return bool(re.search(rb"""<script\b[^>]*\blang=["']?ts""", tree.read_bytes(path)))
    return path.endswith((".ts", ".tsx", ".mts", ".cts"))


ALL = Subset("", lambda tree, path: True)
PYTHON = of_languages("python")
TYPESCRIPT = Subset("typescript", _is_typescript)
