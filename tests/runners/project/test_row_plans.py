"""Which checks stand for the commands, tools and suites that rows name."""

import json

from tests.runners.project.calc import CALC
from tests.runners.project.rows import answers, assert_answers, lens

TEST = "def test_it():\n    assert len('a') == 1\n"


def suite(name):
    return (f"{name} tests", "all pass", "CI")


def test_python(make_repo):
    makefile = (
        "check: lint\n\tuv run pytest -q\nlint:\n\t@echo linting\n\truff check --fix .\n"
        "style:\n\truff check .\n\t! grep -n print calc.py\n"
        "ship:\n\ttwine upload dist/*\ntest-smoke:\n\tpytest -k smoke\n"
    )
    files = {
        "Makefile": makefile,
        "ruff.toml": "",
        "mypy.ini": "[mypy]\n",
        "tox.ini": "[testenv]\ncommands = pytest\n[testenv:spell]\ncommands = codespell\n",
        "tests/test_api.py": "import pytest\n\n\n@pytest.mark.contract\n" + TEST,
        "tests/integration/test_db.py": "import pytest\n\npytest.importorskip('os')\n" + TEST,
    }
    assert_answers(
        make_repo(CALC | files),
        {
            "`pytest -q --cov=calc -n auto`": "pytest",
            "`poetry run python -m pytest tests/`": "pytest",
            "`pytest -W error`": "+pytest -W error",
            "`make check`": "ruff; pytest",
            "`lint`": "ruff",
            "`tox -e spell`": "codespell",
            "`tox -e py311,py312`": "+project: tox -e py311,py312",
            "`mypy --strict calc.py && black .`": "+mypy --strict calc.py; +black .",
            "`ruff check --exit-zero`": "+project: ruff check --exit-zero; ruff",
            "`ruff check srd`": "+project: ruff check srd",
            "`pytest | tee log`": "+project: pytest | tee log; pytest",
            "`make check PYTHON=pypy`": "+project: make check PYTHON=pypy",
            "`make style`": "+project: make style",
            ("Lint", "at most 3 warnings", "`make style`"): "+project: make style; ruff",
            "`bundle exec rubocop`": "+project: bundle exec rubocop",
            "`make lnit`": "Makefile has no target `lnit`",
            "`make lint nothing`": "Makefile has no target `nothing`",
            "`pytest <path>`": "`pytest <path>` has the placeholder `<path>`...",
            "`make ship`": "`make ship` may publish, deploy or reach another machine (`twine...",
            "`pip install -e .`": "`pip install -e .` installs into your environment...",
            "`mkdocs serve`": "`mkdocs serve` does not end by itself...",
            "`ruff check .` + bandit -ll": "ruff; +bandit -ll",
            "`ruff check .` and flake8 in CI": "ruff; +flake8",
            "`ruff check .` + CI": "ruff",
            "`ruff check .` + the house `make style`": "ruff; +project: make style",
            "`make style` and glance at the outcome": "+project: make style",
            "`pytest` + hypothesis": "pytest",
            "`make style` + diff of the schema": '+project: make style; nothing does "diff of...',
            ("Supply chain + licence", "0 violations", "`make style`"): "+project: make style",
            ("Lint of js/css", "0 strays", "`make style`"): "+project: make style...",
            ("TDD", "at least 80%", "`pytest --cov`"): "pytest",
            "`make sure`": "",
            "`go through`": "",
            "`fail_under = 80`": "",
            "`strict: true`": "",
            "`p95 latency`": "",
            "`test coverage`": "",
            "`--strict`": "",
            "`time`": "",
            ("Lint", "no errors", "flake8"): "+flake8",
            ("Security", "no findings", "bandit -ll"): "+bandit -ll",
            ("Types", "no errors", "mypy, strict"): "+mypy --strict",
            ("Types", "no errors", "pyright, strict"): "pyright is not strict here...",
            ("Coverage", "at least 80%", "pytest-cov"): "pytest",
            ("Tests", "all pass", "jest"): "nothing in this project is for jest",
            suite("Smoke"): "+pytest -k smoke",
            suite("Contract"): "+pytest -m contract tests/test_api.py",
            suite("Integration"): "+pytest tests/integration",
            suite("E2E"): "",
        },
    )


