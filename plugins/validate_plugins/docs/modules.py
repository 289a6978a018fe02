"""Finds public modules that no page mentions. These are only notes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from validate_core.api import Diagnostic, Location, Tree, folder_of, looks_like_test
from validate_plugins.docs.pages import Page
from validate_plugins.docs.project import ProjectFiles, is_vendored_or_test

_PRIVATE = re.compile(r"(^|/)([_.]|(internal|examples?|docs?|scripts|benchmarks?|migrations)/)")
_SOURCES = (".py", ".js", ".mjs", ".jsx", ".ts", ".tsx", ".go", ".rs")
_ENTRY_FILES = ("__init__", "index", "main", "mod", "lib")


def unmentioned(pages: Sequence[Page], project: ProjectFiles) -> Iterator[Diagnostic]:
    tree = project.tree
    prose = [page.text for page in pages] + [tree.read_source(p) for p in tree.named("*.rst")]
    words = set(re.findall(r"[\w-]+|\w+", "\n".join(prose).lower()))
    for module in sorted(_modules(tree)):
        name = module.rpartition("/")[2].partition(".")[0].lower()
        if name not in words and name not in _ENTRY_FILES and not _PRIVATE.search(module):
            message = f"no page mentions the public module `{module}`"
            location = Location(module)
            yield Diagnostic("undocumented-module", message, location, "note", content=module)


def _modules(tree: Tree) -> set[str]:
    """Return each file or folder of source directly in a top-level package, `src` or `lib`."""
    packages = {folder_of(path) for path in tree.named("__init__.py")}
    top_level = {folder for folder in packages if folder_of(folder) not in packages}
    modules = set()
    for folder in ({"src", "lib"} | top_level) - {"."}:
        for path in tree.under(folder, *_SOURCES):
            if not (looks_like_test(path) or is_vendored_or_test(path)):
                name = path.removeprefix(f"{folder}/").partition("/")[0]
                modules.add(f"{folder}/{name}")
    return modules
