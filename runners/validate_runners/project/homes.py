"""Where a bar's command runs, if the root is no project of its kind."""

from __future__ import annotations

import re
from collections.abc import Sequence

from validate_core.api import folder_of, is_within, join_path, shell
from validate_runners.common.own_checks import launchers
from validate_runners.common.own_checks.answers import Query

#: Programs that can do nothing without the file that makes a folder their project.
_BUILDS = {
    "cargo": r"Cargo\.toml",
    "go|golangci-lint|govulncheck|gosec|staticcheck": r"go\.(mod|work)",
    "mvnw?": r"pom\.xml",
    "gradlew?": r"(build|settings)\.gradle(\.kts)?",
    "dotnet": r".*\.(slnx?|[cf]sproj)",
}
_OTHERS = {
    "npm|pnpm|yarn|bun|[pb]?npx|bunx|tsc|eslint|jest|vitest|playwright|next|vite": r"package\.json",
    "uv|poetry|pdm|pipenv|hatch|pytest|mypy|pyright": (
        r"pyproject\.toml|setup\.(py|cfg)|Pipfile|requirements[\w-]*\.txt|(pytest|tox|mypy)\.ini"
    ),
}
_NAMES_FOLDER = re.compile(r"(^|\s)(cd|-C|-f|--(prefix|dir|cwd|project|directory|manifest-path))\b")
_MOST_HOMES = 10


def of_command(query: Query, command: str) -> Sequence[str] | None:
    """Return the folders to run it in, or None if it is a build that this project doesn't have."""
    first = next((each for each in shell.parse(command).commands if each.words), None)
    if first is None or _NAMES_FOLDER.search(command):
        return ["."]
    programs = (first.words[0], *launchers.unwrap(first.words).words[:1])
    kinds = (
        (names, marker)
        for program in programs
        for names, marker in (_BUILDS | _OTHERS).items()
        if re.fullmatch(names, str(program).removeprefix("./"))
    )
    names, marker = next(kinds, ("", ""))
    if not marker:
        return ["."]
    tree, is_marker = query.tree, re.compile(f"(.*/)?({marker})").fullmatch
    files = list(filter(is_marker, tree.files))
    # Each project of .NET is a module of one build, and its tests are in another.
    marked = sorted({folder_of(p) for p in files if names == "dotnet" or not tree.is_test(p)})
    if not marked:
        return None if names in _BUILDS and not files else ["."]
    operands = [str(word) for word in first.words[1:] if not re.match(r"-|\./?$|\./\.\.\.$", word)]
    is_run_here = any(c.cwd == "." and c.tool in programs for c in query.planned)
    if "." in marked or is_run_here or any(_is_path(query, ".", word) for word in operands):
        return ["."]
    homes = [each for each in marked if not any(is_within(each, o) for o in marked if o != each)]
    if names == "dotnet" and len(homes) > 1:
        return ["."]
    with_paths = [each for each in homes if any(_is_path(query, each, w) for w in operands[1:])]
    return (with_paths or homes) if len(homes) <= _MOST_HOMES else ["."]


def _is_path(query: Query, folder: str, word: str) -> bool:
    path = word.removesuffix("/...")
    is_word = not re.search(r"[./]", word) and path in ("test", "build", "check", "lint", "run")
    return not is_word and join_path(folder, path) != "." and query.has_path(folder, path)
