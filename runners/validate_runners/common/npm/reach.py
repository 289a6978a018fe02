"""The folders that a package's checks depend on. An unresolved import means all folders."""

from __future__ import annotations

import functools
import hashlib
import re
from collections.abc import Iterator

from validate_core.api import Tree, folder_of, is_within, join_path
from validate_runners.common.npm.packages import (
    SUFFIXES,
    Package,
    node_packages,
    own_files,
    package_at,
    used_folders,
)

_CODE = (*SUFFIXES, ".vue", ".svelte", ".astro")
_SCANNED = (*_CODE, ".json", ".css", ".scss", ".less", ".html", ".yaml", ".yml", "rc")
_MOST_FILES = 20_000
_SYMLINK_MODE = "120000"
_COMMENT_LINE = re.compile(r"^[ \t]*(//|/?\*).*", re.MULTILINE)
_LOADERS = r"import|require(?:\.resolve)?|(?:jest|vi)\.(?:mock|doMock|requireActual|importActual)"
_IMPORT = re.compile(
    rf"""(?:(?<![\w.$"'-])(?:from|import)\s*|(?<![\w.$])(?:{_LOADERS})\s*\(\s*)"""
    r"""["'`]([^"'`\s]+)["'`]"""
)
# A path that starts with `./` stays in the package, and one with `../` is read as such.
_COMPUTED = re.compile(
    r"""(?<![\w.$])(?:import|require)\s*\((?!\s*(?:["'`]\.|["'`][^"'`$]*["'`]\s*[,)]))"""
)
_UPWARD = re.compile(r"""["'`\s=(](<rootDir>/|\$\{\w+\}/|\.?/)?(\.\.(?:/[^"'`\s*$)]*|(?=["'`])))""")
_JOINED = re.compile(r"""(?<=["'`]\.\.)/?["'`](?:\s*,\s*["'`][\w./-]+["'`])+""")
_SETTINGS = re.compile(r"[tj]sconfig.*\.json|.*\.(config|base|preset|shared)\.\w+|\.\w+rc(\.\w+)?")
_BUILT_IN_MODULE = re.compile(
    "assert|async_hooks|buffer|child_process|cluster|console|constants|crypto|dgram|dns|domain"
    "|diagnostics_channel|events|fs|http|http2|https|inspector|module|net|os|path|perf_hooks"
    "|process|punycode|querystring|readline|repl|stream|string_decoder|timers|tls|tty|url|util"
    "|v8|vm|wasi|worker_threads|zlib|@jest/globals|vitest"
)


class _UnknownImport(Exception):
    """An import can't be resolved, so the package may use any other."""


def folders(tree: Tree, package: Package) -> tuple[str, ...]:
    """Return the folders for `Check.folders`, or none if any folder may matter."""
    if package.folder == "." or len(tree.files) > _MOST_FILES * 10:
        return ()
    by_folder = {each.folder: each for each in node_packages(tree)}
    reached, waiting = {package.folder: None}, [package]
    while waiting:
        used = _used(tree, waiting.pop())
        if used is None:
            return ()
        for folder in used:
            if folder not in reached:
                reached[folder] = None
                if folder in by_folder:
                    waiting.append(by_folder[folder])
    return tuple(reached)


@functools.lru_cache(maxsize=4096)
def _used(tree: Tree, package: Package) -> tuple[str, ...] | None:
    try:
        return tuple(
            sorted({*used_folders(tree, package), *_ImportScanner(tree, package).folders()})
        )
    except _UnknownImport:
        # Safe: with no folders, the check runs for every change.
        return None


