"""The fallback languages that need nothing but patterns."""

from __future__ import annotations

from validate_core.api import Commands, Language, ProjectLayout, TestFiles, TestOutput

_IN_TEST_FOLDER = r"(^|/)(t|tests?|specs?|__tests__)/"


class _Fallback(Language):
    is_fallback = True


class Ruby(_Fallback):
    name = "ruby"
    title = "Ruby"
    suffixes = (".rb",)
    version_names = ("ruby",)
    test_suffixes = (".rb",)
    layout = ProjectLayout(manifests=("Gemfile", "*.gemspec"), build_files=("Gemfile.lock",))
    test_files = TestFiles(
        path=r"_(spec|test)\.rb$|(^|/)test_[^/]*$",
        source=r"^\s*(def test_|(it|test|specify|describe|RSpec\.describe)\b)",
        frameworks=("spec_helper",),
        hint=r"^\s*RSpec\.(describe|context|it|test)\b[.( ]",
    )
    commands = Commands(
        test="bundle exec rake",
        runs_tests=r"\b(rspec|minitest|cucumber)\b|\b(rake|rails)( (test|spec)\b|$)",
        interpreters=r"ruby",
        runs_no_tests=r"\bgem (install|add|get|i)\b",
        traced_interpreters=r"ruby",
        task_runners=("rake",),
    )
    test_output = TestOutput(
        passed=r"^[1-9]\d* (examples?|runs), \d+ (failures|assertions)",
        no_tests=r"^0 (examples|runs), ",
        failed=r"^\d+ (examples?|runs),.* [1-9]\d* failures?",
    )


class PHP(_Fallback):
    name = "php"
    title = "PHP"
    suffixes = (".php",)
    version_names = ("php",)
    test_suffixes = (".php",)
    layout = ProjectLayout(manifests=("composer.json",), build_files=("composer.lock",))
    test_files = TestFiles(
        path=rf"{_IN_TEST_FOLDER}|Test\.php$",
        source=r"function test|@test\b|#\[Test\]|^(it|test)\(",
    )
    commands = Commands(
        test="vendor/bin/phpunit",
        runs_tests=r"\b(phpunit|pest|paratest|codecept|phpspec)\b|\b(artisan|composer) test\b",
        interpreters=r"php",
    )
    test_output = TestOutput(
        passed=r"^OK \(\d+ tests?", no_tests=r"^No tests executed", failed=r"^(FAILURES|ERRORS)!"
    )


class Swift(_Fallback):
    name = "swift"
    title = "Swift"
    suffixes = (".swift",)
    test_suffixes = (".swift",)
    layout = ProjectLayout(manifests=("Package.swift",))
    test_files = TestFiles(path=r"Tests?(/|\.swift$)", source=r"\bfunc test|@Test\b")
    commands = Commands(test="swift test", runs_tests=r"\b(swift|xcodebuild)\b.* test\b")
    test_output = TestOutput(passed=r"Executed \d+ tests?")


class Dart(_Fallback):
    name = "dart"
    title = "Dart"
    suffixes = (".dart",)
    layout = ProjectLayout(manifests=("pubspec.yaml",))
    test_files = TestFiles(path=r"_test\.dart$", source=r"\btest\w*\(")
    commands = Commands(test="dart test", runs_tests=r"\b(dart|flutter|melos)( run)? test\b")
    test_output = TestOutput(passed=r"All tests passed!")


class Elixir(_Fallback):
    name = "elixir"
    title = "Elixir"
    suffixes = (".ex", ".exs")
    layout = ProjectLayout(manifests=("mix.exs",), build_files=("mix.lock",))
    test_files = TestFiles(path=r"_test\.exs$", source=r"^\s*(doc)?test ")
    commands = Commands(test="mix test", runs_tests=r"\bmix (test|coveralls)")
    test_output = TestOutput(
        passed=r"\b[1-9]\d* tests?, 0 failures", no_tests=r"^There are no tests to run"
    )


class Erlang(_Fallback):
    name = "erlang"
    title = "Erlang"
    suffixes = (".erl", ".hrl")
    layout = ProjectLayout(manifests=("rebar.config",))
    test_files = TestFiles(path=r"\.erl$", source=r"_test_?\(\) ->|common_test/include")
    commands = Commands(test="rebar3 eunit", runs_tests=r"\brebar3?\b.* (eunit|ct)\b")


