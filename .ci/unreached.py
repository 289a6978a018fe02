"""Fails if the product holds a module that it never loads, however well that is tested.

A module is reached from an entry point through imports, or through a string that names it: its
dotted name, its file's name, or its bare name in a neighbour that imports by name. A tool's
definition reaches the modules of its adapter and its settings reader.
"""

from __future__ import annotations

import ast
import sys
import tomllib
from collections.abc import Iterator
from importlib.util import resolve_name
from pathlib import Path

#: The folders on the import path, each with what is ours in it. The innermost comes first.
SOURCES = {
    "runners/validate_runners/python/observer": "**/*.py",
    "plugins/validate-go/src": "**/*.py",
    "runners": "validate_runners/**/*.py",
    "plugins": "validate_plugins/**/*.py",
    ".": "validate_core/**/*.py",
}
PROJECTS = ("pyproject.toml", "plugins/validate-go/pyproject.toml")
#: Loaded from outside: by plugins' tests, by Python itself, and by the launcher's first argument.
OTHER_ROOTS = (
    "validate_core.testing",
    "sitecustomize",
    "validate_observer.coverage_report",
    "validate_observer.unittest_runner",
)


def modules_in(root: Path) -> dict[str, Path]:
    names: dict[Path, str] = {}
    for folder, pattern in SOURCES.items():
        for path in (root / folder).glob(pattern):
            parts = path.relative_to(root / folder).with_suffix("").parts
            names.setdefault(path, ".".join(parts).removesuffix(".__init__"))
    return {name: path for path, name in names.items()}


def entry_points(root: Path) -> Iterator[str]:
    for path in filter(Path.is_file, (root / name for name in PROJECTS)):
        project = tomllib.loads(path.read_text(encoding="utf-8"))["project"]
        for group in (project.get("scripts", {}), *project.get("entry-points", {}).values()):
            yield from (target.partition(":")[0] for target in group.values())


def named_by_tools(root: Path) -> Iterator[str]:
    for path in (root / "runners").rglob("*.tool.toml"):
        tool = tomllib.loads(path.read_text(encoding="utf-8"))
        yield from (tool.get(key, "").partition(":")[0] for key in ("adapter", "settings_reader"))


def named_by(name: str, modules: dict[str, Path]) -> Iterator[str]:
    """Dotted names, of which some are modules."""
    path = modules[name]
    package = name if path.name == "__init__.py" else name.rpartition(".")[0]
    yield name.rpartition(".")[0]
    source = path.read_text(encoding="utf-8")
    imports_by_name = "import_module(" in source or "(__name__," in source
    for node in ast.walk(ast.parse(source, path)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), package)
            yield from (origin, *(f"{origin}.{alias.name}" for alias in node.names))
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            text = node.value
            if "." in text:
                yield from (text, f"{text}.__main__")
            if imports_by_name:
                yield f"{package}.{text}"
            if text.endswith(".py"):
                scripts = (other for other, file in modules.items() if file.name == text)
                yield from (s for s in scripts if modules[s].is_relative_to(path.parent))


def unreached(root: Path) -> list[Path]:
    modules = modules_in(root)
    reached: set[str] = set()
    waiting = [*entry_points(root), *named_by_tools(root), *OTHER_ROOTS]
    while waiting:
        name = waiting.pop()
        if name in modules and name not in reached:
            reached.add(name)
            waiting += named_by(name, modules)
    return sorted(modules[name].relative_to(root) for name in modules.keys() - reached)


if __name__ == "__main__":
    found = unreached(Path.cwd())
    for each in found:
        print(f"{each}:1: nothing in the product loads this module; wire it in or delete it")
    sys.exit(bool(found))
