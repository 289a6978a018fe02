"""The repository's stack, in the words that a profile's keywords use."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import Any

from validate_core.api import Tree, settings

_LANGUAGES = {
    **dict.fromkeys((".ts", ".tsx"), "typescript"),
    **dict.fromkeys((".js", ".jsx"), "javascript"),
    **{f".{name}": name for name in ("java", "php", "swift", "dart", "sql", "vue", "svelte")},
    ".py": "python",
    ".kt": "kotlin",
    ".cs": "c#, csharp",
    ".rs": "rust",
    ".go": "go, golang",
    ".rb": "ruby",
    ".cpp": "c++",
    ".tf": "terraform",
}
#: Each manifest's tools, and a pattern for the names of its dependencies.
_MANIFESTS = {
    "package.json": ("node.js, nodejs, npm", ""),
    "composer.json": ("php, composer", ""),
    "pyproject.toml": ("python", ""),
    "Pipfile": ("python, pipenv", ""),
    "Cargo.toml": ("rust, cargo", ""),
    "requirements*.txt": ("python, pip", r"(?m)^\s*([A-Za-z][\w.-]*)"),
    "setup.py": ("python", r"""["']([A-Za-z][\w.-]*)\s*[<>=~]="""),
    "pom.xml": ("java, maven", r"<artifactId>([^<]+)"),
    "build.gradle*": ("gradle", r"""["'][\w.-]+:([\w.-]+)"""),
    "*.csproj": ("dotnet, .net", r'(?:Include|Sdk)="([\w.]+)"'),
    "go.mod": ("go, golang", r"([\w.-]+)(?:/v\d+)? v\d"),
    "Gemfile": ("ruby, bundler", r"""gem ["']([\w-]+)"""),
    "pubspec.yaml": ("dart", r"(?m)^  (\w+):"),
}
MANIFEST_NAMES = (*_MANIFESTS, "*.sln", "Makefile", "CMakeLists.txt")
_MARKERS = {"Dockerfile": "docker", "pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn"}
_DEPENDENCY_KEY = re.compile(r"dependenc|^(dev-)?packages$|^require(-dev)?$", re.IGNORECASE)
_NOT_THE_PRODUCT = re.compile(r"(^|/)(node_modules|vendor|fixtures|examples|\.[^/]+)/")


def stack_of(tree: Tree) -> list[str]:
    """Its languages, package managers and direct dependencies."""
    paths = [path for path in tree.files if not _NOT_THE_PRODUCT.search(path)]
    found = {_LANGUAGES.get(posixpath.splitext(path)[1], "") for path in paths}
    found |= {_MARKERS.get(posixpath.basename(path), "") for path in paths}
    for name, (tools, pattern) in _MANIFESTS.items():
        for path in set(tree.named(name)).intersection(paths):
            text = tree.read_source(path)
            found |= {tools, *(re.findall(pattern, text) if pattern else _declared(text, path))}
    return sorted({name for names in found for name in names.split(", ") if name})


def _declared(text: str, path: str) -> list[str]:
    """Return the dependencies that a JSON or TOML manifest declares."""
    parse = settings.parse_json if path.endswith(".json") else settings.parse_toml
    try:
        return list(_dependencies(parse(text)))
    except (ValueError, RecursionError):
        return []  # Safe: it only helps to pick a profile, whose gates will say what is wrong.


def _dependencies(data: Any, inside: bool = False) -> Iterator[str]:
    """Yield the names in each table or list of dependencies. `inside` says that `data` is one."""
    if not isinstance(data, dict | list):
        return
    for item in data:
        if inside and isinstance(item, str):
            yield re.split(r"[^\w@/.-]", item)[0]
        if isinstance(data, dict):
            is_group = inside and isinstance(data[item], list)
            yield from _dependencies(data[item], is_group or bool(_DEPENDENCY_KEY.search(item)))
