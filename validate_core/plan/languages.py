"""How projects, tests and test commands look in each language, whether or not it has a runner.

The patterns are strings, so that only those of a changed language are ever compiled.
"""

from __future__ import annotations

from dataclasses import dataclass

_IN_TEST_FOLDER = r"(^|/)(t|tests?|specs?|__tests__)/"


@dataclass(frozen=True)
class Language:
    name: str
    suffixes: tuple[str, ...]
    #: The names, as globs, of the files that make a folder a project.
    manifests: tuple[str, ...]
    #: The usual command for its tests.
    command: str
    #: Found in the path of a file that may hold tests, and in the text of one that does.
    test_path: str
    test_text: str
    #: Found in a command that runs its tests, and in what such a command prints.
    starts_tests: str
    prints: str = "(?!)"
    #: The programs that run a script written in it.
    interpreters: str = "(?!)"
    #: Found in a project's settings if its command also tests the projects inside it.
    #: Empty if it always does.
    workspace: str = ""
    #: Found in a script that tests without a framework. Only a test's usual place vouches for it.
    plain_test_text: str = "(?!)"
    #: Each folder's tests are for the code beside them, and a command chooses among folders.
    tests_by_folder: bool = False
    #: Found in what its test command prints when no test ran, and in a summary with failures.
    prints_none: str = "(?!)"
    prints_failure: str = "(?!)"
    #: These make a project only of a folder that has both code and tests.
    weak_manifests: tuple[str, ...] = ()


