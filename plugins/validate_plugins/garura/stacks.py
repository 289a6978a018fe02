"""Where the architecture lens and the repository disagree about the stack."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from validate_core.api import Tree, looks_like_test, parse_markdown


class _Stack(NamedTuple):
    name: str
    #: What a lens calls it, or builds on it.
    words: str
    manifests: tuple[str, ...]
    sources: tuple[str, ...]


_STACKS = (
    _Stack(
        "Python",
        "c?python|django|flask|fastapi|pytest|celery|streamlit",
        ("pyproject.toml", "setup.py", "setup.cfg", "requirements*.txt", "Pipfile"),
        ("*.py",),
    ),
    _Stack(
        "Node",
        "(node|react|vue|next|nest|nuxt|express)(js)?|typescript|javascript|angular|svelte(kit)?"
        "|vite|bun|deno|npm|electron",
        ("package.json",),
        ("*.js", "*.mjs", "*.cjs", "*.jsx", "*.ts", "*.tsx"),
    ),
    _Stack(
        "Java",
        "java|kotlin|spring|maven|gradle|quarkus|jvm|(open)?jdk",
        ("pom.xml", "build.gradle", "build.gradle.kts"),
        ("*.java", "*.kt"),
    ),
    _Stack(
        ".NET",
        r"(asp)?\.net|dotnet|[cf]#|csharp|blazor",
        ("*.csproj", "*.fsproj"),
        ("*.cs", "*.fs"),
    ),
    _Stack("Go", "go|golang", ("go.mod",), ("*.go",)),
    _Stack("Rust", "rust|cargo", ("Cargo.toml",), ("*.rs",)),
    _Stack("Ruby", "ruby|rails", ("Gemfile",), ("*.rb",)),
    _Stack("PHP", "php|laravel|symfony", ("composer.json",), ("*.php",)),
)
_NOT_THE_PRODUCT = re.compile(r"(^|/)(\.[^/]+|docs?|examples?|fixtures|vendor|node_modules)/")


def stack_notes(tree: Tree, lens: str) -> Iterator[str]:
    rows = list(_technologies(tree, lens))
    if not rows:
        yield f"{lens} names no technology in a table under `## Stack`."
        return
    for stack in _STACKS:
        is_named = re.compile(rf"(?<!\w)({stack.words})(?![a-z])", re.IGNORECASE).search
        named = next((row for row in rows if is_named(row[0])), None)
        if named and not tree.named(*stack.manifests, *stack.sources):
            yield (
                f"{lens}:{named[1]} names {named[0]}, but the repository has no {stack.name} code."
            )
        elif not named and (manifests := list(filter(_counts, tree.named(*stack.manifests)))):
            yield f"{manifests[0]} is a {stack.name} project, which {lens} doesn't name."


def _counts(manifest: str) -> bool:
    return not (looks_like_test(manifest) or _NOT_THE_PRODUCT.search(manifest))


def _technologies(tree: Tree, lens: str) -> Iterator[tuple[str, int]]:
    for section in parse_markdown(tree.read_typed(lens), lens).walk():
        if "stack" not in section.title.lower():
            continue
        for table in (table for part in section.walk() for table in part.rendered_tables):
            column = table.column("Technology", "Technologies", "Tech")
            yield from ((row.cell(column), row.line) for row in table.all_rows if row.cell(column))
