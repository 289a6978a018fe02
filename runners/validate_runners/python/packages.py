"""What each project offers for import, and which other projects it uses."""

from __future__ import annotations

import functools
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from validate_core.api import Tree, folder_of, is_within, join_path, settings
from validate_runners.python.projects import is_aside, owner, python_projects

#: Files that serve a tool. Every project may have its own.
TOOLING = ("setup.py", "conftest.py", "noxfile.py", "manage.py", "hatch_build.py", "toxfile.py")
_MANIFESTS = (".toml", ".cfg", ".ini", ".txt", ".in", "Pipfile", "setup.py")
_FOREIGN_MANIFESTS = ("package.json", "pom.xml", "build.gradle*", "*.csproj", "go.mod")
_NAMED = re.compile(
    r"""\b(?:from|import)[ \t]+(\w[\w., \t]*)|["'`]([\w./\\-]+)["'`:]|([\w.-]+/[\w./-]+)"""
)
_COMPUTED_IMPORT = re.compile(
    r"""\b(import_module|__import__|import_string|run_module)\(\s*(?!["'][\w.]+["']\s*[,)])"""
    r"|\b(entry_points|iter_modules|walk_packages|spec_from_file_location)\("
)
# Reading more than this would cost more than leaving a project out saves.
_MAX_FILES_READ = 5000


def source_roots(tree: Tree, folder: str) -> list[str]:
    """Return the folders that the project's modules are in, with its own folder last."""
    declared = (join_path(folder, name) for name in (*_declared_roots(tree, folder), "src"))
    roots = [
        root
        for root in dict.fromkeys(declared)
        if root != folder and tree.under(root, ".py") and f"{root}/__init__.py" not in tree
    ]
    return [*roots, folder]


def modules(tree: Tree, folder: str, also: Iterable[str] = ()) -> dict[str, str]:
    """Return the project's outermost packages and modules, each with the folder that holds it."""
    roots, projects = source_roots(tree, folder), {folder, *python_projects(tree)}
    paths = {*tree.under(folder, ".py"), *(p for p in also if p.endswith(".py"))}
    found = {}
    for path in sorted(paths):
        if owner(path, projects) != folder or tree.is_test(path) or is_aside(path, folder):
            continue
        root = owner(path, roots) or folder
        parts = (path if root == "." else path[len(root) + 1 :]).split("/")
        depth = len(parts)
        for length in range(1, len(parts)):
            if join_path(root, "/".join([*parts[:length], "__init__.py"])) in paths:
                depth = length
                break
        name = ".".join(parts[:depth]).removesuffix(".py")
        is_standard = name.partition(".")[0] in sys.stdlib_module_names
        if parts[depth - 1] not in TOOLING and not is_standard:
            found[name] = join_path(root, "/".join(parts[: depth - 1]))
    return found


def distribution(tree: Tree, folder: str) -> str | None:
    """Return the name that the project is installed under, as `.dist-info` folders spell it."""
    pyproject = join_path(folder, "pyproject.toml")
    tables = (
        settings.read_toml(tree, pyproject, "project"),
        settings.read_toml(tree, pyproject, "tool", "poetry"),
    )
    names = [table.get("name") for table in tables]
    for file in ("setup.cfg", "setup.py"):
        text = tree.read_source(join_path(folder, file))
        names += re.findall(r"""(?:^name\s*=\s*|\bname\s*=\s*["'])([\w.-]+)""", text, re.M)
    return next((_normalize(name) for name in names if isinstance(name, str)), None)


def used_folders(tree: Tree, folder: str) -> tuple[str, ...]:
    """Return the project and all that it uses, however indirectly. Empty means any folder."""
    if folder == ".":
        return (folder,)
    if len(tree.under(".", ".py")) > _MAX_FILES_READ:
        return ()
    projects, reached = python_projects(tree), [folder]
    for project in reached:
        if any(tree.entries[path].startswith("120000") for path in tree.under(project)):
            return ()
        if _loads_by_computed_name(tree, project):
            return ()
        if project in projects:
            reached += [other for other in _uses(tree, project) if other not in reached]
    return tuple(reached)


@functools.lru_cache(maxsize=1024)
def _loads_by_computed_name(tree: Tree, folder: str) -> bool:
    return any(_COMPUTED_IMPORT.search(tree.read_source(p)) for p in tree.under(folder, ".py"))


@functools.lru_cache(maxsize=1024)
def _uses(tree: Tree, folder: str) -> list[str]:
    """Return the projects that it imports, requires, or names in a string or a path."""
    projects = set(python_projects(tree))
    words: set[str] = set()
    above = [path for path in tree.named("conftest.py") if is_within(folder, folder_of(path))]
    for path in tree.under(folder, ".py", *_MANIFESTS):
        if owner(path, projects) == folder:
            words |= _words(tree.read_source(path), everything=path.endswith(_MANIFESTS))
    words = words.union(*(_words(tree.read_source(path), everything=False) for path in above))
    names = _names(tree)
    # Of two packages called `app`, a project means its own. A namespace is shared.
    words -= {_normalize(name) for name in modules(tree, folder) if "." not in name}
    return [other for other in names if other != folder and names[other] & words]


@functools.lru_cache(maxsize=8)
def _names(tree: Tree) -> Mapping[str, set[str]]:
    """Return the words that may stand for each project, of any language."""
    names = {folder_of(path): set[str]() for path in tree.named(*_FOREIGN_MANIFESTS)}
    for folder in python_projects(tree):
        offered = (name.split(".") for name in modules(tree, folder))
        names[folder] = {_normalize(parts[-1]) for parts in offered}
        names[folder].update(filter(None, [distribution(tree, folder)]))
    for folder, words in names.items():
        if (folder_name := _normalize(folder.rpartition("/")[2])) != "_":
            words.add(folder_name)
    return dict(sorted(names.items()))


def _words(text: str, everything: bool) -> set[str]:
    named = text if everything else " ".join(map(" ".join, _NAMED.findall(text)))
    return {*map(_normalize, {*re.findall(r"[\w-]+", named), *re.findall(r"[\w.-]+", named)})}


def _normalize(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()


def _declared_roots(tree: Tree, folder: str) -> Iterator[str]:
    """Yield the source folders that the build backend's settings name."""

    def table(*keys: str) -> Mapping[str, Any]:
        return settings.read_toml(tree, join_path(folder, "pyproject.toml"), "tool", *keys)

    yield from _strings(table("setuptools", "package-dir").get(""))
    yield from _strings(table("setuptools", "packages", "find").get("where"))
    yield from _strings(table("maturin").get("python-source"))
    yield from _strings(table("pdm", "build").get("package-dir"))
    yield from map(folder_of, _strings(table("hatch", "build", "targets", "wheel").get("packages")))
    packages = table("poetry").get("packages")
    for package in packages if isinstance(packages, list) else ():
        yield from _strings(package.get("from") if isinstance(package, dict) else None)
    for file in ("setup.cfg", "setup.py"):
        pattern = r"""package_dir\s*=\s*(?:=\s*|\{\s*["']{2}\s*:\s*["'])([\w./-]+)"""
        yield from re.findall(pattern, tree.read_source(join_path(folder, file)))


def _strings(value: object) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return [each for each in values if isinstance(each, str)]