C = Language(
    "C and C++",
    (".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx", ".cu", ".m", ".mm"),
    ("CMakeLists.txt", "meson.build", "configure.ac"),
    "make test",
    rf"{_IN_TEST_FOLDER}|(^|/|[_-])(unit)?tests?([_-][^/]*)?\.\w+$|Tests?\.\w+$",
    r"\b(TEST(_[A-Z]+)*|BOOST_\w*TEST_CASE|START_TEST|RUN_TEST|SCENARIO|XCTAssert\w*|main) ?\(",
    r"\bctest\b|\b(meson|ninja|xcodebuild|pio|ceedling)\b.* test\b|--target (test|check)\b",
    r"tests passed, \d+ tests failed|^\[  PASSED  \] [1-9]|^All tests passed \(",
    prints_none=r"^No tests were found|^\[  PASSED  \] 0 ",
    prints_failure=r"tests passed, [1-9]\d* tests failed|^ *\d+ FAILED TESTS?$",
)
LANGUAGES = (
    Language(
        "Python",
        (".py", ".pyx", ".pxd"),
        ("pyproject.toml", "setup.py", "setup.cfg", "manage.py", "Pipfile"),
        "pytest",
        rf"(?!.*conftest\.py$)(.*{_IN_TEST_FOLDER}|(^|.*/)(test[^/]*|[^/]*_(tests?|spec))\.py$)",
        r"^[ \t]*(async )?def test|^class \w+\(.*TestCase|^from (behave|ward|mamba) ",
        r"\b(py\.?test|unittest|nose2|nosetests|trial|stestr|behave|tox|nox)( |$)"
        r"|\b(manage\.py|setup\.py|django|django-admin|hatch|rye) test\b",
        r"\b\d+ passed.* in \d+\.\d+s|^Ran [1-9]\d* tests? in ",
        r"python[\d.]*|pypy3?",
        plain_test_text=r"^[ \t]*assert\b",
        prints_none=r"^Ran 0 tests in |\bno tests ran in \d",
        prints_failure=r"^(=+ )?(\d+ \w+, )*[1-9]\d* (failed|errors?)(, \d+ \w+)* in \d+\.\d+s"
        r"|^FAILED \((failures|errors)=",
        weak_manifests=("requirements*.txt",),
    ),
    Language(
        "JavaScript",
        (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte"),
        ("package.json", "deno.json", "deno.jsonc"),
        "npm test",
        rf"(?!.*\.(d|test-d|min|config)\.\w+$)(.*{_IN_TEST_FOLDER}"
        r"|(^|.*/)(tests?([_-][^/]*)?|[^/]*[._]([tT]ests?|[sS]pec)|[^/]*[a-z]Spec)\.\w+$)",
        r"(?<![\w.$])(it|describe|test|suite|specify|QUnit\.\w+|Deno\.test)(\.\w+)* ?[(`]"
        r"""|["'](node:test|(node:)?assert(/strict)?|tape?|ava|uvu)["']""",
        r"\b(jest|vitest|_?mocha|ava|tape?|uvu|jasmine|karma|qunit|wtr|web-test-runner)( |$)"
        r"|\b(node|tsx)\b.* --test\b|\b(deno|bun|ng|ember|playwright|react-scripts) test\b",
        r"^Tests: +[1-9]|^ +Tests +\d+ passed|^ +[1-9]\d* passing\b|^[#\u2139] pass +[1-9]",
        r"node|tsx|ts-node|deno",
        plain_test_text=r"\bassert\b|\bthrow\b|\bprocess\.exit",
        prints_none=r"^[#\u2139] tests 0$|^ +0 passing\b|^No test(s| files) found",
        prints_failure=r"^ *Tests:? +\d+ failed|^ +\d+ failing$|^[#\u2139] fail +[1-9]",
    ),
    Language(
        "Go",
        (".go",),
        ("go.mod",),
        "go test ./...",
        r"_test\.go$",
        r"^func (Test|Fuzz|Example)",
        r"\b(go|richgo)( -C \S+)? test\b|\b(gotestsum|ginkgo)\b",
        r"^ok +\t\S+\t|^--- PASS: ",
        workspace="(?!)",
        tests_by_folder=True,
        prints_failure=r"^FAIL$",
    ),
    Language(
        "Rust",
        (".rs",),
        ("Cargo.toml",),
        "cargo test --workspace",
        r"\.rs$",
        r"^[ \t]*#\[(\w+::)?(test|rstest|test_case|wasm_bindgen_test)\b",
        r"\b(cargo|cross)( [+-]\S+)* (test|t|nextest|tarpaulin|llvm-cov|(hack|miri|insta) test)\b",
        r"^test result: ok\. [1-9]",
        workspace=r"\A(?!(?s:.*)^\[package\])(?s:.*)^\[workspace|^default-members",
        prints_none=r"^test result: ok\. 0 passed",
        prints_failure=r"^test result: FAILED",
    ),
    Language(
        "JVM",
        (".java", ".kt", ".scala", ".groovy"),
        ("pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle*", "build.sbt"),
        "mvn test",
        r"(^|/)(tests?|src/\w+Test)/|(Tests?|Spec|Suite)\.\w+$",
        r"@(Parameterized)?Test\b|\b(extends|:) \w*(TestCase|Spec|Suite|Specification)\b",
        r"\bmvn[wd]?\b.* (test|verify|package|install)\b|\b(sbt|mill|ant)\b.*\btest"
        r"|\bgradlew?\b.*[ :](\w*[tT]est\w*|check|build)\b|\borg\.(junit|testng)\b|junit-platform",
        r"Tests run: [1-9]|\d+ tests successful",
        prints_none=r"\] (No tests to run|Tests are skipped)\.|Tests run: 0,",
        prints_failure=r"^\[ERROR\] Tests run: ",
    ),
    Language(
        ".NET",
        (".cs", ".fs", ".vb"),
        ("*.sln", "*.slnx"),
        "dotnet test",
        r"[tT]est|Spec",
        r"[\[<](Fact|Theory|Test|TestCase|TestMethod)\b",
        r"\bdotnet (test|vstest)\b",
        r"^Passed! +- ",
        prints_none=r"^No test (is available|matches)",
        prints_failure=r"^Failed! +- ",
    ),
    C,
    Language(
        "Ruby",
        (".rb",),
        ("Gemfile", "*.gemspec"),
        "bundle exec rake",
        r"_(spec|test)\.rb$|(^|/)test_[^/]*$",
        r"^\s*(def test_|(it|test|specify|describe|RSpec\.describe)\b)",
        r"\b(rspec|minitest|cucumber)\b|\b(rake|rails)( (test|spec)\b|$)",
        r"^[1-9]\d* (examples?|runs), \d+ (failures|assertions)",
        r"ruby",
        prints_none=r"^0 (examples|runs), ",
        prints_failure=r"^\d+ (examples?|runs),.* [1-9]\d* failures?",
    ),
    Language(
        "PHP",
        (".php",),
        ("composer.json",),
        "vendor/bin/phpunit",
        rf"{_IN_TEST_FOLDER}|Test\.php$",
        r"function test|@test\b|#\[Test\]|^(it|test)\(",
        r"\b(phpunit|pest|paratest|codecept|phpspec)\b|\b(artisan|composer) test\b",
        r"^OK \(\d+ tests?",
        r"php",
        prints_none=r"^No tests executed",
        prints_failure=r"^(FAILURES|ERRORS)!",
    ),
    Language(
        "Swift",
        (".swift",),
        ("Package.swift",),
        "swift test",
        r"Tests?(/|\.swift$)",
        r"\bfunc test|@Test\b",
        r"\b(swift|xcodebuild)\b.* test\b",
        r"Executed \d+ tests?",
    ),
    Language(
        "Dart",
        (".dart",),
        ("pubspec.yaml",),
        "dart test",
        r"_test\.dart$",
        r"\btest\w*\(",
        r"\b(dart|flutter|melos)( run)? test\b",
        r"All tests passed!",
    ),
    Language(
        "Elixir",
        (".ex", ".exs"),
        ("mix.exs",),
        "mix test",
        r"_test\.exs$",
        r"^\s*(doc)?test ",
        r"\bmix (test|coveralls)",
        r"\b[1-9]\d* tests?, 0 failures",
        prints_none=r"^There are no tests to run",
    ),
    Language(
        "Erlang",
        (".erl", ".hrl"),
        ("rebar.config",),
        "rebar3 eunit",
        r"\.erl$",
        r"_test_?\(\) ->|common_test/include",
        r"\brebar3?\b.* (eunit|ct)\b",
    ),
    Language(
        "Haskell",
        (".hs",),
        ("*.cabal", "stack.yaml"),
        "cabal test",
        rf"{_IN_TEST_FOLDER}|Spec\.hs$",
        r"^import .*\bTest\.|^main\b",
        r"\b(cabal|stack)\b.*[ -]test\b",
    ),
    Language(
        "Clojure",
        (".clj", ".cljc", ".cljs"),
        ("deps.edn", "project.clj"),
        "lein test",
        r"_test\.clj.?$",
        r"\(deftest\b",
        r"\b(lein|clojure|clj|bb)\b.*\btest\b|\bkaocha\b",
    ),
    Language(
        "Zig",
        (".zig",),
        ("build.zig",),
        "zig build test",
        r"\.zig$",
        r'^test ["{]',
        r"\bzig (build )?test\b",
    ),
    Language(
        "Perl",
        (".pl", ".pm", ".t"),
        ("Makefile.PL", "Build.PL", "cpanfile"),
        "prove -lr t",
        r"\.t$",
        r"\buse Test",
        r"\bprove\b",
        r"^Result: PASS",
        r"perl",
        prints_none=r"^Result: NOTESTS",
        prints_failure=r"^Result: FAIL",
    ),
    Language(
        "Lua",
        (".lua",),
        ("*.rockspec",),
        "busted",
        r"_(spec|test)\.lua$|(^|/)test_[^/]*$",
        r"\b(it|describe)\(|\bassert",
        r"\bbusted\b|\bluarocks test\b",
        interpreters=r"lua[\d.]*|luajit",
    ),
    Language(
        "R",
        (".R", ".r"),
        ("DESCRIPTION",),
        "R CMD check .",
        _IN_TEST_FOLDER,
        r"\b(test_that|expect_\w+)\(",
        r"\bR CMD check\b|testthat|devtools::(test|check)",
    ),
    Language(
        "Julia",
        (".jl",),
        ("Project.toml",),
        "julia --project -e 'using Pkg; Pkg.test()'",
        _IN_TEST_FOLDER,
        r"@test",
        r"\bPkg\.test\b|runtests\.jl",
    ),
    Language(
        "shell", (".sh", ".bash", ".bats"), (), "bats -r .", r"\.bats$", r"^@test ", r"\bbats\b"
    ),
)

_BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes}
#: These decide what is compiled, so a change to one needs the tests as a change to code does.
_BY_NAME = {
    "go.mod": ".go",
    "go.sum": ".go",
    "Cargo.toml": ".rs",
    "Cargo.lock": ".rs",
    "Gemfile.lock": ".rb",
    "composer.lock": ".php",
    "mix.lock": ".ex",
    "CMakeLists.txt": ".c",
    "meson.build": ".c",
}


def language_of(path: str) -> Language | None:
    name = path.rpartition("/")[2]
    return _BY_SUFFIX.get(_BY_NAME.get(name) or "." + name.rpartition(".")[2] * ("." in name))
