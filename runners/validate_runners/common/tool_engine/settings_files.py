"""Finds the files that configure a tool."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from validate_core.api import Tree, folder_of, globs, join_path, settings

if TYPE_CHECKING:
    from validate_core.api import Tool


def settings_files(tool: Tool, tree: Tree) -> list[str]:
    """Return the files, anywhere in the tree, that configure the tool."""
    names = {posixpath.basename(glob) for glob in file_globs(tool)}
    candidates = tree.named(*names) if names else ()
    return [path for path in candidates if _configures(tool, tree, path)]


def settings_file(tool: Tool, tree: Tree, folder: str) -> str | None:
    """Return the first file of its `settings` that is in `folder` and configures the tool."""
    paths = (join_path(folder, name) for name in file_globs(tool))
    return next((path for path in paths if path in tree and _configures(tool, tree, path)), None)


def governed_folder(tool: Tool, path: str) -> str:
    """Return the folder that a settings file is for. One named with its folder is the root's."""
    is_named_by_path = any("/" in glob and globs.matches(path, glob) for glob in file_globs(tool))
    return "." if is_named_by_path else folder_of(path)


def file_globs(tool: Tool) -> Iterator[str]:
    """Yield the globs of its `settings`, without sections or braces."""
    for entry in tool.settings:
        yield from globs.expand_braces(entry.partition(":")[0])


def _configures(tool: Tool, tree: Tree, path: str) -> bool:
    """A shared file must have the tool's section, unless it is named after the tool."""
    wanted = tool.sections_in(path)
    if not wanted:
        return False
    if "" in wanted or tool.name in posixpath.basename(path):
        return True
    return any(_has_section(tree, path, section) for section in wanted)


def _has_section(tree: Tree, path: str, section: str) -> bool:
    if path.endswith((".json", ".jsonc")):
        content = settings.read_json(tree, path, comments=True)
        return settings.lookup(content, *section.split(".")) is not None
    # A search finds the section in a broken file too, and the tool then says what is wrong.
    header = r"\s*\.\s*".join(map(re.escape, section.split(".")))
    if path.endswith(".toml"):
        pattern = rf"^[ \t]*\[+\s*{header}\s*[].]"
    elif path.endswith((".yaml", ".yml")):
        pattern = rf"^{header}:"
    else:
        pattern = rf"^\[{header}[]:]"
    return bool(re.search(pattern, tree.read_source(path), re.MULTILINE))
