"""Tells a repository that has no dependencies from one that only declares none."""

from __future__ import annotations

import ast
import sys
import warnings
from collections.abc import Iterator

from validate_core.api import Tree, looks_like_test
from validate_runners.python.projects import is_aside

_OTHER_MANIFESTS = (
    *("package.json", "pom.xml", "build.gradle", "build.gradle.kts", "*.csproj", "*.fsproj"),
    *("go.mod", "Cargo.toml", "Gemfile", "composer.json", "environment.yml", "environment.yaml"),
)
_TOOLING = ("conftest.py", "setup.py", "noxfile.py")


def needs_no_package(tree: Tree) -> bool:
    """Return whether the product is Python alone, and needs only the standard library."""
    if any(not is_aside(path, ".") for path in tree.named(*_OTHER_MANIFESTS)):
        return False
    files = tree.under(".", ".py")
    own = {part for path in files for part in path.removesuffix(".py").split("/")}
    known = own | sys.stdlib_module_names
    product = (
        path
        for path in files
        if not (looks_like_test(path) or is_aside(path, ".") or path.split("/")[-1] in _TOOLING)
    )
    try:
        return all(name in known for path in product for name in _imports(tree, path))
    except (SyntaxError, ValueError, RecursionError):
        # Safe: a bar on vulnerabilities then stays unmeasured.
        return False


def _imports(tree: Tree, path: str) -> Iterator[str]:
    with warnings.catch_warnings(action="ignore"):
        module = ast.parse(tree.read_bytes(path))
    for node in ast.walk(module):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]
