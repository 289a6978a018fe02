"""The scripts of a `package.json`, the targets of a Makefile or justfile, and shell scripts."""

from __future__ import annotations

import re
from collections.abc import Iterator

from validate_core.api import Location, Tree, join_path, recipes
from validate_runners.common.npm.packages import node_packages
from validate_runners.common.own_checks.model import ROOT, UNKNOWN, Source, Task

_RECIPE_PREFIX = re.compile(r"^[\s;@+-]*")
_EXPORT = re.compile(r"^export +(\w+) *[:?]?= *([^#\n]*)", re.MULTILINE)
_MAKE_ITSELF = re.compile(r"\$[({]MAKE[)}]")
_FOUND_PROGRAM = re.compile(r"\$\(shell (?:which|command -v) ([\w-]+)[^()]*\)")
_MAKE_EXPRESSION = re.compile(r"(?<!\$)\$\(([^()]*)\)")


def package_scripts(tree: Tree) -> Iterator[Task]:
    for package in node_packages(tree):
        for name, text in package.scripts.items():
            place = package.place_of(tree, "scripts", name)
            yield Task("script", name, text, place, package.folder)


def targets(tree: Tree, folder: str, program: Source) -> Iterator[Task]:
    """Yield a task for each line of each target. Its prerequisites are calls of their own."""
    paths = (join_path(folder, name) for name in recipes.FILES[program])
    path = next((path for path in paths if path in tree), "")
    text = tree.read_source(path)
    exported = _EXPORT.findall(text.replace("$(CURDIR)", ROOT).replace("$(PWD)", ROOT))
    env = {name: value.strip().strip("\"'") for name, value in exported}
    for name, rules in recipes.rules(text).items():
        for rule in rules:
            place = Location(path, rule.line)
            for needed in rule.needs.partition("#")[0].replace("|", " ").split():
                yield Task(program, name, f"{program} {needed}", place, folder)
            for line in rule.recipe.split("\n"):
                command = _RECIPE_PREFIX.sub("", line)
                may_fail = "-" in line[: len(line) - len(command)]
                if command and not command.startswith("#"):
                    command = _for_the_shell(command) if program == "make" else command
                    yield Task(program, name, command, place, folder, env, may_fail=may_fail)


def _for_the_shell(line: str) -> str:
    """Return a recipe's line as make hands it on, with what only make can work out marked."""
    line = _FOUND_PROGRAM.sub(lambda found: found[1], _MAKE_ITSELF.sub("make", line))
    while (marked := _MAKE_EXPRESSION.sub(_as_variable, line)) != line:
        line = marked
    return line.replace("$$", "$")


def _as_variable(expression: re.Match[str]) -> str:
    return f"${{{expression[1]}}}" if expression[1].isidentifier() else UNKNOWN


def shell_script(tree: Tree, path: str, folder: str) -> Task | None:
    """Return the script at `path` as a task that starts in `folder`, if it is a shell's."""
    text = tree.read_source(path)
    if text and (path.endswith((".sh", ".bash")) or re.match(r"#!.*\b(ba|z|da)?sh\b", text)):
        return Task("shell", path, text, Location(path, 1), folder)
    return None
