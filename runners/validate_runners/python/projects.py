"""The Python projects of a repository, and which files belong to each."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable

from validate_core.api import Tree, folder_of, is_within, join_path

#: These make a folder a project.
_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "manage.py", "Pipfile")
#: These also stand beside scripts and docs, so inside another project they need tests as well.
_HINTS = (
    *("requirements*.txt", "requirements*.in", "environment.yml"),
    *("tox.ini", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"),
)
_ASIDE = re.compile(
    r"(^|/)(\.[^/.][^/]*|[^/]*\{\{[^/]*|_?vendor(ed)?|third[_-]?party|node_modules|site-packages"
    r"|(test[_-]?)?fixtures?|__fixtures__|test[_-]?data|examples?|samples?|demos?|docs?"
    r"|templates?)(/|$)",
    re.IGNORECASE,
)
_TEST_FOLDER = re.compile(r"(^|/)(tests?|testing)(/|$)")
_TEST_FILE = re.compile(r"(^|/)(test_[^/]*|[^/]*_test|tests?)\.py$")


@functools.lru_cache(maxsize=8)
def _layout(tree: Tree) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the projects, and the fixtures and examples that only have a project's manifest."""
    declared = _folders_with(tree, _MANIFESTS)
    material = {f for f in declared if _ASIDE.search(f) or _TEST_FOLDER.search(f)}
    projects = declared - material
    for folder in sorted(_folders_with(tree, _HINTS) - declared):
        if _ASIDE.search(folder) or _TEST_FOLDER.search(folder):
            continue
        if owner(folder, projects) is None or any(map(named_like_test, tree.under(folder, ".py"))):
            projects.add(folder)
    owners = {owner(folder_of(path), projects | material) for path in tree.under(".", ".py")}
    if None in owners:
        projects.add(".")
    return tuple(sorted(projects)), tuple(sorted(material))


def python_projects(tree: Tree) -> list[str]:
    """Return the project folders. Loose `.py` files make the root one.

    One project may be inside another: `own_files` tells their files apart.
    """
    return list(_layout(tree)[0])


def material_folders(tree: Tree) -> list[str]:
    """Return the fixtures, examples, docs and vendored code that have a manifest of their own."""
    return list(_layout(tree)[1])


def has_manifest(tree: Tree, folder: str) -> bool:
    return any(join_path(folder, name) in tree for name in _MANIFESTS)


def own_files(tree: Tree, folder: str) -> list[str]:
    """Return the `.py` files in `folder`, less those under another manifest inside it."""
    projects, material = _layout(tree)
    homes = {folder, *projects, *material}
    return [path for path in tree.under(folder, ".py") if owner(folder_of(path), homes) == folder]


def owner(path: str, folders: Iterable[str]) -> str | None:
    """Return the innermost of `folders` that holds `path`."""
    known = folders if isinstance(folders, set | frozenset) else set(folders)
    return next((folder for folder in upwards(path) if folder in known), None)


def upwards(path: str) -> list[str]:
    """Return `path`, and each folder above it up to the root."""
    chain = [path]
    while chain[-1] != ".":
        chain.append(folder_of(chain[-1]))
    return chain


def named_like_test(path: str) -> bool:
    """Return whether pytest, unittest or Django would collect a file of this name."""
    return bool(_TEST_FILE.search(path))


def is_aside(path: str, project: str) -> bool:
    """Return whether the file is among the project's docs, examples, fixtures or vendored code."""
    inner = path if project == "." else path[len(project) + 1 :]
    return is_within(path, project) and bool(_ASIDE.search(folder_of(inner)))


def _folders_with(tree: Tree, names: Iterable[str]) -> set[str]:
    """Return the folders that have Python files and a file with one of `names`."""
    folders = set()
    for path in tree.named(*names):
        folder = folder_of(path)
        is_package = folder != "." and join_path(folder, "__init__.py") in tree
        # Inside a package, `setup.py` is just a module, and `requirements.txt` is data.
        if tree.under(folder, ".py") and not (is_package and path.endswith((".py", ".txt"))):
            folders.add(folder)
    return folders
