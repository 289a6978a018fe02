"""Go: its files, its modules and its tests."""

from __future__ import annotations

import fnmatch
import functools
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from validate_core.api import (
    Commands,
    Language,
    ProjectLayout,
    StatementRules,
    TestFiles,
    TestOutput,
    TestRunSigns,
    folder_of,
    is_within,
    join_path,
    lazy_imports,
)

with lazy_imports():
    import tree_sitter_go

    from validate_runners.go import mentions, modules, statements
    from validate_runners.go.queries import measured, nodes, product, replay, settings, suite

if TYPE_CHECKING:
    from validate_core.api import Tree

#: Tests that need a service or another system, and that a plain run is meant to leave out.
_OPTIONAL_TAGS = r"^//go:build .*(?<![!\w])(integration|e2e|acceptance|slow|linux|darwin|windows)"


def _grammar() -> object:
    return tree_sitter_go.language()


class Go(Language):
    # A plugin that registers this name extends it.
    is_fallback = True
    name = "go"
    title = "Go"
    suffixes = (".go",)
    grammars = {".go": _grammar}
    runners = ("go",)
    version_names = ("go",)
    test_suffixes = (".go",)
    order = 30
    is_native = True
    layout = ProjectLayout(
        manifests=("go.mod",),
        build_files=("go.mod", "go.sum"),
        settings=r"\.mod$",
        inherited_settings=r"\.work$",
        git_libraries=("go-git",),
    )
    test_files = TestFiles(
        path=r"_test\.go$", source=r"^func (Test|Fuzz|Example)", by_folder=True, by_name=True
    )
    commands = Commands(
        test="go test ./...",
        runs_tests=r"\b(go|richgo)( -C \S+)? test\b|\b(gotestsum|ginkgo)\b",
        runs_no_tests=r"\bgo test\b.* -c\b|\bgo (install|add|get|i|vet|build|fmt)\b",
        other_programs=r"gofmt",
    )
    test_output = TestOutput(passed=r"^ok +\t\S+\t|^--- PASS: ", failed=r"^FAIL$")
    test_run = TestRunSigns(frameworks=("testify", "ginkgo"))

    @property
    def node_types(self) -> Mapping[str, str]:
        return nodes.NODE_TYPES

    @property
    def suite_queries(self) -> suite.GoSuite:
        return suite.GoSuite()

    @property
    def suite_settings(self) -> settings.GoSuiteSettings:
        return settings.GoSuiteSettings()

    @property
    def product_queries(self) -> product.GoProductQueries:
        return product.GoProductQueries()

    @property
    def source_queries(self) -> measured.GoSourceQueries:
        return measured.GoSourceQueries()

    @property
    def replay_queries(self) -> replay.GoReplayQueries:
        return replay.GoReplayQueries()

    @property
    def stack(self) -> mentions.GoStack:
        return mentions.GoStack()

    @property
    def statement_rules(self) -> StatementRules:
        return statements.GoStatements()

    def projects(self, tree: Tree) -> Sequence[str]:
        return list(modules.sources_by_module(tree))

    def is_workspace(self, tree: Tree, folder: str) -> bool:
        return join_path(folder, "go.work") in tree

    def embedding_source(self, tree: Tree, path: str) -> str | None:
        if path.endswith(".go"):
            return None
        folder = path
        while folder != ".":
            folder = folder_of(folder)
            inner = path.removeprefix(f"{folder}/")
            for source, patterns in _embed_patterns(tree, folder):
                if any(fnmatch.fnmatch(inner, each) or is_within(inner, each) for each in patterns):
                    return source
        return None

    def untested_folder_line(
        self, tree: Tree, project: str, tests: Sequence[str], search: Callable[[str], list[str]]
    ) -> str | None:
        folder, module = folder_of(tests[0]), modules.module_path(tree, project)
        if module is None or any(folder_of(path) != folder for path in tests):
            return None
        if not any(_runs_everywhere(tree, path) for path in tests):
            return None
        inner = folder if project == "." else folder[len(project) :]
        package = join_path(module, inner.lstrip("/") or ".")
        lines = search(rf"^(ok|\?)? *\t{re.escape(package)}\t")
        has_run = any(line.startswith("ok") and "[no tests to run]" not in line for line in lines)
        return lines[0] if lines and not has_run else None

    def binary_markers(self, tree: Tree, source: str) -> Iterator[str]:
        for project in map(folder_of, tree.named("go.mod")):
            module = modules.module_path(tree, project)
            if module and is_within(source, project):
                yield f"{module}/{os.path.relpath(source, project)}"


def _runs_everywhere(tree: Tree, path: str) -> bool:
    """Return whether the file has a test that `go test` runs with no build tags."""
    source = tree.read_source(path)
    if re.search(_OPTIONAL_TAGS, source, re.MULTILINE):
        return False
    if re.search(r"_(linux|darwin|windows)_", path):
        return False
    return bool(re.search(r"^func Test(?!Main\b)", source, re.MULTILINE))


@functools.lru_cache(maxsize=1024)
def _embed_patterns(tree: Tree, folder: str) -> list[tuple[str, list[str]]]:
    """Return each source file directly in `folder`, with the patterns of its `//go:embed` lines."""
    found = []
    for source in tree.under(folder, ".go"):
        if folder_of(source) == folder:
            lines = re.findall(r"^//go:embed (.*)", tree.read_source(source), re.MULTILINE)
            found.append((source, re.sub(r'all:|["`]', "", " ".join(lines)).split()))
    return found
