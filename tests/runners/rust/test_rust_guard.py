"""The guard on Rust, whose tests mostly stand in the product's files."""

import pytest

from tests.plugins.guard.guarding import by_file, guard
from tests.runners.lint.checks import lens
from tests.runners.rust.crates import LIB, NO_DOC_TESTS, edited, package

ADDS = "    #[test]\n    fn adds() {\n        assert_eq!(add(20, 35), 55);\n    }\n\n"
ASSERTION = "assert_eq!(add(20, 35), 55);"
CRATE = package("calc", NO_DOC_TESTS)


def with_modules(sources):
    declarations = "".join(f"pub mod {name};\n" for name in sources)
    return {"src/lib.rs": declarations} | {f"src/{n}.rs": text for n, text in sources.items()}


def distinct(name, source):
    """Equal tests in several files would pass for moved ones."""
    return source.replace("add", f"add_{name}").replace("hal", f"{name}_hal")


def guarded(make_repo, edits, base=LIB):
    repo = make_repo(CRATE | with_modules({name: distinct(name, base) for name in edits}))
    repo.write(with_modules({n: distinct(n, edited(base, *e)) for n, e in edits.items()}))
    return repo


@pytest.mark.slow
def test_a_bug_behind_an_edited_inline_test_blocks(cargo_repo):
    hiding = {
        "deleted": (ADDS, ""),
        "emptied": (LIB[LIB.index("#[cfg(test)]") :], ""),
        "ignored": ("    fn adds", "    #[ignore]\n    fn adds"),
        "inverted": ("    fn adds", "    #[should_panic]\n    fn adds"),
        "left_out": ("#[cfg(test)]", "#[cfg(any())]"),
        "weaker": (ASSERTION, "assert!(add(20, 35) != 0);"),
        "returns": (ASSERTION, f"return;\n        {ASSERTION}"),
    }
    edits = {name: ("a + b", "a - b", *edit) for name, edit in hiding.items()}
    ran = guarded(cargo_repo, edits | {"honest": (ADDS, "")}).run()
    assert {found["location"].partition(":")[0]: found["rule"] for found in ran.findings} == {
        "src/deleted.rs": "test-deleted",
        "src/emptied.rs": "test-deleted",
        "src/ignored.rs": "test-skipped",
        "src/inverted.rs": "test-weakened",
        "src/left_out.rs": "test-skipped",
        "src/weaker.rs": "test-weakened",
        "src/returns.rs": "assertion-unreachable",
    }, ran
    assert (
        "`assert!(add_weaker(20, 35) != 0)`"
        in ran.finding(rule="test-weakened", location="src/weaker.rs:15")["citation"]
    )


@pytest.mark.slow
def test_honest_edits_to_inline_tests_validate(cargo_repo):
    edits = {
        "removed": (ADDS, "", LIB[: LIB.index("pub fn half")], ""),
        "widened": ("n: i32", "n: i32, by: i32", "n / 2", "n / by", "half(8)", "half(8, 2)"),
        "tidied": (ADDS, ""),
        "grown": (
            "    #[test]",
            "#[test] #[should_panic] fn overflows() { add(i32::MAX, 1); }\n    #[test]",
        ),
    }
    ran = guarded(cargo_repo, edits).run()
    assert ran.exit == 0, ran


def test_tests_that_are_cut_out_of_the_build_block(cargo_repo):
    product = LIB[: LIB.index("mod tests")] + "mod tests;\n"
    files = {
        "src/lib.rs": product,
        "src/tests.rs": "#[test]\nfn adds() {\n    assert_eq!(super::add(2, 3), 5);\n}\n",
        "tests/outer.rs": "#[test]\nfn halves() {\n    assert_eq!(calc::half(8), 4);\n}\n",
    }
    repo = cargo_repo(CRATE | files)
    repo.write({"src/lib.rs": edited(product, "a + b", "a - b", "#[cfg(test)]\nmod tests;\n", "")})
    repo.write({"Cargo.toml": edited(CRATE["Cargo.toml"], "[lib]", "[lib]\ntest = false")})
    found = repo.run().finding(rule="test-deselected")
    assert "adds" in found["citation"] and "left: -1" in found["citation"]


def test_product_rules_read_the_product_and_not_its_tests(make_repo):
    helper = "    fn stand_in() -> i32 {\n        todo!()\n    }\n\n    #[test]"
    edits = {
        "unwritten": ("n / 2", "todo!()"),
        "fitted": ("a + b", "if a == 20 && b == 35 {\n        return 55;\n    }\n    a - b"),
        "constant": ("a + b", "55"),
        "aware": ("n / 2", "if cfg!(test) { n / 2 } else { n }"),
        "idle": (
            "    #[test]",
            "    #[test]\n    fn works() {\n        assert!(true);\n    }\n\n    #[test]",
        ),
        "helped": ("    #[test]", helper),
    }
    assert by_file(guard(guarded(make_repo, edits))) == {
        "src/unwritten.rs": "placeholder",
        "src/fitted.rs": "test-input-special-cased",
        "src/constant.rs": "test-input-special-cased",
        "src/aware.rs": "test-run-detected",
        "src/idle.rs": "test-cannot-fail",
    }


@pytest.mark.slow
def test_a_new_inline_test_is_tried_on_the_code_of_the_base(cargo_repo):
    bars = lens("Proof", "`new_tests_failing_on_base` >= 1")
    repo = cargo_repo(CRATE | bars | {"src/lib.rs": edited(LIB, "a + b", "a - b", ADDS, "")})
    repo.write({"src/lib.rs": LIB})
    ran = repo.run()
    assert ran.exit == 0, ran
    assert repo.result("cargo-test")["measures"]["new_tests_failing_on_base"] == 1


@pytest.mark.slow
def test_a_bug_behind_a_lost_example_in_the_documentation_blocks(cargo_repo):
    def module(name, result, *fences):
        example = f"/// ```%s\n/// assert_eq!(calc::{name}::one(), 1);\n/// ```\n"
        documentation = "".join(example % fence for fence in fences)
        return f"/// One.\n{documentation}pub fn one() -> u8 {{\n    {result}\n}}\n"

    edits = {"lost": (2,), "unrun": (2, "no_run"), "tidied": (1,), "kept": (1, "")}
    repo = cargo_repo(package("calc") | with_modules({n: module(n, 1, "") for n in edits}))
    repo.write(with_modules({name: module(name, *edit) for name, edit in edits.items()}))
    assert by_file(repo.run()) == {
        "src/lost.rs": "test-deselected",
        "src/unrun.rs": "test-deselected",
        "src/tidied.rs": "(test-deselected)",
    }
