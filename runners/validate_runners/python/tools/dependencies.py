"""The packages that a project declares or locks, each with the line that names it."""

from __future__ import annotations

import ast
import posixpath
import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from validate_core.api import (
    InputError,
    Location,
    Tree,
    decode_text,
    folder_of,
    join_path,
    settings,
)
from validate_runners.python.projects import material_folders, owner, python_projects, upwards

_REQUIREMENTS = re.compile(r"(^|/)(requirements/[^/]+|[^/]*requirements[^/]*)\.(txt|in|pip)$")
_LOCK = re.compile(r"(uv|poetry|pdm|Pipfile)\.lock$|pylock\.([^.]+\.)?toml$")
_INCLUDE = re.compile(r"(-r|-c|--requirement|--constraint)[\s=]*(\S.*)")
_LOCAL = re.compile(r"(-e|--editable)?[\s=]*[\"']?([./~$]|file:)|.*@\s*(file:|\{root)")


@dataclass(frozen=True)
class Dependency:
    """A package that a project asks for, at one place."""

    name: str
    place: Location
    #: Set where it is pinned or locked.
    version: str | None = None
    #: The versions that it allows, or the address that it comes from.
    allowed: str = ""
    #: Why no service can know it.
    unauditable: str = ""
    #: A constraint pins a package, but doesn't ask for it.
    is_constraint: bool = False
    #: It stands for a whole lock file that can't be parsed.
    is_unreadable: bool = False

    @property
    def identity(self) -> tuple[str, str]:
        return self.name, self.version or self.allowed


def dependencies(tree: Tree, folder: str) -> list[Dependency]:
    """Return each package once for each version, at its most direct declaration."""
    projects = python_projects(tree)
    manifests = [*_pyproject(tree, folder), *_setup(tree, folder), *_pipfile(tree, folder)]
    homes = {folder, *projects, *material_folders(tree)}
    listed = [
        dependency
        for path in tree.under(folder, ".txt", ".in", ".pip")
        if _REQUIREMENTS.search(path)
        and owner(path, homes) == folder
        and not _is_fixture(path, folder)
        for dependency in _requirements(tree, path, set())
    ]
    everything = [*manifests, *listed, *_locked(tree, folder)]
    # A workspace's members are locked, and audited, at its root.
    above = [each for f in upwards(folder)[1:] if f in projects for each in _locked(tree, f)]
    asked = {each.name for each in everything if not each.is_constraint}
    settled = {each.name for each in (*everything, *above) if each.version}
    ours = {_own_name(tree, project) for project in (folder, *projects)}
    first: dict[tuple[str, str | None], Dependency] = {}
    for each in everything:
        if (
            each.name in asked
            and each.name not in ours
            and (each.version or each.name not in settled)
        ):
            first.setdefault((each.name, each.version), each)
    return list(first.values())


def _is_fixture(path: str, folder: str) -> bool:
    inner = posixpath.relpath(folder_of(path), folder)
    return bool(
        re.search(r"(^|/)(tests?/|_*fixtures?|test_?data|node_modules|site-packages)", inner)
    )


def _own_name(tree: Tree, folder: str) -> str:
    path = join_path(folder, "pyproject.toml")
    table = settings.read_toml(tree, path, "project") or settings.read_toml(
        tree, path, "tool", "poetry"
    )
    return canonicalize_name(str(table.get("name", "")))


def _parsed(text: str, place: Location) -> Iterator[Dependency]:
    """Yield the requirement in `text`, unless it is a folder of the project's own."""
    if not text or _LOCAL.match(text):
        return
    try:
        wanted = Requirement(text)
    except InvalidRequirement:
        # Only its end: the start of an address may hold a password.
        name = text.rpartition("/")[2]
        yield Dependency(name, place, allowed=name, unauditable="it names no published version")
        return
    name = canonicalize_name(wanted.name)
    if wanted.url:
        yield Dependency(name, place, allowed=wanted.url, unauditable="it comes from an address")
        return
    exact = (clause.version for clause in wanted.specifier if clause.operator in ("==", "==="))
    yield Dependency(name, place, _version(next(exact, "")), str(wanted.specifier))


