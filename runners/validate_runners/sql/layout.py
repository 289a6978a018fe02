"""Which SQL files are migrations, in what order they apply, and which part of each goes up."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence

from validate_core.api import InputError, Tree, decode_text, folder_of

_MIGRATIONS_FOLDER = re.compile(r"(^|[-_.])(migrat(e|ions?)|drizzle|flyway)($|[-_.])", re.I)
_FIXTURE_PATH = re.compile(
    r"(^|/)(_*tests?_*|specs?|e2e|_*fixtures?_*|test_?data|examples?|samples?|docs?|templates?"
    r"|vendor|third[-_]party|node_modules|supabase|[^/]*\{\{[^/]*)/",
    re.I,
)
_NOT_A_STEP = re.compile(
    r"_*(down|undo|revert|rollbacks?|verify|archived?|old|legacy|seeds?)", re.I
)
_FLYWAY = re.compile(r"(?P<kind>[VB])(?P<version>\d+([._]\d+)*)(__.*)?\.sql|R__.+\.sql")
_NUMBERED = re.compile(r"[vVm]?\d")
_DOWN = re.compile(
    r"(.*\.(down|undo|rollback|revert)(\..*)?|(.*[-_])?(down|undo|rollback|downgrade)\.sql"
    r"|U\d+([._]\d+)*__.*)",
    re.I,
)
_DATE = re.compile(r"(?<!\d)(\d{4})-(\d\d)-(\d\d)(?:[-_T]?(\d{4,6})(?!\d))?")
_IN_OWN_FOLDER = ("up.sql", "migration.sql")
_CODE = (".py", ".js", ".mjs", ".cjs", ".ts", ".go", ".rb", ".php", ".java", ".kt", ".cs", ".exs")
# The comments of goose, dbmate, sql-migrate, node-pg-migrate, MyBatis and tern.
_SECTION = re.compile(
    r"--+\s*(?:(?:\+goose|\+migrate)\s+|migrate:)(up|down)\b.*"
    r"|--+\s*(up|down)(?:\s+migration)?[\s-]*|--\s*//\s*@(undo)\s*"
    r"|-+ create above / (drop) below -+",
    re.I,
)


def find_sets(tree: Tree) -> dict[str, list[str]]:
    """Return each folder that plainly holds migrations, with its files in order."""
    sets: dict[str, list[str]] = {}
    for path in tree.under(".", ".sql"):
        if not _FIXTURE_PATH.search(path) and (home := _migrations_folder(path)):
            sets.setdefault(home, []).append(path)
    return {home: in_order(paths) for home, paths in sets.items()}


def files_in(tree: Tree, folder: str) -> list[str]:
    """Return the migrations in a folder that the user named, whatever they are called."""
    files = [
        path
        for path in tree.under(folder, ".sql")
        if not _is_down(path)
        and not any(map(_NOT_A_STEP.fullmatch, posixpath.relpath(path, folder).split("/")))
    ]
    return in_order([path for path in files if _is_versioned(path)] or files)


def without_version(tree: Tree, folder: str) -> list[str]:
    """Return the scripts directly in `folder` that have no place in its order."""
    paths = (path for path in tree.under(folder, ".sql") if folder_of(path) == folder)
    return [path for path in paths if not (_is_versioned(path) or _is_down(path))]


def has_code_steps(tree: Tree, folder: str) -> bool:
    """Return whether some migrations in `folder` are programs, which the SQL may build on."""
    steps = (p for p in tree.under(folder, *_CODE) if folder in (folder_of(p), _grandparent(p)))
    if any(_NUMBERED.match(posixpath.relpath(path, folder)) for path in steps):
        return True
    module, resources, _ = folder.rpartition("resources/")
    classes = tree.named("V[0-9]*__*.java", "V[0-9]*__*.kt") if resources else []
    return any(path.startswith(module) for path in classes)


def in_order(paths: Sequence[str]) -> list[str]:
    """Sort by version, with Flyway's repeatable scripts last and only its newest baseline."""
    named = {path: _FLYWAY.fullmatch(posixpath.basename(path)) for path in paths}
    baselines = [path for path, name in named.items() if name and name["kind"] == "B"]
    ordered = sorted(paths, key=lambda path: (_rank(path), _natural_sort_key(path)))
    if not baselines:
        return ordered
    newest = max(baselines, key=_rank)
    return [newest, *(path for path in ordered if _rank(path) > _rank(newest))]


def unique_version(path: str) -> tuple[int, ...] | None:
    """Return the version, if the file's tool refuses duplicates: Flyway and golang-migrate."""
    name = posixpath.basename(path)
    if (flyway := _FLYWAY.fullmatch(name)) and flyway["version"]:
        numbers = re.sub(r"([._]0+)+$", "", flyway["version"])
        return tuple(map(int, re.split(r"[._]", numbers)))
    paired = re.fullmatch(r"(\d+)_\D.*\.up\.sql", name)
    return (int(paired[1]),) if paired else None


def up_part(tree: Tree, path: str) -> str:
    """Return the script with the lines of its down section emptied."""
    try:
        text = decode_text(tree.read_bytes(path), path)
    except InputError:
        # Safe: the script is still applied, with its odd bytes replaced.
        text = tree.read_source(path)
    lines, is_up = [], True
    for line in text.replace("\r\n", "\n").split("\n"):
        if section := _SECTION.fullmatch(line.strip()):
            is_up = "".join(section.groups("")).lower() == "up"
        lines.append(line if is_up else "")
    return "\n".join(lines)


def _migrations_folder(path: str) -> str | None:
    if _is_down(path) or not _is_versioned(path):
        return None
    name = posixpath.basename(path)
    folder = _grandparent(path) if name in _IN_OWN_FOLDER else folder_of(path)
    parts = folder.split("/")
    depth = max(
        (n for n, part in enumerate(parts, 1) if _MIGRATIONS_FOLDER.search(part)), default=0
    )
    if not depth:
        is_flyway = "__" in name and _FLYWAY.fullmatch(name)
        return folder if is_flyway or name.endswith(".up.sql") else None
    if any(map(_NOT_A_STEP.fullmatch, parts[depth:])):
        return None
    # A folder for each release goes on with one history; one for each database starts another.
    while len(parts) > depth and re.match(r"[vV]?\d|(?i:repeatable|versioned|up$)", parts[-1]):
        parts.pop()
    return "/".join(parts)


def _grandparent(path: str) -> str:
    return folder_of(folder_of(path))


def _is_down(path: str) -> bool:
    return bool(_DOWN.fullmatch(posixpath.basename(path)))


def _is_versioned(path: str) -> bool:
    name = posixpath.basename(path)
    name = posixpath.basename(folder_of(path)) if name in _IN_OWN_FOLDER else name
    return bool(_NUMBERED.match(name) or _FLYWAY.fullmatch(name))


def _rank(path: str) -> tuple[int, tuple[int, ...], str]:
    name = posixpath.basename(path)
    if not (flyway := _FLYWAY.fullmatch(name)):
        return 2, (), ""
    if flyway["version"]:
        return 0, unique_version(path) or (), ""
    return 1, (), name.removesuffix(".sql").replace("_", " ")


def _natural_sort_key(path: str) -> list[tuple[str, int]]:
    """Compare digits as numbers, so 2 comes before 10. Dates lose their dashes, as in Diesel."""
    path = _DATE.sub(lambda date: "".join(date.groups("")).ljust(14, "0"), path)
    return [(text, int(digits or -1)) for text, digits in re.findall(r"(\D*)(\d{0,40})", path)]
