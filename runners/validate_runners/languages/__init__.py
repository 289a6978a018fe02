"""The languages that have no runner. Knowing them tells when their tests were not run."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from validate_core.api import Language, hookimpl, join_path

if TYPE_CHECKING:
    from validate_core.api import Tree

IN_TEST_FOLDER = r"(^|/)(t|tests?|specs?|__tests__)/"


class _Fallback(Language):
    is_fallback = True


class Go(_Fallback):
    name = "go"
    title = "Go"
    suffixes = (".go",)
    version_names = ("go",)
    manifests = ("go.mod",)
    build_files = ("go.mod", "go.sum")
    test_suffixes = (".go",)
    test_path = r"_test\.go$"
    test_source = r"^func (Test|Fuzz|Example)"
    tests_by_folder = True
    test_command = "go test ./..."
    runs_tests = r"\b(go|richgo)( -C \S+)? test\b|\b(gotestsum|ginkgo)\b"
    output_passed = r"^ok +\t\S+\t|^--- PASS: "
    output_failed = r"^FAIL$"

    def is_workspace(self, tree: Tree, folder: str) -> bool:
        return join_path(folder, "go.work") in tree


class Rust(_Fallback):
    name = "rust"
    title = "Rust"
    suffixes = (".rs",)
    manifests = ("Cargo.toml",)
    build_files = ("Cargo.toml", "Cargo.lock")
    test_suffixes = (".rs",)
    test_path = r"\.rs$"
    test_source = r"^[ \t]*#\[(\w+::)?(test|rstest|test_case|wasm_bindgen_test)\b"
    test_command = "cargo test --workspace"
    runs_tests = (
        r"\b(cargo|cross)( [+-]\S+)* (test|t|nextest|tarpaulin|llvm-cov|(hack|miri|insta) test)\b"
    )
    output_passed = r"^test result: ok\. [1-9]"
    output_no_tests = r"^test result: ok\. 0 passed"
    output_failed = r"^test result: FAILED"

    def is_workspace(self, tree: Tree, folder: str) -> bool:
        """With a root package, `cargo test` tests only that one, unless it has default members."""
        manifest = tree.read_source(join_path(folder, "Cargo.toml"))
        tests_members = r"\A(?!(?s:.*)^\[package\])(?s:.*)^\[workspace|^default-members"
        return bool(re.search(tests_members, manifest, re.MULTILINE))


class C(_Fallback):
    name = "c"
    title = "C and C++"
    suffixes = (".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx", ".cu", ".m", ".mm")
    manifests = ("CMakeLists.txt", "meson.build", "configure.ac")
    build_files = ("CMakeLists.txt", "meson.build")
    test_path = rf"{IN_TEST_FOLDER}|(^|/|[_-])(unit)?tests?([_-][^/]*)?\.\w+$|Tests?\.\w+$"
    test_source = (
        r"\b(TEST(_[A-Z]+)*|BOOST_\w*TEST_CASE|START_TEST|RUN_TEST|SCENARIO|XCTAssert\w*|main) ?\("
    )
    test_command = "make test"
    runs_tests = (
        r"\bctest\b|\b(meson|ninja|xcodebuild|pio|ceedling)\b.* test\b|--target (test|check)\b"
    )
    output_passed = r"tests passed, \d+ tests failed|^\[  PASSED  \] [1-9]|^All tests passed \("
    output_no_tests = r"^No tests were found|^\[  PASSED  \] 0 "
    output_failed = r"tests passed, [1-9]\d* tests failed|^ *\d+ FAILED TESTS?$"


class Ruby(_Fallback):
    name = "ruby"
    title = "Ruby"
    suffixes = (".rb",)
    version_names = ("ruby",)
    manifests = ("Gemfile", "*.gemspec")
    build_files = ("Gemfile.lock",)
    test_suffixes = (".rb",)
    test_path = r"_(spec|test)\.rb$|(^|/)test_[^/]*$"
    test_source = r"^\s*(def test_|(it|test|specify|describe|RSpec\.describe)\b)"
    test_command = "bundle exec rake"
    runs_tests = r"\b(rspec|minitest|cucumber)\b|\b(rake|rails)( (test|spec)\b|$)"
    interpreters = r"ruby"
    output_passed = r"^[1-9]\d* (examples?|runs), \d+ (failures|assertions)"
    output_no_tests = r"^0 (examples|runs), "
    output_failed = r"^\d+ (examples?|runs),.* [1-9]\d* failures?"


class PHP(_Fallback):
    name = "php"
    title = "PHP"
    suffixes = (".php",)
    version_names = ("php",)
    manifests = ("composer.json",)
    build_files = ("composer.lock",)
    test_suffixes = (".php",)
    test_path = rf"{IN_TEST_FOLDER}|Test\.php$"
    test_source = r"function test|@test\b|#\[Test\]|^(it|test)\("
    test_command = "vendor/bin/phpunit"
    runs_tests = r"\b(phpunit|pest|paratest|codecept|phpspec)\b|\b(artisan|composer) test\b"
    interpreters = r"php"
    output_passed = r"^OK \(\d+ tests?"
    output_no_tests = r"^No tests executed"
    output_failed = r"^(FAILURES|ERRORS)!"


class Swift(_Fallback):
    name = "swift"
    title = "Swift"
    suffixes = (".swift",)
    manifests = ("Package.swift",)
    test_suffixes = (".swift",)
    test_path = r"Tests?(/|\.swift$)"
    test_source = r"\bfunc test|@Test\b"
    test_command = "swift test"
    runs_tests = r"\b(swift|xcodebuild)\b.* test\b"
    output_passed = r"Executed \d+ tests?"


class Dart(_Fallback):
    name = "dart"
    title = "Dart"
    suffixes = (".dart",)
    manifests = ("pubspec.yaml",)
    test_path = r"_test\.dart$"
    test_source = r"\btest\w*\("
    test_command = "dart test"
    runs_tests = r"\b(dart|flutter|melos)( run)? test\b"
    output_passed = r"All tests passed!"


class Elixir(_Fallback):
    name = "elixir"
    title = "Elixir"
    suffixes = (".ex", ".exs")
    manifests = ("mix.exs",)
    build_files = ("mix.lock",)
    test_path = r"_test\.exs$"
    test_source = r"^\s*(doc)?test "
    test_command = "mix test"
    runs_tests = r"\bmix (test|coveralls)"
    output_passed = r"\b[1-9]\d* tests?, 0 failures"
    output_no_tests = r"^There are no tests to run"


class Erlang(_Fallback):
    name = "erlang"
    title = "Erlang"
    suffixes = (".erl", ".hrl")
    manifests = ("rebar.config",)
    test_path = r"\.erl$"
    test_source = r"_test_?\(\) ->|common_test/include"
    test_command = "rebar3 eunit"
    runs_tests = r"\brebar3?\b.* (eunit|ct)\b"


class Haskell(_Fallback):
    name = "haskell"
    title = "Haskell"
    suffixes = (".hs",)
    manifests = ("*.cabal", "stack.yaml")
    test_path = rf"{IN_TEST_FOLDER}|Spec\.hs$"
    test_source = r"^import .*\bTest\.|^main\b"
    test_command = "cabal test"
    runs_tests = r"\b(cabal|stack)\b.*[ -]test\b"


class Clojure(_Fallback):
    name = "clojure"
    title = "Clojure"
    suffixes = (".clj", ".cljc", ".cljs")
    manifests = ("deps.edn", "project.clj")
    test_path = r"_test\.clj.?$"
    test_source = r"\(deftest\b"
    test_command = "lein test"
    runs_tests = r"\b(lein|clojure|clj|bb)\b.*\btest\b|\bkaocha\b"


class Zig(_Fallback):
    name = "zig"
    title = "Zig"
    suffixes = (".zig",)
    manifests = ("build.zig",)
    test_path = r"\.zig$"
    test_source = r'^test ["{]'
    test_command = "zig build test"
    runs_tests = r"\bzig (build )?test\b"


class Perl(_Fallback):
    name = "perl"
    title = "Perl"
    suffixes = (".pl", ".pm", ".t")
    manifests = ("Makefile.PL", "Build.PL", "cpanfile")
    test_path = r"\.t$"
    test_source = r"\buse Test"
    test_command = "prove -lr t"
    runs_tests = r"\bprove\b"
    interpreters = r"perl"
    output_passed = r"^Result: PASS"
    output_no_tests = r"^Result: NOTESTS"
    output_failed = r"^Result: FAIL"


class Lua(_Fallback):
    name = "lua"
    title = "Lua"
    suffixes = (".lua",)
    manifests = ("*.rockspec",)
    test_path = r"_(spec|test)\.lua$|(^|/)test_[^/]*$"
    test_source = r"\b(it|describe)\(|\bassert"
    test_command = "busted"
    runs_tests = r"\bbusted\b|\bluarocks test\b"
    interpreters = r"lua[\d.]*|luajit"


class R(_Fallback):
    name = "r"
    title = "R"
    suffixes = (".R", ".r")
    manifests = ("DESCRIPTION",)
    test_path = IN_TEST_FOLDER
    test_source = r"\b(test_that|expect_\w+)\("
    test_command = "R CMD check ."
    runs_tests = r"\bR CMD check\b|testthat|devtools::(test|check)"


class Julia(_Fallback):
    name = "julia"
    title = "Julia"
    suffixes = (".jl",)
    manifests = ("Project.toml",)
    test_path = IN_TEST_FOLDER
    test_source = r"@test"
    test_command = "julia --project -e 'using Pkg; Pkg.test()'"
    runs_tests = r"\bPkg\.test\b|runtests\.jl"


class Shell(_Fallback):
    name = "shell"
    suffixes = (".sh", ".bash", ".bats")
    test_path = r"\.bats$"
    test_source = r"^@test "
    test_command = "bats -r ."
    runs_tests = r"\bbats\b"


class Gherkin(_Fallback):
    """It has no `suffixes`, since the tests of another language run its files."""

    name = "gherkin"
    test_suffixes = (".feature",)


class SQL(_Fallback):
    """It has no `suffixes`, since it has no tests of its own."""

    name = "sql"
    version_names = ("postgres", "postgresql", "mysql")


@hookimpl
def validate_languages() -> list[Language]:
    return [language() for language in _Fallback.__subclasses__()]