def _version(text: object) -> str | None:
    """Return the public part of a version: advisories know `2.1.0`, not `2.1.0+cpu`."""
    try:
        return Version(str(text)).public
    except InvalidVersion:
        # Safe: it then counts as not pinned, and is looked up or named as not audited.
        return None


def _requirements(tree: Tree, path: str, seen: set[str]) -> Iterator[Dependency]:
    if path in seen:
        return
    seen.add(path)
    try:
        text = decode_text(tree.read_bytes(path), path)
    except InputError:
        # Safe: the same lines are read, with their odd bytes replaced.
        text = tree.read_source(path)
    for number, line in _logical_lines(text):
        place = Location(path, number)
        if include := _INCLUDE.match(line):
            target = join_path(folder_of(path), include[2].strip("\"'"))
            if target not in tree:
                name = posixpath.basename(target)
                yield Dependency(name, place, unauditable="that file is not in the repository")
            for each in _requirements(tree, target, seen):
                yield replace(each, is_constraint=True) if "-c" in include[1] else each
        elif not line.startswith("-") or line.startswith(("-e", "--editable")):
            yield from _parsed(re.split(r"\s+--?[A-Za-z]", line)[0], place)


def _logical_lines(text: str) -> Iterator[tuple[int, str]]:
    pieces: list[str] = []
    for number, raw in enumerate([*text.split("\n"), ""], 1):
        line = re.split(r"(?:^|\s)#", raw)[0].rstrip()
        pieces.append(line.removesuffix("\\"))
        if not line.endswith("\\"):
            yield number - len(pieces) + 1, "".join(pieces).strip()
            pieces = []


class _LineFinder:
    """Finds declarations in a file whose parser keeps no line numbers."""

    def __init__(self, tree: Tree, path: str) -> None:
        self._path = path
        self._lines = tree.read_source(path).split("\n")
        self._by_word: dict[str, list[int]] = {}
        for number, line in enumerate(self._lines, 1):
            if not line.lstrip().startswith("#"):
                for word in re.findall(r"[A-Za-z0-9][\w.-]*", line):
                    self._by_word.setdefault(canonicalize_name(word), []).append(number)

    def find(self, name: str, pattern: str, then: str = "") -> Location:
        """Return the first line with `name` that fits `pattern`, best with `then` after it."""
        numbers = self._by_word.get(canonicalize_name(name), [])
        fitting = [n for n in numbers if re.search(pattern, self._lines[n - 1], re.I)] or numbers
        exact = (n for n in fitting if then in "".join(self._lines[n - 1 : n + 1]))
        return Location(self._path, next(exact, next(iter(fitting), None)))

    def requirements(self, texts: Iterable[object]) -> Iterator[Dependency]:
        for text in texts:
            if isinstance(text, str) and (name := re.match(r"[\w.-]+", text := text.strip())):
                alone = rf"""(^\s*|["']|=\s*){re.escape(text)}\s*(["'#]|$)"""
                yield from _parsed(text, self.find(name[0], alone))

    def table(self, packages: Any) -> Iterator[Dependency]:
        """Yield Poetry's and Pipenv's `name = "version"`, or `name = {version = ...}`."""
        for name, value in settings.table(packages).items():
            place = self.find(name, rf"""^\s*["']?{re.escape(name)}["']?\s*=""")
            for choice in value if isinstance(value, list) else [value]:
                details = choice if isinstance(choice, dict) else {"version": choice}
                if name == "python" or "path" in details:
                    continue
                wanted = str(details.get("version") or details)
                why = "" if "version" in details else "it comes from an address"
                version = _version(wanted.removeprefix("=="))
                yield Dependency(canonicalize_name(name), place, version, wanted, why)


def _flatten(*values: Any) -> Iterator[Any]:
    """Yield the items of lists, and of tables of lists."""
    for value in values:
        if isinstance(value, dict | list | tuple):
            lists = value.values() if isinstance(value, dict) else [value]
            yield from (item for each in lists if isinstance(each, list | tuple) for item in each)


