"""Files that `//go:embed` compiles into a package, which makes them its sources."""

from __future__ import annotations

import fnmatch
import functools
import re

from validate_core.change.tree import Tree, folder_of, is_within


def embedder(path: str, tree: Tree) -> str:
    """The Go source that has the file at `path` compiled in. Empty if there is none."""
    folder = "." if path.endswith(".go") else path
    while folder != ".":
        folder = folder_of(folder)
        inner = path.removeprefix(f"{folder}/")
        for source, patterns in _embeds(tree, folder):
            if any(fnmatch.fnmatch(inner, p) or is_within(inner, p) for p in patterns):
                return source
    return ""


@functools.lru_cache(maxsize=1024)
def _embeds(tree: Tree, folder: str) -> list[tuple[str, list[str]]]:
    found = []
    for source in tree.under(folder, ".go"):
        if folder_of(source) == folder:
            lines = re.findall(r"^//go:embed (.*)", tree.read_source(source), re.MULTILINE)
            found.append((source, re.sub(r'all:|["`]', "", " ".join(lines)).split()))
    return found
