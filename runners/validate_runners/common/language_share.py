"""How much of a folder is written in one language."""

from __future__ import annotations

from validate_core.api import Tree, installed_languages


def share_of(language: str, tree: Tree, folder: str) -> float:
    """Return its part of the source files, so that a stray script doesn't pass for the project."""
    counts = {
        name: len(tree.under(folder, *each.suffixes))
        for name, each in installed_languages().items()
        if each.suffixes
    }
    return counts[language] / (sum(counts.values()) or 1)
