"""Clippy, with the levels that the project gives its lints."""

import pytest

from tests.runners.rust.crates import edited, manifest
from validate_core.testing import require_tools

LINTS = '[lints.clippy]\nneedless_return = "deny"\n'
OLD = "pub fn one() -> u8 {\n    return 1;\n}\n"
DENIED = "pub fn two() -> u8 {\n    return 2;\n}\n"
WARNED = "pub fn empty(text: &str) -> bool {\n    text.len() == 0\n}\n"


@pytest.fixture
def repo(cargo_repo):
    require_tools("cargo-clippy")
    return cargo_repo({"Cargo.toml": manifest("calc", LINTS), "src/lib.rs": OLD})


def rules(found):
    return {(each["location"], each["rule"]) for each in found}


def test_only_a_new_denied_lint_blocks(repo):
    allowed = "#[allow(clippy::needless_return)]\n" + DENIED.replace("two", "three")
    repo.write({"src/lib.rs": OLD + DENIED + WARNED + allowed})
    ran = repo.run("--only", "clippy")
    assert rules(f for f in ran.findings if f["id"] == "clippy") == {
        ("src/lib.rs:5", "clippy::needless_return")
    }, ran
    assert ("src/lib.rs:10", "suppression-added") in rules(ran.notes)
    assert "clippy::len_zero" in str(repo.result("clippy")["diagnostics"])


@pytest.mark.slow
def test_silencing_a_new_finding_blocks(repo):
    repo.write({"src/lib.rs": OLD + "#[allow(\n    clippy::all,\n)]\n#[inline]\n" + DENIED})
    assert rules(repo.run().findings) == {("src/lib.rs:4", "suppression-added")}
    eased = edited(repo.read("Cargo.toml"), '"deny"', '"allow"')
    repo.write({"src/lib.rs": OLD + DENIED, "Cargo.toml": eased})
    assert rules(repo.run().findings) == {("Cargo.toml:6", "exclusion-added")}


def test_a_warning_blocks_where_the_project_denies_warnings(cargo_repo):
    require_tools("cargo-clippy")
    makefile = "lint:\n\tcargo clippy --all-targets --features extra -- -D warnings\n"
    crate = {"Cargo.toml": manifest("calc", "[features]\nextra = []\n"), "src/lib.rs": OLD}
    repo = cargo_repo({**crate, "Makefile": makefile})
    repo.write({"src/lib.rs": OLD + '#[cfg(feature = "extra")]\n' + WARNED})
    assert rules(repo.run().findings) == {("src/lib.rs:6", "clippy::len_zero")}
