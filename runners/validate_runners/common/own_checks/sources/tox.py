"""tox's environments, from INI or TOML."""

from __future__ import annotations

import contextlib
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from validate_core.api import Location, Tree, globs, join_path, settings
from validate_runners.common.own_checks.model import ROOT, UNKNOWN, Task
from validate_runners.common.own_checks.requirements import from_lines, of_groups

#: The name of the environment that has only the shared settings.
DEFAULT = "testenv"
_CONDITION = re.compile(r"([\w!{},.-]+):\s+(.*)")
_SUBSTITUTION = re.compile(r"\{([^{}]*)\}")
_MAX_NESTING = 5
_MAX_LENGTH = 100_000
Sections = Mapping[str, Mapping[str, str]]


def tasks(tree: Tree, folder: str) -> Iterator[Task]:
    """Yield a task for each command of each environment."""
    for name in ("tox.ini", "setup.cfg", "pyproject.toml", "tox.toml"):
        path = join_path(folder, name)
        if sections := _sections(tree, path):
            for environment in _environments(sections):
                yield from _Environment(tree, path, folder, sections, environment).tasks()
            return


def _sections(tree: Tree, path: str) -> Sections:
    if not path.endswith(".toml"):
        found = settings.read_ini(tree, path)
        return found if any(name.startswith(DEFAULT) for name in found) else {}
    table = settings.read_toml(tree, path, *(("tool", "tox") if "pyproject" in path else ()))
    if "legacy_tox_ini" in table:
        # Safe: tox can't read it either, and the checks are then detected without it.
        with contextlib.suppress(ValueError):
            return settings.parse_ini(str(table["legacy_tox_ini"]))
    named = {f"{DEFAULT}:{name}": each for name, each in settings.table(table, "env").items()}
    both = {DEFAULT: settings.table(table, "env_run_base"), **named} if table else {}
    return {name: _as_ini(each) for name, each in both.items() if isinstance(each, dict)}


def _as_ini(table: Mapping[str, Any]) -> dict[str, str]:
    def line(item: Any) -> str:
        if not isinstance(item, list):
            return item if isinstance(item, str) else ""
        return shlex.join(word for each in item for word in _words(each))

    def text(value: Any) -> str:
        if isinstance(value, dict):
            return "\n".join(f"{name}={each}" for name, each in value.items() if line(each))
        return "\n".join(map(line, value)) if isinstance(value, list) else str(value)

    return {key: text(value) for key, value in table.items()}


def _words(item: Any) -> list[str]:
    if not isinstance(item, dict):
        return [str(item)]
    if item.get("replace") != "posargs":
        return [UNKNOWN]
    default = item.get("default", [])
    return [str(word) for word in default] if isinstance(default, list) else [str(default)]


def _environments(sections: Sections) -> list[str]:
    """Return those with a section, and those that only a condition on a command names."""
    prefix = f"{DEFAULT}:"
    headers = (name.removeprefix(prefix) for name in sections if name.startswith(prefix))
    named = [name for header in headers for name in globs.expand_braces(header)]
    for line in sections.get(DEFAULT, {}).get("commands", "").split("\n"):
        if condition := _CONDITION.match(line.strip()):
            named += re.findall(r"(?<![!\w])[a-z]+\b", condition[1])
    return list(dict.fromkeys([DEFAULT, *named]))


class _Environment:
    def __init__(self, tree: Tree, path: str, folder: str, sections: Sections, name: str) -> None:
        self._tree, self._path, self._folder = tree, path, folder
        self._sections, self._name = sections, name
        self._factors = {"py", "py3"} if name == DEFAULT else set(name.split("-"))
        self._own = next(
            (each for each in sections if f"{DEFAULT}:{name}" in globs.expand_braces(each)), DEFAULT
        )

    def tasks(self) -> Iterator[Task]:
        pairs = (line.partition("=") for line in self._lines("setenv", "set_env"))
        env = {name.strip(): value.strip() for name, equals, value in pairs if equals}
        groups = " ".join(self._lines("dependency_groups", "extras")).replace(",", " ").split()
        requirements = (
            *from_lines(self._tree, self._folder, self._lines("deps")),
            *of_groups(self._tree, self._folder, groups),
        )
        inside = "".join(self._lines("changedir", "change_dir"))
        if inside.startswith(ROOT):
            folder = join_path(".", inside.removeprefix(ROOT).lstrip("/"))
        else:
            folder = join_path(self._folder, inside)
        is_ignored = "".join(self._lines("ignore_outcome")).lower() == "true"
        for line in self._lines("commands"):
            text = line.removeprefix("-").removeprefix("'-'").strip()
            yield Task(
                "tox",
                self._name,
                text,
                self._place(text),
                folder if self._tree.under(folder) else self._folder,
                env,
                requirements,
                may_fail=is_ignored or text != line,
            )

    def _lines(self, *keys: str) -> list[str]:
        tables = (self._sections.get(name, {}) for name in (self._own, DEFAULT))
        value = next((table[key] for table in tables for key in keys if key in table), "")
        value = re.sub(r"\\\n\s*", "", value)
        for _ in range(_MAX_NESTING):
            value = _SUBSTITUTION.sub(self._substitute, self._chosen(value))[:_MAX_LENGTH]
        return [line for line in value.split("\n") if line.strip("' ")]

    def _chosen(self, value: str) -> str:
        """Return the lines whose condition, if any, holds for this environment."""
        kept = []
        for line in map(str.strip, value.split("\n")):
            condition = _CONDITION.fullmatch(line)
            if not condition:
                kept.append("" if line.startswith("#") else line)
            elif any(map(self._has_factors, _alternatives(condition[1]))):
                kept.append(condition[2])
        return "\n".join(kept)

    def _has_factors(self, factors: Sequence[str]) -> bool:
        return all((each.lstrip("!") in self._factors) != each.startswith("!") for each in factors)

    def _substitute(self, match: re.Match[str]) -> str:
        name, _, rest = match[1].partition(":")
        if reference := re.fullmatch(r"\[([^]]+)\](\w+)", match[1]):
            return self._sections.get(reference[1], {}).get(reference[2], UNKNOWN)
        if name == "env":
            return rest.partition(":")[2] if ":" in rest else UNKNOWN
        root = ROOT if self._folder == "." else f"{ROOT}/{self._folder}"
        known = {"posargs": rest, "tty": "", "/": "/", "toxinidir": root, "toxroot": root}
        known |= {"envpython": "python", "envbindir": "bin", "": ":"}
        return known.get(name.replace("_", ""), UNKNOWN)

    def _place(self, command: str) -> Location:
        """Return the first line after the section's header that starts the same program."""
        text = self._tree.read_source(self._path)
        section = "env_run_base|testenv" if self._own == DEFAULT else re.escape(self._own[8:])
        header = re.search(rf"^\s*\[.*({section})\W?\]", text, re.MULTILINE)
        start = header.end() if header else 0
        commands = max(text.find("commands", start), start)
        at = max(text.find(command.partition(" ")[0], commands), commands)
        return Location(self._path, text.count("\n", 0, at) + 1)


def _alternatives(condition: str) -> Iterator[list[str]]:
    for expanded in globs.expand_braces(condition):
        yield from (each.split("-") for each in expanded.split(","))
