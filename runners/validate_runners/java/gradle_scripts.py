"""Gradle builds, as far as their scripts tell without running Gradle."""

from __future__ import annotations

import functools
import re
from collections.abc import Sequence
from dataclasses import replace

from validate_core.api import Tree, folder_of, is_within, join_path
from validate_runners.common.builds.modules import FIXTURE_PATH, Build, referenced_by_path
from validate_runners.java.filenames import GRADLE_FILES
from validate_runners.java.sources import JvmModule

_SETTINGS, _SCRIPTS = GRADLE_FILES[:2], GRADLE_FILES[2:]
_STRING = r"""["'][^"'$\n]*["']"""
_COMMENT = re.compile(r"""("(?:[^"\\\n]|\\.)*"|'[^'\n]*')|//[^\n]*|/\*.*?\*/""", re.DOTALL)
_INCLUDE = re.compile(
    rf"^include[ \t]*(?:\(\s*((?:{_STRING}\s*,?\s*)+)\)|((?:{_STRING}\s*,\s*)*{_STRING}))[ \t;]*$",
    re.M,
)
_DYNAMIC_SETTINGS = re.compile(
    r"\b(include|includeFlat|projectDir|buildFileName|children)\b|apply.*from"
)
_PROJECT = re.compile(rf"\b(?:project|findProject)\s*\(\s*(?:path\s*[:=]\s*)?({_STRING}(?!\s*\+))?")
_ACCESSOR = re.compile(r"\bprojects\.([\w.]+)")
_CORE_PLUGIN = r"""\b(?:id|plugin)\W{1,4}NAME["']|plugins\s*\{[^}]*(?<![\w.-])NAME\b"""
_LINTERS = {
    "checkstyle": _CORE_PLUGIN.replace("NAME", "checkstyle"),
    "pmd": _CORE_PLUGIN.replace("NAME", "pmd"),
    "spotbugs": r"""\b(?:id|plugin)\W{1,4}com\.github\.spotbugs["']|plugins\.spotbugs\b""",
    "spotless": r"""\b(?:id|plugin)\W{1,4}com\.diffplug\.spotless["']|plugins\.spotless\b""",
}


@functools.lru_cache(maxsize=8)
def builds(tree: Tree) -> Sequence[Build[JvmModule]]:
    """Return a build for each settings file, and for each build script that is under none."""
    with_settings = {
        folder_of(path) for path in tree.named(*_SETTINGS) if not FIXTURE_PATH.search(path)
    }
    scripts = {folder_of(path) for path in tree.named(*_SCRIPTS) if not FIXTURE_PATH.search(path)}
    found: list[Build[JvmModule]] = []
    for folder in sorted(with_settings | scripts, key=lambda folder: (folder != ".", folder)):
        outer = [build for build in found if is_within(folder, build.folder)]
        is_logic = folder.rpartition("/")[2] in ("buildSrc", "build-logic")
        if not outer or (folder in with_settings and not is_logic):
            found.append(build_at(tree, folder))
    return [build for build in found if not _belongs_to_an_app(tree, build.folder)]


@functools.lru_cache(maxsize=64)
def build_at(tree: Tree, folder: str) -> Build[JvmModule]:
    settings = _script(tree, _file(tree, folder, _SETTINGS))
    listed = " ".join(part for parts in _INCLUDE.findall(settings) for part in parts)
    names = {":" + name[1:-1].lstrip(":") for name in re.findall(_STRING, listed)}
    modules = [_module(tree, folder, name) for name in sorted({":", *names})]
    exact = not _DYNAMIC_SETTINGS.search(_INCLUDE.sub("", settings))
    exact &= all(tree.under(module.folder) for module in modules)
    # Whatever a shared script names, any module may get from it.
    own = {module.file for module in modules[1:]}
    scripts = [p for p in tree.under(folder, ".gradle", ".gradle.kts") if not _is_fixture(p)]
    shared = "\n".join(_script(tree, path) for path in scripts if path not in own)
    included = _included_builds(tree, folder, settings)
    outside = {module.key for module in included}
    described = (_with_script_settings(m, _script(tree, m.file), shared, modules) for m in modules)
    return Build(
        folder, (*(replace(m, uses=m.uses | outside) for m in described), *included), exact
    )


def _module(tree: Tree, root: str, name: str) -> JvmModule:
    folder = join_path(root, name.strip(":").replace(":", "/"))
    file = _file(tree, folder, _SCRIPTS) or _file(tree, root, GRADLE_FILES)
    return JvmModule(folder, folder, file, name=name)


def _with_script_settings(
    module: JvmModule, own: str, shared: str, modules: Sequence[JvmModule]
) -> JvmModule:
    text = f"{own}\n{shared}"
    literals = _PROJECT.findall(text)
    named = {_normalized(literal[1:-1]) for literal in literals}
    accessors = tuple(_normalized(accessor) + ":" for accessor in _ACCESSOR.findall(text))
    # A project whose path is computed may be any of them.
    has_computed_path = not all(literals)
    used = set()
    for other in modules:
        path = _normalized(other.name)
        is_named = any(f":{path}".endswith(f":{name}") for name in named)
        is_accessed = any(accessor.startswith(f"{path}:") for accessor in accessors)
        if has_computed_path or is_named or is_accessed:
            used.add(other.key)
    linters = frozenset(name for name, pattern in _LINTERS.items() if re.search(pattern, text))
    uses = frozenset(used | referenced_by_path(text, modules)) - {module.key}
    return replace(module, uses=uses, linters=linters)


def _included_builds(tree: Tree, root: str, settings: str) -> tuple[JvmModule, ...]:
    """Return the included builds outside `root`. They have no name, and so no task of ours."""
    paths = re.findall(rf"includeBuild\W{{1,2}}?({_STRING})", settings)
    folders = [join_path(root, path[1:-1]) for path in paths]
    return tuple(JvmModule(f, f, f) for f in folders if not is_within(f, root) and tree.under(f))


def _normalized(name: str) -> str:
    """Return the form that `:my-lib:core` and the accessor `myLib.core` have in common."""
    return re.sub(r"[-_]", "", name).replace(".", ":").strip(":").lower()


def _is_fixture(path: str) -> bool:
    """Return whether a script is a fixture or settings. Those under `src/main` are plugins."""
    return bool(FIXTURE_PATH.search(path.replace("src/main/", ""))) or path.endswith(_SETTINGS)


def _belongs_to_an_app(tree: Tree, folder: str) -> bool:
    """Return whether `folder` is React Native's or Flutter's `android`, which they build."""
    beside = (join_path(folder_of(folder), name) for name in ("package.json", "pubspec.yaml"))
    return folder.rpartition("/")[2] == "android" and any(path in tree for path in beside)


def _file(tree: Tree, folder: str, names: Sequence[str]) -> str:
    return next((path for name in names if (path := join_path(folder, name)) in tree), "")


def _script(tree: Tree, path: str) -> str:
    return _COMMENT.sub(lambda found: found[1] or "", tree.read_source(path))