class _ImportScanner:
    """Reads a package's files, and the shared files above it that they lead to."""

    def __init__(self, tree: Tree, package: Package) -> None:
        self._tree = tree
        self._package = package
        packages = node_packages(tree)
        self._others = [each for each in packages if not is_within(package.folder, each.folder)]
        self._named = {each.name: each.folder for each in self._others if each.name}
        root = package_at(tree, package.root) or package
        self._declared = {package.name, *package.dependencies, *root.dependencies}
        self._files = own_files(tree, package, *_SCANNED)
        self._shared: list[str] = []
        self._bare_imports: set[str] = set()

    def folders(self) -> Iterator[str]:
        tree, folder = self._tree, self._package.folder
        if len(self._files) > _MOST_FILES:
            raise _UnknownImport
        for path in tree.under(folder):
            if tree.entries[path].startswith(_SYMLINK_MODE):
                yield from self._link_targets(path)
        for path in self._files:
            yield from self._in_file(path)
        # The list grows as shared files lead to others.
        for path in self._shared:
            yield from self._in_file(path)
        own = [path for path in self._files if _is_settings(path) or path == self._package.path]
        inherited = [*self._shared, *settings_above(tree, folder)]
        texts = ["\n".join(map(tree.read_source, paths)) for paths in (own, inherited)]
        for name in self._bare_imports:
            yield from self._resolve_bare_import(name, *texts)

    def _link_targets(self, link: str) -> Iterator[str]:
        """Yield the packages that a symlink may lead into, by content: a tree has no targets."""
        content = self._tree.read_bytes(link)
        blob = hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False)
        targets = _by_blob(self._tree).get(blob.hexdigest()) if content else None
        if not targets:
            raise _UnknownImport
        for target in targets:
            yield from (each.folder for each in self._others if is_within(target, each.folder))

    def _in_file(self, path: str) -> Iterator[str]:
        source = _COMMENT_LINE.sub("", self._tree.read_source(path))
        if path.endswith(_CODE):
            if _COMPUTED.search(source):
                raise _UnknownImport
            for specifier in _IMPORT.findall(source):
                if specifier.startswith("./") and not is_within(path, self._package.folder):
                    yield from self._packages_at(join_path(folder_of(path), specifier))
                elif not specifier.startswith((".", "node:")):
                    self._bare_imports.add(_package_name(specifier))
        if ".." in source:
            # `join(here, "..", "money")` is `../money`.
            source = _JOINED.sub(_as_one_path, source)
            for start, relative in set(_UPWARD.findall(source)):
                home = self._package.folder if start == "<rootDir>/" else folder_of(path)
                yield from self._packages_at(join_path(home, relative))
        if path not in self._shared:
            yield from (each.folder for each in self._others if f"{each.folder}/" in source)

    def _packages_at(self, target: str) -> Iterator[str]:
        """Yield the packages that a path leads into."""
        tree, folder = self._tree, self._package.folder
        if target.startswith("..") or is_within(target, folder) or "node_modules" in target:
            return
        if holders := [each.folder for each in self._others if is_within(target, each.folder)]:
            yield from holders
        elif tree.under(target) or not is_within(folder, folder_of(target)):
            raise _UnknownImport
        else:
            # A change to a file beside the package's parents touches all, but it may lead on.
            spellings = (target + suffix for suffix in ("", *SUFFIXES, ".json"))
            self._shared += [p for p in spellings if p in tree and p not in self._shared]

    def _resolve_bare_import(
        self, name: str, own_settings: str, shared_settings: str
    ) -> Iterator[str]:
        """Yield the package that a bare import means. With hoisting, it may be undeclared."""
        if name in self._named:
            yield self._named[name]
            return
        # Where an alias of its own leads out of the package, that path has been read.
        is_known = name in self._declared or _BUILT_IN_MODULE.fullmatch(name)
        if not (is_known or _is_alias(name, own_settings)) or _is_alias(name, shared_settings):
            raise _UnknownImport


@functools.lru_cache(maxsize=2)
def _by_blob(tree: Tree) -> dict[str, list[str]]:
    paths: dict[str, list[str]] = {}
    for path, entry in tree.entries.items():
        paths.setdefault(entry.partition(" ")[2], []).append(path)
    return paths


def _package_name(specifier: str) -> str:
    segments = 2 if specifier.startswith("@") else 1
    return "/".join(specifier.split("/")[:segments])


def _as_one_path(parts: re.Match[str]) -> str:
    return re.sub(r"""["'`,\s]+""", "/", parts[0]) + "'"


def _is_alias(name: str, settings: str) -> bool:
    """Return whether the settings map `name`, or a prefix of it, to a path."""
    first = re.escape(name.partition("/")[0])
    rest = re.escape(name.partition("/")[2])
    key = rf"\^?{first}(\\?/({rest}|\*|\(\.[*+]\)))?(/\*|/?\(\.[*+]\))?\$?"
    value = r"""(\[\s*)?(["'`](\.|<rootDir>|\$\{|[\w-]+/)|[\w.]+\()"""
    return bool(re.search(rf"""(^|[\s{{,"'`]){key}["'`]?\s*:\s*{value}""", settings, re.MULTILINE))


def _is_settings(path: str) -> bool:
    return bool(_SETTINGS.fullmatch(path.rpartition("/")[2]))


@functools.lru_cache(maxsize=256)
def _files_in(tree: Tree, folder: str) -> list[str]:
    return [path for path in tree.under(folder) if folder_of(path) == folder]


def settings_above(tree: Tree, folder: str) -> Iterator[str]:
    """Yield the settings files in the parents of `folder`, where tools look on their own."""
    while folder != ".":
        folder = folder_of(folder)
        yield from filter(_is_settings, _files_in(tree, folder))
