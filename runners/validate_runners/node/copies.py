"""Installed packages for a scratch copy, with the repository's own resolving inside it."""

from __future__ import annotations

import filecmp
import json
import os
import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from validate_core.api import Tree, join_path, looks_like_test
from validate_runners.node.packages import Package, node_packages

# Tools write here, and must not write through a link into the user's folder.
_CACHES = re.compile(r"\.(cache|tmp|vite.*)$")
_ENTRY_FOLDER = re.compile(r'"(?:\./)?(\w[\w.-]*)/')


def prepare(origin: Path, copy: Path, tree: Tree) -> None:
    link_modules(origin, copy, tree)
    for package in node_packages(tree):
        if package.root != package.folder:
            _bring_build(origin, copy, tree, package)


def link_modules(origin: Path, copy: Path, tree: Tree) -> None:
    found = node_packages(tree)
    for folder in dict.fromkeys([".", *(package.folder for package in found)]) if found else ():
        source, target = origin / folder / "node_modules", copy / folder / "node_modules"
        if not source.is_dir() or not target.parent.resolve().is_relative_to(copy.resolve()):
            continue
        if target.is_symlink():
            target.unlink()
        members = {p.name: copy / p.folder for p in found if p.root != p.folder}
        _Linker(origin.resolve(), copy, members).fill(source, target, "")


class _Linker:
    def __init__(self, origin: Path, copy: Path, members: Mapping[str, Path]) -> None:
        self._origin = origin
        self._copy = copy
        self._members = members

    def fill(self, source: Path, target: Path, scope: str) -> None:
        target.mkdir(parents=True, exist_ok=True)
        for entry in os.scandir(source):
            link = target / entry.name
            if (entry.name.startswith("@") or entry.name == ".bin") and os.path.isdir(entry):
                self.fill(Path(entry.path), link, f"{entry.name}/")
            elif not (_CACHES.match(entry.name) or os.path.lexists(link)):
                link.symlink_to(self._destination(entry, scope + entry.name))

    def _destination(self, entry: os.DirEntry[str], name: str) -> Path:
        real = Path(os.path.realpath(entry)) if entry.is_symlink() else None
        if real is None or not real.is_relative_to(self._origin):
            return Path(entry.path)
        inner = real.relative_to(self._origin)
        # By name first, since the change may have moved the package.
        return (
            real if "node_modules" in inner.parts else self._members.get(name, self._copy / inner)
        )


def _bring_build(origin: Path, copy: Path, tree: Tree, package: Package) -> None:
    """Its siblings import its ignored build, which holds for the copy if the sources are equal."""
    entries = json.dumps([package.manifest.get(k) for k in ("main", "module", "types", "exports")])
    built = [join_path(package.folder, name) for name in set(_ENTRY_FOLDER.findall(entries))]
    built = [path for path in built if (origin / path).is_dir() and not (copy / path).exists()]
    sources = [path for path in tree.under(package.folder) if not looks_like_test(path)]
    if built and len(filecmp.cmpfiles(origin, copy, sources, shallow=False)[0]) == len(sources):
        for path in built:
            shutil.copytree(origin / path, copy / path, symlinks=True)
