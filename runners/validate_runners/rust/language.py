"""Rust: its files, its projects and its tests."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from validate_core.api import (
    Commands,
    Language,
    ProjectLayout,
    StatementRules,
    TestFiles,
    TestOutput,
    join_path,
    lazy_imports,
)

if TYPE_CHECKING:
    from validate_core.api import Tree

with lazy_imports():
    import tree_sitter_rust

    from validate_runners.rust import mentions, statements
    from validate_runners.rust.queries import measured, nodes, product, replay, settings, suite


def _grammar() -> object:
    return tree_sitter_rust.language()


class Rust(Language):
    name = "rust"
    title = "Rust"
    suffixes = (".rs",)
    grammars = {".rs": _grammar}
    runners = ("rust",)
    version_names = ("rust", "rustc")
    test_suffixes = (".rs",)
    order = 40
    is_native = True
    layout = ProjectLayout(
        manifests=("Cargo.toml",),
        build_files=("Cargo.toml", "Cargo.lock"),
        index_stem="mod",
        git_libraries=("git2", "vergen"),
    )
    test_files = TestFiles(
        path=r"\.rs$",
        source=r"^[ \t]*#\[(\w+::)?(test|rstest|test_case|wasm_bindgen_test)\b",
        # An indented test is in a module, which may well be at the end of a product file.
        hint=r"^#\[(\w+::)?test\]",
    )
    commands = Commands(
        test="cargo test --workspace",
        runs_tests=(
            r"\b(cargo|cross)( [+-]\S+)* (test|t|nextest|tarpaulin|llvm-cov"
            r"|(hack|miri|insta) test)\b"
        ),
        runs_no_tests=r" --no-run( |$)|\bcargo (install|add|get|i|clippy|fmt|check|build)\b",
        other_programs=r"rustc",
    )
    test_output = TestOutput(
        passed=r"^test result: ok\. [1-9]",
        no_tests=r"^test result: ok\. 0 passed",
        failed=r"^test result: FAILED",
    )

    @property
    def node_types(self) -> Mapping[str, str]:
        return nodes.NODE_TYPES

    @property
    def suite_queries(self) -> suite.RustSuite:
        return suite.RustSuite()

    @property
    def suite_settings(self) -> settings.RustSuiteSettings:
        return settings.RustSuiteSettings()

    @property
    def product_queries(self) -> product.RustProductQueries:
        return product.RustProductQueries()

    @property
    def source_queries(self) -> measured.RustSourceQueries:
        return measured.RustSourceQueries()

    @property
    def replay_queries(self) -> replay.RustReplayQueries:
        return replay.RustReplayQueries()

    @property
    def stack(self) -> mentions.RustStack:
        return mentions.RustStack()

    @property
    def statement_rules(self) -> StatementRules:
        return statements.RustStatements()

    def is_workspace(self, tree: Tree, folder: str) -> bool:
        # With a root package, `cargo test` tests only that one, unless it has default members.
        manifest = tree.read_source(join_path(folder, "Cargo.toml"))
        tests_members = r"\A(?!(?s:.*)^\[package\])(?s:.*)^\[workspace|^default-members"
        return bool(re.search(tests_members, manifest, re.MULTILINE))

    def selected_paths(self, tree: Tree, words: Sequence[str]) -> Iterator[str]:
        # Cargo selects a workspace's members by name.
        names = re.findall(r" (?:-p|--package)[ =]([\w-]+)", " ".join(words))
        if not names or words[0].rpartition("/")[2] != "cargo":
            return
        for manifest in tree.named("Cargo.toml"):
            found = re.search(r'^name *= *"(.*)"', tree.read_source(manifest), re.MULTILINE)
            if found and found[1] in names:
                yield manifest