def _pyproject(tree: Tree, folder: str) -> Iterator[Dependency]:
    path = join_path(folder, "pyproject.toml")
    lines = _LineFinder(tree, path)
    yield from lines.requirements(
        _flatten(
            settings.read_toml(tree, path, "project").get("dependencies"),
            settings.read_toml(tree, path, "project", "optional-dependencies"),
            settings.read_toml(tree, path, "dependency-groups"),
            settings.read_toml(tree, path, "tool", "pdm", "dev-dependencies"),
            settings.read_toml(tree, path, "tool", "uv").get("dev-dependencies"),
        )
    )
    poetry = settings.read_toml(tree, path, "tool", "poetry")
    yield from lines.table(poetry.get("dev-dependencies"))
    for group in (poetry, *settings.table(poetry.get("group")).values()):
        yield from lines.table(settings.table(group).get("dependencies"))


def _pipfile(tree: Tree, folder: str) -> Iterator[Dependency]:
    path = join_path(folder, "Pipfile")
    for section in ("packages", "dev-packages"):
        yield from _LineFinder(tree, path).table(settings.read_toml(tree, path, section))


def _setup(tree: Tree, folder: str) -> Iterator[Dependency]:
    path = join_path(folder, "setup.cfg")
    try:
        sections = settings.parse_ini(tree.read_source(path), inline_comments=True)
    except ValueError:
        # Safe: setuptools can't read it either, so nothing is installed from it.
        sections = {}
    blocks = [sections.get("options", {}).get("install_requires", "")]
    blocks += sections.get("options.extras_require", {}).values()
    yield from _LineFinder(tree, path).requirements("\n".join(blocks).split("\n"))
    yield from _setup_script(tree, join_path(folder, "setup.py"))


def _setup_script(tree: Tree, path: str) -> Iterator[Dependency]:
    """Yield the requirements in literal lists. The script is never run."""
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(tree.read_bytes(path))))
    except (SyntaxError, ValueError, RecursionError):
        # Safe: ruff reports a script that doesn't parse, and nothing is installed from it.
        return
    named = {ast.unparse(n.targets[0]): n.value for n in nodes if isinstance(n, ast.Assign)}
    for node in nodes:
        if isinstance(node, ast.keyword) and node.arg in ("install_requires", "extras_require"):
            value = named.get(ast.unparse(node.value), node.value)
            for each in value.values if isinstance(value, ast.Dict) else [value]:
                for item in each.elts if isinstance(each, ast.List | ast.Tuple) else ():
                    if isinstance(item, ast.Constant) and isinstance(item.value, str):
                        yield from _parsed(item.value, Location(path, item.lineno))


def _locked(tree: Tree, folder: str) -> Iterator[Dependency]:
    for path in tree.under(folder, ".lock", ".toml"):
        if folder_of(path) == folder and _LOCK.match(posixpath.basename(path)):
            read = _pipfile_lock if path.endswith("Pipfile.lock") else _toml_lock
            yield from read(tree, path)


def _toml_lock(tree: Tree, path: str) -> Iterator[Dependency]:
    lines, content = _LineFinder(tree, path), settings.read_toml(tree, path)
    if not content:
        yield _unreadable(path)
    for package in map(settings.table, _flatten(content.get("package"), content.get("packages"))):
        source = settings.table(package.get("source"))
        kinds = {*package, *source, str(source.get("type"))}
        if kinds & {"editable", "virtual", "directory", "path"}:
            continue
        name, version = str(package.get("name")), package.get("version")
        place = lines.find(name, r"^name\s*=", then=f'"{version}"')
        why = "" if _version(version) else "it names no published version"
        yield Dependency(canonicalize_name(name), place, _version(version), unauditable=why)


def _pipfile_lock(tree: Tree, path: str) -> Iterator[Dependency]:
    try:
        content = settings.table(settings.parse_json(tree.read_source(path)))
    except ValueError:
        yield _unreadable(path)
        return
    lines = _LineFinder(tree, path)
    for section, packages in content.items():
        for name, details in settings.table(packages).items() if section != "_meta" else ():
            if version := _version(str(settings.table(details).get("version")).removeprefix("==")):
                yield Dependency(canonicalize_name(name), lines.find(name, r'":\s*\{'), version)


def _unreadable(path: str) -> Dependency:
    why = "the file can't be parsed"
    return Dependency(posixpath.basename(path), Location(path), unauditable=why, is_unreadable=True)
