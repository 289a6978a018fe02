"""What a JavaScript package offers to code outside its repository."""

from __future__ import annotations

import functools
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from validate_core.api import Tree, folder_of, join_path, settings, syntax
from validate_runners.common.products import may_start_product, project_of

_ENTRY_KEYS = ("main", "module", "exports", "browser", "types", "typings", "source")
#: `npm init` writes a `main` for applications too, but none of these.
_LIBRARY_KEYS = ("module", "exports", "types", "typings", "files", "peerDependencies")
_BUILT = r"^((dist|lib|build|out|esm?|cjs|umd|types|src|source)/)+"
#: Folders whose files a framework loads by their paths.
_ROUTED = r"(^|/)(pages|app|routes|api|layouts|middleware|plugins|commands|functions|server)/"
_ROUTERS = (
    r"next|nuxt|astro|gatsby|expo-router|vercel|wrangler|.*autoload"
    r"|@(remix-run|react-router|sveltejs|oclif)/.*"
)
#: What those frameworks look for among a file's exports.
_ROUTE_EXPORTS = (
    r"GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS|middleware|proxy|ErrorBoundary|HydrateFallback|Layout"
    r"|get(ServerSide|Static|Initial)(Props|Paths)|generate[A-Z]\w+|(client)?([lL]oader|[aA]ction)"
    r"|meta|links|headers|load|match|handle(Error|Fetch)?|register|shouldRevalidate|onRequest\w*"
)
_ENTRY_FILE = r"(src/)?(app|App|server|main|cli)\.\w+"
_EXPORTING = re.compile(r"export\b|(Object\.\w+\()?(module\.)?exports\b")
#: `export * from`, and all that CommonJS has in its place.
_PASSED_ON = r"""(?:export \*[^'"\n]*|require\(|import \* as \w+ from )['"](\.[^'"]*)"""


class Exports:
    def __init__(self, tree: Tree, sources: Sequence[syntax.Source]) -> None:
        self._manifests = {
            folder_of(path): settings.read_json(tree, path) for path in tree.named("package.json")
        }
        self._by_module: dict[str, list[syntax.Source]] = defaultdict(list)
        members: dict[str, list[syntax.Source]] = defaultdict(list)
        for source in sources:
            self._by_module[_module(source.path)].append(source)
            members[self._package(source)].append(source)
        self._open: set[syntax.Source] = set()
        self._names: dict[str, set[str]] = defaultdict(set)
        self._libraries: set[str] = set()
        for package, its_sources in members.items():
            self._read(package, its_sources)

    def is_library(self, source: syntax.Source) -> bool:
        return self._package(source) in self._libraries

    def has(self, source: syntax.Source, name: str, is_default: bool) -> bool:
        """Return whether a name that its file exports is also exported by its package."""
        package = self._package(source)
        if source in self._open or name in self._names[package]:
            return True
        manifest = self._manifests.get(package, {})
        uses = (
            *settings.table(manifest, "dependencies"),
            *settings.table(manifest, "devDependencies"),
        )
        is_routed = (is_default and re.search(_ROUTED, source.path)) or re.fullmatch(
            _ROUTE_EXPORTS, name
        )
        return bool(is_routed) and any(re.fullmatch(_ROUTERS, each) for each in uses)

    def _package(self, source: syntax.Source) -> str:
        return project_of(source.path, self._manifests)

    def _read(self, package: str, sources: Sequence[syntax.Source]) -> None:
        manifest = self._manifests.get(package, {})
        named = [path for key in _ENTRY_KEYS for path in _strings(manifest.get(key))]
        entries = [
            each for path in named or ["index"] for each in _built_from(path, package, sources)
        ]
        is_declared = any(key in manifest for key in _LIBRARY_KEYS) and bool(named or entries)
        is_command_too = "bin" in manifest and "main" in manifest
        if not (is_declared or is_command_too) and _is_application(manifest, package, sources):
            return
        self._libraries.add(package)
        # With no known way in, any file may be one.
        pending = entries if manifest and entries else list(sources)
        while pending:
            entry = pending.pop()
            if entry not in self._open:
                self._open.add(entry)
                self._names[package] |= exported_names(entry.root)
                pending += self._passed_on(entry)

    def _passed_on(self, entry: syntax.Source) -> Iterator[syntax.Source]:
        """Yield the files whose exports may all become those of `entry`."""
        for path in re.findall(_PASSED_ON, entry.content.decode()):
            yield from self._by_module.get(_module(join_path(folder_of(entry.path), path)), ())


@functools.lru_cache(maxsize=4)
def exported_names(root: syntax.Node) -> frozenset[str]:
    """Return the names in the statements by which a file exports, less those inside functions."""
    names: set[str] = set()
    for statement in syntax.parts(root):
        if _EXPORTING.match(syntax.text(statement)):
            found = syntax.walk(statement, prune=("statement_block", "class_body"))
            names.update(syntax.text(each) for each in found if each.type.endswith("identifier"))
    return frozenset(names)


def _is_application(
    manifest: Mapping[str, Any], package: str, sources: Sequence[syntax.Source]
) -> bool:
    scripts = settings.table(manifest, "scripts")
    if "bin" in manifest or "start" in scripts:
        return True
    starters = [each for each in sources if may_start_product(each.path)]
    folder = "" if package == "." else re.escape(f"{package}/")
    if "main" not in manifest and (
        "dev" in scripts or any(re.fullmatch(folder + _ENTRY_FILE, each.path) for each in starters)
    ):
        return True
    starts = rb"(?m)\A#!|^(app|server)\.listen\(|require\.main ===? module|^main\(\)"
    return any(re.search(starts, each.content) for each in starters)


def _built_from(entry: str, package: str, sources: Sequence[syntax.Source]) -> list[syntax.Source]:
    """Return the sources that an entry may stand for, as `dist/a.js` does for `src/a.ts`."""
    wanted = re.escape(_unbuilt(join_path(".", entry))).replace(r"\*", ".*")
    start = 0 if package == "." else len(package) + 1
    return [each for each in sources if re.fullmatch(wanted, _unbuilt(each.path[start:]))]


def _unbuilt(path: str) -> str:
    return _module(re.sub(_BUILT, "", path))


def _module(path: str) -> str:
    """Return a path as an import may spell it, without its suffixes or `index`."""
    bare = re.sub(r"(\.(d|min|esm?|umd|cjs|modern))*\.[cm]?[jt]sx?$", "", path)
    return re.sub(r"(^|/)index$", "", bare) or "."


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)