class Haskell(_Fallback):
    name = "haskell"
    title = "Haskell"
    suffixes = (".hs",)
    layout = ProjectLayout(manifests=("*.cabal", "stack.yaml"))
    test_files = TestFiles(
        path=rf"{_IN_TEST_FOLDER}|Spec\.hs$", source=r"^import .*\bTest\.|^main\b"
    )
    commands = Commands(test="cabal test", runs_tests=r"\b(cabal|stack)\b.*[ -]test\b")


class Clojure(_Fallback):
    name = "clojure"
    title = "Clojure"
    suffixes = (".clj", ".cljc", ".cljs")
    layout = ProjectLayout(manifests=("deps.edn", "project.clj"))
    test_files = TestFiles(path=r"_test\.clj.?$", source=r"\(deftest\b")
    commands = Commands(
        test="lein test", runs_tests=r"\b(lein|clojure|clj|bb)\b.*\btest\b|\bkaocha\b"
    )


class Zig(_Fallback):
    name = "zig"
    title = "Zig"
    suffixes = (".zig",)
    layout = ProjectLayout(manifests=("build.zig",))
    test_files = TestFiles(path=r"\.zig$", source=r'^test ["{]')
    commands = Commands(test="zig build test", runs_tests=r"\bzig (build )?test\b")


class Perl(_Fallback):
    name = "perl"
    title = "Perl"
    suffixes = (".pl", ".pm", ".t")
    layout = ProjectLayout(manifests=("Makefile.PL", "Build.PL", "cpanfile"))
    test_files = TestFiles(path=r"\.t$", source=r"\buse Test")
    commands = Commands(test="prove -lr t", runs_tests=r"\bprove\b", interpreters=r"perl")
    test_output = TestOutput(
        passed=r"^Result: PASS", no_tests=r"^Result: NOTESTS", failed=r"^Result: FAIL"
    )


class Lua(_Fallback):
    name = "lua"
    title = "Lua"
    suffixes = (".lua",)
    layout = ProjectLayout(manifests=("*.rockspec",))
    test_files = TestFiles(
        path=r"_(spec|test)\.lua$|(^|/)test_[^/]*$", source=r"\b(it|describe)\(|\bassert"
    )
    commands = Commands(
        test="busted", runs_tests=r"\bbusted\b|\bluarocks test\b", interpreters=r"lua[\d.]*|luajit"
    )


class R(_Fallback):
    name = "r"
    title = "R"
    suffixes = (".R", ".r")
    layout = ProjectLayout(manifests=("DESCRIPTION",))
    test_files = TestFiles(path=_IN_TEST_FOLDER, source=r"\b(test_that|expect_\w+)\(")
    commands = Commands(
        test="R CMD check .", runs_tests=r"\bR CMD check\b|testthat|devtools::(test|check)"
    )


class Julia(_Fallback):
    name = "julia"
    title = "Julia"
    suffixes = (".jl",)
    layout = ProjectLayout(manifests=("Project.toml",))
    test_files = TestFiles(path=_IN_TEST_FOLDER, source=r"@test")
    commands = Commands(
        test="julia --project -e 'using Pkg; Pkg.test()'", runs_tests=r"\bPkg\.test\b|runtests\.jl"
    )


class Shell(_Fallback):
    name = "shell"
    suffixes = (".sh", ".bash", ".bats")
    test_files = TestFiles(path=r"\.bats$", source=r"^@test ")
    commands = Commands(test="bats -r .", runs_tests=r"\bbats\b", other_programs=r"shellcheck")


class Gherkin(_Fallback):
    """It has no `suffixes`, since the tests of another language run its files."""

    name = "gherkin"
    test_suffixes = (".feature",)


class SQL(_Fallback):
    """It has no `suffixes`, since it has no tests of its own."""

    name = "sql"
    version_names = ("postgres", "postgresql", "mysql")
    layout = ProjectLayout(inherited_settings=r"(^|/)\.sqlfluff$")


LANGUAGES: list[Language] = [language() for language in _Fallback.__subclasses__()]
