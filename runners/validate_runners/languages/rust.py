"""Rust, where no plugin brings a runner for it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from validate_core.api import (
    Commands,
    Language,
    ProjectLayout,
    TestFiles,
    TestOutput,
    join_path,
)

if TYPE_CHECKING:
    from validate_core.api import Tree


class Rust(Language):
    is_fallback = True
    name = "rust"
    title = "Rust"
    suffixes = (".rs",)
    test_suffixes = (".rs",)
    order = 40
    is_native = True
    layout = ProjectLayout(
        manifests=("Cargo.toml",),
        build_files=("Cargo.toml", "Cargo.lock"),
        index_stem="mod",
    )
    test_files = TestFiles(
        path=r"\.rs$",
        source=r"^[ \t]*#\[(\w+::)?(test|rstest|test_case|wasm_bindgen_test)\b",
        hint=r"#\[test\]",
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
