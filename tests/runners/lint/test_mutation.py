"""The mutation score, from the real mutation testers."""

import json

import pytest

from tests.runners.java.conftest import QUICK_JVM
from tests.runners.lint.rows import statuses, table, with_folder
from validate_core.testing import require_tools

PYTHON = {
    ".gitignore": "mutants\n__pycache__\n",
    "pyproject.toml": '[tool.mutmut]\nsource_paths = ["calc.py"]\n',
    "calc.py": "def add(a, b):\n    return a + b\n",
    "tests/test_calc.py": "import calc\n\n\ndef test_add():\n    assert calc.add(1, 2) == 3\n",
}
POM = """\
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
  <properties>
    <maven.compiler.source>11</maven.compiler.source>
    <maven.compiler.target>11</maven.compiler.target>
  </properties>
  <dependencies><dependency>
    <groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version>
  </dependency></dependencies>
  <profiles><profile><id>mutants</id><build><plugins><plugin>
    <groupId>org.pitest</groupId><artifactId>pitest-maven</artifactId><version>1.17.0</version>
    <configuration>
      <outputFormats><format>HTML</format></outputFormats>
      <mutationThreshold>90</mutationThreshold>
    </configuration>
  </plugin></plugins></build></profile></profiles>
</project>
"""


def test_mutmut_starts_afresh_and_cites_what_survives(make_repo):
    rows = table(
        "Mutation Score | >80% | mutmut; `mutmut run`",
        "Mutation testing | ≥ 30% score | Stryker/mutmut",
        "Mutation | ≥ 30% of changed lines | mutmut",
    )
    repo = with_folder(make_repo(rows | PYTHON), "python/bin")
    stale = {"exit_code_by_key": {"gone.x_f__mutmut_1": 0}}
    repo.write({"mutants/gone.py.meta": json.dumps(stale)})
    repo.write({"calc.py": PYTHON["calc.py"] + "\n\ndef half(a, b):\n    return a - b\n"})
    ran = repo.run()
    assert list(statuses(repo).values()) == ["failed", "met", "unmeasured"]
    assert repo.result("mutmut")["measures"]["mutation_score"] == 50
    assert "calc.py:6: no test ran it" in ran.finding(id="mutation-score")["citation"]
    assert not repo.result("mutmut")["diagnostics"], "a finding would run it at the base too"
    assert [path.name for path in (repo.root / "mutants").iterdir()] == ["gone.py.meta"]


def test_a_score_that_is_reached_by_sparing_old_code_blocks(make_repo):
    untested = {"calc.py": PYTHON["calc.py"] + "\n\ndef half(a, b):\n    return a - b\n"}
    rows = table("Mutation score | ≥ 80% | mutmut")
    repo = with_folder(make_repo(rows | PYTHON | untested), "python/bin")
    repo.write({"calc.py": untested["calc.py"].replace("a - b", "a - b  # pragma: no mutate")})
    assert repo.run().finding(rule="suppression-added")["location"] == "calc.py:6"


def test_a_run_with_no_mutant_gives_no_score(make_repo):
    repo = with_folder(make_repo(table("Mutation score | ≥ 80% | CI") | PYTHON), "python/bin")
    repo.write({"calc.py": "from operator import add\n\n__all__ = ['add']\n"})
    repo.run()
    assert statuses(repo) == {"mutation-score": "unmeasured"}
    assert repo.result("mutmut")["status"] == "error"


def test_stryker_is_found_behind_a_script_and_its_own_limit_is_not_the_rows(make_repo):
    settings = {
        "commandRunner": {"command": "node check.js"},
        "mutate": ["calc.js"],
        "jsonReporter": {"fileName": "out/my report.json"},
        "thresholds": {"break": 90},
    }
    files = {
        ".gitignore": "node_modules\n",
        "package.json": json.dumps({"scripts": {"test:mutation": "stryker run"}}),
        "stryker.conf.json": json.dumps(settings),
        "calc.js": "exports.add = (a, b) => a + b;\n",
        "check.js": "process.exit(require('./calc').add(1, 0) === 1 ? 0 : 1);\n",
    }
    rows = table(
        "Mutation | ≥ 50% | `npm run test:mutation`", "Mutants | no survivors | `npx stryker run`"
    )
    repo = with_folder(make_repo(rows | files), "node/node_modules/.bin")
    repo.write({"README.md": "Sums."})
    ran = repo.run()
    assert statuses(repo) == {"mutation": "met", "mutants": "failed"}
    assert "calc.js:1: survived: ArithmeticOperator changed to a - b" in ran.finding()["citation"]
    assert repo.git("status", "--short") == "?? README.md"


def test_pit_runs_in_its_profile_and_writes_a_report_that_can_be_read(make_repo):
    require_tools("java", "mvn")
    files = {
        "validate.yaml": "detect: false\n",
        "pom.xml": POM,
        "src/main/java/shop/Calc.java": "package shop;\nclass Calc {\n"
        "  static int add(int a, int b) { return a + b; }\n}\n",
        "src/test/java/shop/CalcTest.java": "package shop;\npublic class CalcTest {\n"
        "  @org.junit.Test public void adds() { assert Calc.add(1, 0) == 1; }\n}\n",
    }
    rows = table(
        "Mutation coverage | ≥ 60% | PIT", "Mutation | ≥ 50% | `mvn pitest:mutationCoverage`"
    )
    repo = make_repo(rows | files)
    repo.env["JAVA_TOOL_OPTIONS"] = QUICK_JVM
    repo.write({"README.md": "Sums."})
    ran = repo.run()
    assert statuses(repo) == {"mutation-coverage": "failed", "mutation": "met"}
    assert "src/main/java/shop/Calc.java:3: survived" in ran.finding()["citation"]


@pytest.mark.parametrize("row", ["Lint | no new errors | ", "Mutation score | ≥ 80% | PIT"])
def test_a_mutation_tester_runs_only_for_a_row_that_it_answers(make_repo, row):
    workflow = "on: pull_request\njobs:\n  test:\n    steps:\n      - run: mutmut run\n"
    repo = make_repo(table(row) | PYTHON | {".github/workflows/ci.yml": workflow})
    repo.write({"calc.py": "\n"})
    plan = repo.validate("plan", "--json").json
    assert "mutmut" not in [check["tool"] for check in plan["checks"]]
    assert "Lint" not in row or "mutmut run" in str(plan["not_run"])