def test_node(make_repo):
    scripts = {
        "test": "jest",
        "test:coverage": "jest --coverage",
        "test:e2e": "jest --config e2e.json",
        "lint": "eslint . --max-warnings 0",
        "build": "tsc",
        "dev": "vite",
        "size": "size-limit",
    }
    tools = dict.fromkeys(("jest", "eslint", "typescript"), "*")
    files = {
        "package.json": json.dumps({"scripts": scripts, "devDependencies": tools}, indent=1),
        "tsconfig.json": "{}",
        "eslint.config.js": "",
        "src/cart.ts": "export const total = 1;\n",
        "test/cart.test.js": "test('adds', () => {});\n",
    }
    assert_answers(
        make_repo(files),
        {
            "`npm test`": "jest",
            "`pnpm run test:coverage`": "jest",
            "`npx jest --ci --runInBand`": "jest",
            "`TZ=UTC npm test`": "+node: TZ=UTC npm run test",
            "`npm test -- -t adds`": "+node: npm run test -- -t adds",
            "`yarn lint`": "eslint",
            "`eslint src --fix`": "+eslint src",
            "`npx tsc --noEmit`": "tsc",
            "`npm run build`": "build",
            "`npm run size`": "+project: npm run size",
            "`npm audit --audit-level=high`": "+npm-audit --audit-level=high",
            "`npm audit --omit=peer`": "+project: npm audit --omit=peer",
            "`npm run dev`": "`npm run dev` does not end by itself...",
            "`jest --watch`": "`jest --watch` does not end by itself...",
            "`pnpm run typecheck`": "package.json has no script `typecheck`",
            ("Types", "no errors", "TypeScript strict"): "+tsc --strict",
            ("Tests", "all pass", "vitest"): "nothing in this project is for vitest",
            suite("End-to-end"): "+jest test:e2e",
        },
    )


def test_a_command_runs_in_its_own_projects_where_the_root_is_none(make_repo):
    package = json.dumps({"scripts": {"check-links": "node links.js"}})
    files = {f"{name}/package.json": package for name in ("web", "admin")}
    files |= {"docs/package.json": "{}", "engine/Cargo.toml": '[package]\nname = "engine"\n'}
    rows = [
        "`npm run check-links -- --all`",
        ("Admin links", "none is broken", "`npm run check-links`"),
        "`cargo doc`",
        "`cargo doc --no-deps` / `./gradlew javadoc`",
        "`./gradlew javadoc`",
    ]
    repo = make_repo(CALC | files | {"engine/src/lib.rs": ""} | lens(rows))
    plan = repo.validate("plan", "--json", "--all").json
    folders = {check["check_id"]: check["cwd"] for check in plan["checks"]}
    assert [[folders[name] for name in bar["resolved"]] for bar in plan["bars"]] == [
        ["admin", "web"],
        ["admin"],
        ["engine"],
        ["engine"],
        [],
    ]
    assert [bool(bar["obstacles"]) for bar in plan["bars"]] == [False] * 4 + [True]


def test_a_script_is_found_by_its_name_alone(make_repo):
    files = {".agents/hooks/no-debug.sh": "", "scripts/check_release_notes.py": ""}
    files |= {"scripts/release_check.py": "", "a/same.sh": "", "b/same.sh": ""}
    assert_answers(
        make_repo(CALC | files),
        {
            "`no-debug.sh --all`": "+project: bash .agents/hooks/no-debug.sh --all",
            "`check_release_notes.py`": "+project: python scripts/check_release_notes.py",
            "`release_check.py`": "`python scripts/release_check.py` may publish...",
        },
    )


def test_a_suite_is_that_of_the_tool_that_the_row_names(make_repo):
    package = {"scripts": {"test": "vitest run", "test:unit": "vitest run unit"}}
    files = {f"backend/{path}": text for path, text in CALC.items() if path.endswith(".py")}
    files["backend/pyproject.toml"] = '[project]\nname = "calc"\n'
    files["frontend/package.json"] = json.dumps(package | {"devDependencies": {"vitest": "4"}})
    files["frontend/unit/a.test.js"] = "test('a', () => {})\n"
    assert_answers(
        make_repo(files),
        {
            ("Unit tests", "100% pass", "pytest"): "pytest.backend",
            ("Backend unit + property tests", "≥ 80% coverage", "pytest"): "pytest.backend",
            ("Frontend tests", "all pages green; < 10 min", "Vitest"): "vitest.frontend",
            ("Unit + integration tests", "≥ 1 tests", "pytest"): "pytest.backend",
            ("Dependencies", "no critical CVEs", "Trivy"): "+trivy-fs...",
            ("Dependencies", "no known CVEs", "Safety"): "nothing in this project is for Safety",
        },
    )


