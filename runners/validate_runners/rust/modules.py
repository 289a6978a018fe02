"""A crate's module tree: in which file, and on which line, a test is."""

from __future__ import annotations

import functools
import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from validate_core.api import Location, Tree, folder_of, join_path, syntax
from validate_runners.rust import attributes


@dataclass(frozen=True)
class _Module:
    path: str
    #: The file's root, or the body of an inline module.
    body: syntax.Node | None
    #: Where the files of its modules are.
    folder: str


class Modules:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.parse = functools.cache(self._parse)
        self._items = functools.cache(_items_by_name)
        self._first_mentions = functools.cache(self._find_mentions)

    def locate(self, crate_root: str, test: str) -> tuple[Location, str]:
        """Return a test's place, and the name of its function with any case in brackets."""
        module, names = self._file(crate_root, owns_folder=True), test.split("::")
        for index, name in enumerate(names):
            items, rest = self._items(module.body), names[index + 1 :]
            item = items.get(("mod_item", name)) if rest else None
            if function := not item and items.get(("function_item", name)):
                line = syntax.line_of(syntax.field(function, "name") or function)
                return Location(module.path, line), f"{name}[{'::'.join(rest)}]" if rest else name
            inner = self._child(module, name, item) if rest else None
            if inner is None:
                break
            module = inner
        # A macro wrote it, and was most likely given its name.
        return Location(module.path, self._first_mentions(module.path).get(names[-1])), names[-1]

    def files(self, crate_root: str) -> Iterator[tuple[str, tuple[syntax.Node, ...]]]:
        """Yield each file of a crate, with the `mod` items that lead to it."""
        pending: list[tuple[_Module, tuple[syntax.Node, ...]]]
        pending, seen = [(self._file(crate_root, owns_folder=True), ())], set()
        while pending:
            module, declarations = pending.pop()
            if module.body is None or (module.path, module.body.start_byte) in seen:
                continue
            seen.add((module.path, module.body.start_byte))
            if module.body.parent is None:
                yield module.path, declarations
            for item in (each for each in syntax.parts(module.body) if each.type == "mod_item"):
                if child := self._child(module, syntax.name_of(item), item):
                    pending.append((child, (*declarations, item)))

    def _child(self, module: _Module, name: str, item: syntax.Node | None) -> _Module | None:
        """Without an `item`, a macro may have declared the module."""
        name = name.removeprefix("r#")
        named = _path_attribute(item) if item else None
        if body := syntax.field(item, "body"):
            return _Module(module.path, body, join_path(module.folder, named or name))
        if named:
            is_top = module.body is None or module.body.parent is None
            path = join_path(folder_of(module.path) if is_top else module.folder, named)
            return self._file(path, owns_folder=True) if path in self._tree else None
        for tail in (f"{name}.rs", f"{name}/mod.rs"):
            if (path := join_path(module.folder, tail)) in self._tree:
                return self._file(path, owns_folder="/" in tail)
        return None

    def _file(self, path: str, *, owns_folder: bool) -> _Module:
        folder = folder_of(path) if owns_folder else posixpath.splitext(path)[0]
        return _Module(path, self.parse(path), folder)

    def _parse(self, path: str) -> syntax.Node | None:
        return syntax.parse_raw(self._tree.read_bytes(path), ".rs")

    def _find_mentions(self, path: str) -> Mapping[str, int]:
        lines = list(enumerate(self._tree.read_source(path).split("\n"), 1))
        return {word: n for n, line in reversed(lines) for word in re.findall(r"\w+", line)}


def _items_by_name(body: syntax.Node | None) -> Mapping[tuple[str, str], syntax.Node]:
    return {(item.type, syntax.name_of(item)): item for item in reversed(syntax.parts(body))}


def _path_attribute(item: syntax.Node) -> str | None:
    all_words = map(attributes.words_of, syntax.decorations(item))
    return next((words[-1].strip('"') for words in all_words if words[:2] == ["path", "="]), None)
