"""Which packages a project asks for, and at which version."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable, Iterator, Sequence

from validate_core.api import Tree, folder_of, join_path, settings
from validate_runners.common.npm.packages import Package, package_at

#: A name with versions. A path or an address is none, so nothing of the project gets installed.
_REQUIREMENT = re.compile(
    r"(?P<name>(?:@[\w.-]+/)?[A-Za-z\d][\w.-]*)(?P<extras>\[[\w, .-]*\])?"
    r"\s*(?P<versions>[<>=!~][\w\s<>=!~^,.*+|-]*)?(?:;.*)?"
)
_PYTHON_LOCKS = ("uv.lock", "poetry.lock", "pdm.lock")
_MAX_NESTING = 5
#: The versions of a tool that its step installs anew, whichever one the project has.
NEWEST = ">=0"


def name_of(requirement: str) -> str:
    """Return the package's name in its normal form, or "" if this is no requirement."""
    found = _REQUIREMENT.fullmatch(requirement.strip())
    return re.sub(r"[_.]", "-", found["name"]).lower() if found else ""


def versions_of(requirement: str) -> str:
    found = _REQUIREMENT.fullmatch(requirement.strip())
    return (found["versions"] or "").replace(" ", "") if found else ""


def from_lines(tree: Tree, folder: str, lines: Iterable[str], depth: int = 0) -> Iterator[str]:
    """Yield the requirements in lines such as a requirements file's, following `-r`."""
    for line in lines:
        line = re.sub(r"(^|\s)#.*|\s*\\$|\s--hash.*", "", line).strip()
        if included := re.fullmatch(r"(?:-[rc]|--requirement|--constraint)[ =]*(\S+)", line):
            path = join_path(folder, included[1].removeprefix("$VALIDATE_ROOT/"))
            inner = tree.read_source(path).split("\n") if depth < _MAX_NESTING else ()
            yield from from_lines(tree, folder_of(path), inner, depth + 1)
        elif name_of(line):
            yield line


def from_arguments(tree: Tree, folder: str, words: Sequence[str]) -> Iterator[str]:
    """Yield the requirements among the arguments of `pip install` or `npm install`."""
    for before, word in zip(["", *words], words, strict=False):
        if before == "--group":
            yield from of_groups(tree, folder, [word])
        elif extras := re.fullmatch(r"\.\[(.*)\]", word):
            yield from of_groups(tree, folder, extras[1].split(","))
        elif before in ("-r", "--requirement", "-c", "--constraint"):
            yield from from_lines(tree, folder, [f"-r {word}"])
        elif before not in ("-i", "--python", "--index-url"):
            yield from from_lines(tree, folder, [re.sub(r"(?<=\w)@(?=[\d^~])", "==", word)])


def of_groups(tree: Tree, folder: str, names: Iterable[str] | None = None) -> Iterator[str]:
    """Yield the requirements of these dependency groups or extras, or of all of them."""
    project = settings.read_toml(tree, join_path(folder, "pyproject.toml"))
    groups = {
        **settings.table(project, "project", "optional-dependencies"),
        **settings.table(project, "tool", "pdm", "dev-dependencies"),
        **settings.table(project, "dependency-groups"),
        "": settings.lookup(project, "tool", "uv", "dev-dependencies"),
    }
    waiting = list(groups if names is None else names)
    while waiting:
        items = groups.pop(waiting.pop(0).strip(), None)
        for item in items if isinstance(items, list) else ():
            if isinstance(item, dict):
                waiting.append(str(item.get("include-group")))
            elif name_of(str(item)):
                yield str(item)


@functools.lru_cache(maxsize=32)
def python_requirements(tree: Tree, folder: str) -> Sequence[str]:
    """Return what the project in `folder` asks for to work on it."""
    poetry = settings.read_toml(tree, join_path(folder, "pyproject.toml"), "tool", "poetry")
    tables = [settings.table(each, "dependencies") for each in _poetry_groups(poetry)]
    named = [
        name for table in (*tables, settings.table(poetry, "dev-dependencies")) for name in table
    ]
    files = (
        path
        for path in tree.under(folder, ".txt")
        if re.fullmatch(r"[^/]*requirements[^/]*(/[^/]+)?", path.removeprefix(f"{folder}/"))
    )
    return (*of_groups(tree, folder), *from_lines(tree, ".", (f"-r {p}" for p in files)), *named)


def _poetry_groups(poetry: object) -> Iterable[object]:
    return settings.table(poetry, "group").values()


def declared(tree: Tree, folder: str, package: str) -> str | None:
    """Return the project's requirement for "pypi:NAME" or "npm:NAME", if it has one."""
    registry, _, name = package.partition(":")
    if registry == "npm":
        return _declared_in_package(tree, package_at(tree, folder), name)
    for home in dict.fromkeys((folder, ".")):
        if pin := locked(tree, home, name):
            return pin
        asked = [each for each in python_requirements(tree, home) if name_of(each) == name]
        if asked:
            return max(asked, key=lambda each: "==" in each)
    return None


def locked(tree: Tree, folder: str, name: str) -> str | None:
    """Return the requirement that a Python lock file in `folder` has for the package."""
    entry = re.compile(rf'^name = "{re.escape(name)}"\nversion = "([\w.+!-]+)"', re.MULTILINE)
    texts = (tree.read_source(join_path(folder, lock)) for lock in _PYTHON_LOCKS)
    return next((f"{name}=={found[1]}" for found in map(entry.search, texts) if found), None)


def _declared_in_package(tree: Tree, package: Package | None, name: str) -> str | None:
    if package is None:
        return None
    root = package_at(tree, package.root) or package
    asked = package.dependencies.get(name) or root.dependencies.get(name)
    if asked is None:
        return None
    quoted = re.escape(name)
    entries = (
        rf'"node_modules/{quoted}": \{{\s*"version": "(\d[\w.-]*)"',
        rf"^  '?/?{quoted}@(\d[\w.-]*)",
        rf'^"?{quoted}@.*:\n  version:? "?(\d[\w.-]*)',
    )
    found = re.search("|".join(entries), tree.read_source(package.lock_file or ""), re.MULTILINE)
    version = next(filter(None, found.groups())) if found else asked
    return f"{name}=={version}" if name_of(f"{name}=={version}") else name