def test_a_command_that_another_row_runs_still_answers(make_repo):
    repo = make_repo(CALC | {"ruff.toml": "", "check.sh": ""})
    rows = ["run `sh check.sh`", "`sh check.sh` and also `ruff check .`"]
    assert answers(repo, rows)[rows[1]] == "+command: sh check.sh; ruff"


def test_go_and_rust(make_repo):
    go_test = 'package shop\n\nimport "testing"\n\nfunc Test%s(t *testing.T) {}\n'
    files = {
        "go.mod": "module shop\n\ngo 1.21\n",
        "shop.go": "package shop\n",
        "tests/unit.rs": "#[test]\nfn adds() {}\n",
        "shop_test.go": go_test % "Sum",
        "db_test.go": "//go:build integration\n\n" + go_test % "Store",
        "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\n',
        "src/lib.rs": "",
        "tests/integration.rs": "#[test]\n#[ignore]\nfn stores() {}\n",
    }
    assert_answers(
        make_repo(files),
        {
            "`go test -v -cover ./...`": "go-test",
            "`go test -race ./...`": "+go-test -race ./...",
            "`go vet ./... && gofmt -l .`": "go-vet; +gofmt .",
            "`cargo test --workspace -- --nocapture`": "cargo-test",
            ("Unit tests", "all pass", "CI"): "+cargo-test --test=unit; go-test",
            ("Scan", "0 high findings", "gosec"): "+project: gosec -severity high ./...",
            ("Secrets", "none in the history", "gitleaks"): "+project: gitleaks detect --redact...",
            ("Go tests", "100% pass", "go test"): "go-test",
            ("Tests", "100% pass", "go test + cargo test"): "go-test; cargo-test",
            ("Security", "no high findings", "CI"): "no security scanner here reads...",
            "`cargo tarpaulin --out Xml`": "cargo-test",
            "`cargo test --features x`": "+cargo-test --features x",
            "`cargo clippy -- -D warnings`": "+clippy -- -D warnings",
            "`cargo build --release`": "+project: cargo build --release",
            suite("Integration"): "+go-test -tags=integration '-run=^(TestStore)$' ./...; "
            "+cargo-test --test=integration -- --include-ignored",
        },
    )


def test_java_and_dotnet(make_repo):
    project = '<Project><PackageReference Include="Microsoft.NET.Test.Sdk" /></Project>'
    files = {
        "pom.xml": "<project><artifactId>shop</artifactId></project>",
        "src/test/java/SmokeTest.java": "class SmokeTest { @Test void opens() {} }",
        "Shop.sln": 'Project("{1}") = "T", "T\\Shop.IntegrationTests.csproj", "{2}"\n',
        "T/Shop.IntegrationTests.csproj": project,
        "T/Store.cs": "public class Store { [Fact] public void Keeps() {} }",
    }
    assert_answers(
        make_repo(files),
        {
            "`mvn -B clean test jacoco:report`": "maven",
            "`mvn install -Pslow`": "+java: mvn verify -Pslow",
            "`mvn spotless:check`": "+spotless",
            "`mvn pmd:check`": "+project: mvn pmd:check",
            "`mvn deploy`": "`mvn deploy` may publish...",
            ("Tests", "all pass", "JUnit"): "maven",
            suite("Smoke"): "+java: mvn test -Dtest=SmokeTest...",
            "`dotnet test --no-build --logger trx`": "dotnet",
            "`dotnet test -c Release --no-build`": "+dotnet: dotnet test -c Release",
            "`dotnet format --verify-no-changes`": "dotnet-format",
            "`dotnet build -c Release`": "+project: dotnet build -c Release",
            suite("Integration"): "+dotnet: dotnet test T/Shop.IntegrationTests.csproj",
        },
    )
