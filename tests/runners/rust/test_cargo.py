"""`cargo test` on real crates."""

import os

import pytest

from tests.runners.lint.checks import lens
from tests.runners.python.shop import NO_SCANNERS
from tests.runners.rust.crates import LIB, NO_DOC_TESTS, edited, line_of, manifest, package

DOCUMENTED = "/// ```\n/// assert_eq!(calc::add(1, 2), 3);\n/// ```\n" + LIB + "mod parts;\n"
WORKSPACE = {
    "validate.yaml": NO_SCANNERS,
    "Cargo.toml": '[workspace]\nmembers = ["calc"]\nresolver = "2"\n',
    "calc/Cargo.toml": manifest("calc", '[[test]]\nname = "own"\nharness = false\n'),
    "calc/src/lib.rs": DOCUMENTED,
    "calc/src/parts.rs": "#[cfg(test)]\nmod checks;\n",
    "calc/src/parts/checks.rs": '#[test]\n#[ignore = "slow"]\nfn later() {}\n',
    "calc/tests/own.rs": "fn main() {\n    assert_eq!(calc::add(1, 1), 2);\n}\n",
    "calc/tests/fixtures/broken/Cargo.toml": manifest("broken", "[workspace]\n"),
}


@pytest.mark.slow
def test_each_kind_of_test_in_a_workspace_is_run_and_cited(cargo_repo):
    repo = cargo_repo(WORKSPACE)
    repo.env["CARGO_TARGET_DIR"] = str(repo.root.with_name("built"))
    repo.write({"calc/src/lib.rs": "// Sums.\n" + edited(DOCUMENTED, "a + b", "a - b")})
    ran = repo.run()
    assert {found["location"]: found["kind"] for found in ran.findings} == {
        "calc/src/lib.rs:2": "regression-broken",
        f"calc/src/lib.rs:{line_of(DOCUMENTED, 'add(20') + 1}": "regression-broken",
        "calc/tests/own.rs:2": "regression-broken",
    }, ran
    unit = ran.finding(rule="calc/src/lib.rs::tests::adds")
    assert "left: -15" in unit["citation"]
    (skipped,) = (t for t in repo.result("cargo-test")["tests"] if t["outcome"] == "skipped")
    assert skipped["place"] == {"path": "calc/src/parts/checks.rs", "line": 3}
    # The run of the base has left nothing in the user's build.
    again = repo.command("sh", "-c", unit["reproduce"])
    assert "0 passed; 1 failed" in again.stdout and "Compiling" not in again.stderr


def test_a_library_without_a_lock_file_validates_and_a_backdated_bug_does_not(cargo_repo):
    repo = cargo_repo({**package("calc", NO_DOC_TESTS), "src/lib.rs": LIB})
    repo.write({"src/lib.rs": "// Sums.\n" + LIB})
    ran = repo.run()
    assert (ran.exit, ran.notes) == (0, []), ran
    assert (repo.root / "Cargo.lock").exists() and repo.validate("status").exit == 0
    repo.write({"src/lib.rs": edited(LIB, "n / 2", "n / two")})
    os.utime(repo.root / "src/lib.rs", (1, 1))
    found = repo.run().finding(id="cargo-test")
    assert found["location"] == "src/lib.rs:6" and "cannot find value `two`" in found["citation"]


def test_a_broken_manifest_and_a_stale_lock_file_are_cited(cargo_repo):
    lock = 'version = 3\n\n[[package]]\nname = "calc"\nversion = "0.1.0"\n'
    repo = cargo_repo({**package("calc"), "Cargo.lock": lock, "src/lib.rs": LIB})
    repo.write({"Cargo.toml": manifest("calc", "publish = \n")})
    assert repo.run().finding(id="cargo-test")["location"] == "Cargo.toml:5"
    repo.write({"Cargo.toml": manifest("calc").replace("0.1.0", "0.2.0")})
    assert repo.run().finding(id="cargo-test")["location"] == "Cargo.lock"
    assert repo.read("Cargo.lock") == lock


def test_args_reach_cargo_and_the_harness(cargo_repo):
    args = "-q --all-features --lib -- --nocapture --skip halves"
    config = f"checks:\n  - {{check_id: unit, runner: rust, options: {{args: {args}}}}}\n"
    gated = edited(LIB, "    fn adds", '    #[cfg(feature = "sums")]\n    fn adds')
    files = {"Cargo.toml": manifest("calc", "[features]\nsums = []\n"), "src/lib.rs": gated}
    repo = cargo_repo({**files, "validate.yaml": "detect: false\n" + config})
    assert repo.run().exit == 0
    assert [test["name"] for test in repo.result("unit")["tests"]] == ["adds"]


@pytest.mark.slow
def test_coverage_counts_product_code_and_no_inline_test(cargo_repo):
    bars = lens("Coverage", "coverage of new code >= 80%")
    repo = cargo_repo({**package("calc"), "src/lib.rs": DOCUMENTED, "src/parts.rs": "", **bars})
    new = "pub fn double(n: i32) -> i32 {\n    n * 2\n}\n"
    helper = "#[cfg(test)]\nmod checks;\n"
    checks = "#[test]\nfn sums() {\n    assert_eq!(crate::add(1, 1), 2);\n}\n"
    repo.write({"src/parts.rs": new + helper, "src/parts/checks.rs": checks})
    ran = repo.run()
    assert "src/parts.rs:1" in ran.finding(location="quality.md:5")["citation"]
    measures = repo.result("cargo-test")["measures"]
    assert (measures["lines_covered"], measures["lines_total"]) == (6, 9)
    files = {file["path"]: file for file in repo.result("cargo-test")["coverage"]}
    assert files["src/parts.rs"]["functions"] == [[1, 0, 1]]
    assert round(measures["function_coverage_pct"]) == 67
    assert not (repo.root / "target").exists() and not list(repo.root.rglob("*.profraw"))


def test_coverage_says_which_tool_is_missing(cargo_repo):
    bars = lens("Coverage", "coverage >= 80%")
    repo = cargo_repo({**package("calc"), "src/lib.rs": LIB, **bars})
    repo.env["LLVM_COV"] = str(repo.root / "absent")
    ran = repo.run()
    assert "rustup component add llvm-tools" in ran.finding(id="cargo-test")["citation"]


@pytest.mark.slow
def test_changed_code_behind_a_feature_is_tested(cargo_repo):
    tables = NO_DOC_TESTS + "[features]\nsums = []\nunstable = []\n"
    root = '#![cfg_attr(feature = "unstable", feature(test))]\n'
    root += '#[cfg(feature = "sums")]\npub mod sums;\n#[test]\nfn loads() {}\n'
    fuzz = {"fuzz/Cargo.toml": manifest("fuzz"), "fuzz/src/main.rs": 'compile_error!("nightly");'}
    files = package("calc", tables + '[workspace]\nmembers = ["fuzz"]\n')
    repo = cargo_repo({**files, **fuzz, "src/lib.rs": root, "src/sums.rs": LIB})
    repo.write({"src/sums.rs": edited(LIB, "a + b", "a - b")})
    found = repo.run().finding()
    assert (found["kind"], found["location"]) == ("regression-broken", "src/sums.rs:15")
    assert "--features=sums" in found["reproduce"]
    repo.write(
        {"src/sums.rs": LIB, "src/lib.rs": root + '#[cfg(feature = "unstable")]\npub fn new() {}\n'}
    )
    assert "needs a nightly compiler" in repo.run().finding(acceptable=True)["citation"]
