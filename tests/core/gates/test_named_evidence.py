"""Rows that name a command, a tool, a suite or a platform, through the command line."""

import json

import pytest

from tests.core.commands import check, config
from tests.core.gates.judging import GATES, METRICS, table

CALC = "def add(a, b):\n    return a + b\n"
TEST = "from calc import add\n\n\ndef test_add():\n    assert add(2, 3) == 5\n"
PROJECT = {"calc.py": CALC, "test_calc.py": TEST}
EDIT = {"calc.py": CALC.replace("a + b", "b + a")}


def lens(*rows):
    return GATES + "".join(f"| {row} |\n" for row in rows)


def statuses(repo):
    gates = json.loads(repo.read(".validate/gates-map.json"))["gates"]
    return {gate["id"]: gate["status"] for gate in gates}


def test_a_command_is_run_wherever_the_row_has_it(make_repo):
    text = """
        ## Quality gates

        | Check | Command | Pass criteria |
        |---|---|---|
        | Lint | `make style` | no errors |
        | Spelling | make spelling | exit 0 |
        | Docs | | `make style` passes |
        | Terms | | never says `rm -r notes` |

        ## Definition of done

        - [x] Style is clean (`make style`)
        - [ ] `make spelling` passes
    """
    recipes = "style:\n\t! grep -Hn 'print(' calc.py\nspelling:\n\t! grep -n teh calc.py\n"
    repo = make_repo(PROJECT | {"quality.md": text, "Makefile": recipes})
    repo.write({"calc.py": CALC.replace("    return", "    print(a)\n    return")})
    ran = repo.run()
    assert list(statuses(repo).values()) == [
        "failed",
        "met",
        "failed",
        "unmeasured",
        "failed",
        "met",
    ]
    assert "calc.py:2" in ran.finding(id="lint")["citation"]
    commands = [each["command"] for each in repo.validate("plan", "--json").json["checks"]]
    assert (commands.count("make style"), commands.count("rm -r notes")) == (1, 0)


#: The row, and the checks that it rests on. With none it is unmeasured.
BOUND = """
Lint | no errors | ruff | ruff
Lint | no flake8 errors | CI | flake8
Lint | 0 errors | `flake8 --max-line-length 70` | flake8
Formatting | clean | ruff | ruff-format
Types | mypy --strict passes | CI | mypy
Security | no high findings | Bandit | bandit
Security | no high findings | Snyk |
Security | no high findings | nightly scan with CodeQL |
Security | no secrets in logs | semgrep |
Lint | 0 errors | enforced on every pull request by the pipeline | ruff
Lint | no errors | `terraform validate` | command
Release | all tests pass | CI | pytest
QG-2 Tests | all pass | GitHub Actions | pytest
QA-4 | coverage ≥ 80% | CI | pytest
Backend quality | coverage ≥ 80% | `pytest` | pytest
Safety net | all tests pass | pytest | pytest
Continuous integration | the suite runs in under 5 min | CI | pytest
Housekeeping | no lint warnings | CI | ruff
Smoke | all tests pass | CI |
Coverage | ≥ 80% (configurable) | pytest-cov | pytest
Strict types | no errors | `mypy calc.py` | mypy
Python code style | passes | flake8 | flake8
Import sorting | Black profile | isort | isort
Security scan | passes | manual diff review |
History | tidy | `git log --oneline` |
Postgres | all tests pass | CI |
Staging | all tests pass | CI |
PY312 | all tests pass | CI |
Frontend | coverage ≥ 80% | CI |
UX | all tests pass | manual |
Unit + E2E tests | all pass | pytest + Cypress |
Coverage | fails if coverage < 80% | pytest-cov | pytest
Vulnerabilities | 0 critical | OWASP ZAP |
File length | ≤ 400 lines | `sh check.sh` | command source
Dependencies | minimal | `sh check.sh` + review |
Docker | no lint errors | CI |
Refund tests | all tests pass | CI |
Secrets | none | manual review |
Code smells | none | code review |
Coverage | ≥ 80% | `validate run` | pytest
Tests | all pass | `git push` hook | pytest
Linux | all tests pass | CI | pytest
Windows | all tests pass | CI |
Windows | all tests pass | `pytest -q` |
Tests | all pass | CI on Linux and macOS |
Tests | all pass | CI, Python 3.9 to 3.13 |
3.9 to 3.13 | all tests pass | `pytest -q` |
Mutation | coverage at least 80% | CI |
Types | coverage at least 80% | CI |
Payments | coverage at least 80% | `pytest --cov` |
Coverage | ≥ 80% in billing/ | CI | pytest
Billing | coverage at least 80% | CI | pytest
Coverage | ≥ 80% of the billing module | CI | pytest
Coverage | ≥ 80% in `shipping/` | CI |
Integration tests | all pass | CI | pytest
Contract tests | all pass | pytest |
Access | only admins see salaries | pytest |
Spelling | no typos | codespell | codespell
Maintainability index | ≥ 20 | radon | radon-mi
Halstead complexity | ≤ 20 | radon |
Import depth | ≤ 100 | ruff |
Duplication | < 3% | SonarQube |
Windows | all tests pass | `pytest` |
Type coverage | ≥ 10% | `pytest` |
Type share | ≥ 80% | `pytest --cov --cov-fail-under=80` |
Lint | 0 errors | editor and TeamCity | ruff
Tests | all pass | JUnit report | pytest
Cleanup | never deletes data | review for `sh wipe.sh` |
History | stays linear | no `git log --merges` |
Data | is kept | `rm -rf /var/shop` |
Prints | none | `grep -rq print .` |
Linting | > 10 warnings | ruff | ruff
Lint | 0 warnings | ESLint / Ruff | ruff
Maintainability index | > 25 per module | `radon mi -s .` | radon-mi
Style | follows our conventions | ruff |
TypeScript lint | passes | ruff | ruff
Type coverage | 100% | mypy | mypy source
Type hints | 100% | mypy --strict | mypy
Types | no `type: ignore` | mypy | mypy source
Maintainability | ≥20 (A) | radon | radon-mi
Maintainability | A or B | radon mi | radon-mi
Complexity | passes | radon |
Scan | no new issues | SonarQube, semgrep |
Gate | passes | `ruff check .` (as `ruff check --fix .` would) | ruff
Backend | all pass (168 today) | `pytest -q` | pytest
Lint | no errors in `web/` | CI |
Lint | no errors in `billing/` | CI | ruff
Unit + integration tests | 2/2 tests | pytest | pytest
Tests passing | 2/2 | CI | pytest
Suite | 2+ tests passing across 2 test files | CI | pytest
Formatting | 100% compliant | CI | ruff-format
Dependencies | HIGH/CRITICAL | `sh check.sh` | command
Spelling | passes | codespell, `sh check.sh` | command codespell
"""


def test_each_row_rests_on_what_it_names_or_on_nothing(make_repo):
    rows = table(BOUND)
    files = {
        "web/page.css": "a {}\n",
        "billing/rates.py": CALC,
        "tests/integration/test_flow.py": TEST,
    }
    repo = make_repo(PROJECT | files | {"quality.md": lens(*(" | ".join(r[:3]) for r in rows))})
    plan = repo.validate("plan", "--json").json
    tools = {each["check_id"]: each["tool"] for each in plan["checks"]}
    for row, bar in zip(rows, plan["bars"], strict=True):
        used = [] if bar["obstacles"] or not bar["rule"] else [tools[n] for n in bar["checks"]]
        assert (row, " ".join(used)) == (row, row[3])
    assert {"args": "--strict"}.items() <= next(
        each["options"] for each in plan["checks"] if each["tool"] == "mypy"
    ).items()


def test_a_tool_that_a_row_names_blocks_only_through_the_row(make_repo):
    rows = ("Lint | at most 1 error | `ruff check --select T201 .`",)
    repo = make_repo(PROJECT | {"quality.md": lens(*rows)})
    repo.write({"more.py": "print(1)\n"})
    assert repo.run().exit == 0
    repo.write({"more.py": "print(1)\nprint(2)\n"})
    assert "more.py:2: T201" in repo.run().finding(kind="gate-failed")["citation"]


def test_a_search_for_what_is_forbidden_must_find_nothing(make_repo):
    rows = (
        "Prints | none | `cd . && grep -n 'if print' *.py`",
        "To-dos | 0 | `grep -r TODO *.py \\| wc -l`",
    )
    repo = make_repo(PROJECT | {"quality.md": lens(*rows, "Typo | none | `grep x absent.py`")})
    repo.write({"calc.py": CALC + "\n\nif print:\n    add(1, 2)\n"})
    assert "calc.py:5" in repo.run().finding(id="prints")["citation"]
    assert list(statuses(repo).values()) == ["failed", "met", "unmeasured"]


def test_a_linter_is_given_the_rows_ceiling(make_repo):
    repo = make_repo(
        PROJECT | {"quality.md": lens("Complexity | < 3 | ruff", "Line length | 40 |")}
    )
    branch = "    if a == {0}:\n        return {0}\n"
    repo.write({"calc.py": CALC.replace("    return", branch.format(7) + "    return")})
    assert repo.run().exit == 0
    repo.write(
        {"more.py": f"def pick(a):\n{branch.format(1)}{branch.format(10**40)}    return 0\n"}
    )
    ran = repo.run()
    assert "more.py:1: C901" in ran.finding(id="complexity")["citation"]
    assert "more.py:5: the line has 56" in ran.finding(id="line-length")["citation"]


def test_exit_0_is_not_met_by_a_command_that_failed_at_the_base_too(make_repo):
    rows = ("Style | exit 0 | `ruff check .`", "New style | no new errors | `ruff check .`")
    repo = make_repo(PROJECT | {"old.py": "import os\n", "quality.md": lens(*rows)})
    repo.write(EDIT)
    assert "old.py:1: F401" in repo.run().finding(id="style")["citation"]
    assert statuses(repo) == {"style": "failed", "new-style": "met"}


def test_a_number_comes_from_the_commands_output_or_its_own_limit(make_repo):
    rows = (
        "Mutation score | at least 80% | `sh score.sh`",
        "Typedness | at least 80% | `sh quiet.sh`",
        "Typedness held | at least 80% | `sh quiet.sh --fail-under 80`",
        "Typedness not held | at least 80% | `sh quiet.sh --max-line-length 80`",
        "Load | < 200 ms | `sh twice.sh`",
        "Weight | < 1,706,000 B | `sh weigh.sh`",
        "Scripts | pass | `for name in absent calc; do test -e $name.py; done`",
        "Playbook | passes | `sh usage.sh --check`",
        "Seeds | `score: 30/30 same` | `sh score.sh -v`",
        "Steps | pass | `sh -c 'echo 1 > made.tmp'` then `test -s made.tmp`",
    )
    files = {"score.sh": "echo 'Mutation score: 72.5%'\n", "quiet.sh": "test -e calc.py\n"}
    files["weigh.sh"] = "MAX_BYTES=1706000\ntest $(wc -c < calc.py) -lt $MAX_BYTES\n"
    files["usage.sh"] = "echo 'usage: play FILE'; exit 2\n"
    files["twice.sh"] = "echo '/a load: 900 ms'; echo '/b load: 20 ms'\n"
    repo = make_repo(PROJECT | files | {"quality.md": lens(*rows)})
    repo.write(EDIT)
    assert "72.5%" in repo.run().finding(id="mutation-score")["citation"]
    assert " ".join(statuses(repo).values()) == (
        "failed unmeasured met unmeasured failed met failed unmeasured failed met"
    )


@pytest.mark.parametrize(
    "edit",
    [
        {"bench.py": "import calc\n\nprint('Size:', len(calc.NAME) / 10)\n"},
        {"GNUmakefile": "size:\n\t@python bench.py | sed s/20/2/\n"},
    ],
)
def test_a_change_is_held_to_the_bases_script(make_repo, edit):
    files = {
        "calc.py": CALC + "\n\nNAME = 'a'\n",
        "bench.py": "import calc\n\nprint('Size:', len(calc.NAME))\n",
        "Makefile": "size:\n\t@python bench.py\n",
    }
    command = "make size" if "GNUmakefile" in edit else "python bench.py"
    repo = make_repo(PROJECT | files | {"quality.md": lens(f"Size | < 10 | `{command}`")})
    repo.write({"calc.py": CALC + "\n\nNAME = 'a' * 20\n"} | edit)
    assert "at the base" in repo.run().finding(rule="bar-rebound")["citation"]


def test_a_commands_time_and_memory_are_its_own(make_repo):
    command = "`python -c 'import calc'`"
    rows = (
        f"Start-up | takes under 1 ms | {command}",
        f"Launch | takes under 1 h | {command}",
        f"Memory | under 100 MB | {command}",
        f"Peak memory | under 400 MB | {command}",
        f"P95 latency | < 1 h | {command}",
        f"Image size | under 400 MB | {command}",
    )
    repo = make_repo(PROJECT | {"quality.md": lens(*rows)})
    repo.write({"calc.py": CALC + "\n\nTABLE = b'x' * 150_000_000\n"})
    assert "command_time_s is" in repo.run().finding(id="start-up")["citation"]
    expected = ["failed", "met", "failed", "met", "unmeasured", "unmeasured"]
    assert list(statuses(repo).values()) == expected


def test_the_suites_time_is_the_suites_alone(make_repo):
    files = {"validate.yaml": config(check("links"), detect=True)}
    repo = make_repo(
        PROJECT | files | {"quality.md": lens("Tests | the suite runs in under 1 h |")}
    )
    assert repo.run().exit == 0
    (gate,) = json.loads(repo.read(".validate/gates-map.json"))["gates"]
    assert gate["checks"] == ["pytest"]


def test_coverage_is_held_to_the_bases(make_repo):
    repo = make_repo(PROJECT | {"quality.md": lens("Coverage | does not decrease | CI")})
    repo.write(EDIT)
    assert repo.run().exit == 0
    repo.write({"more.py": "def triple(a):\n    return 3 * a\n"})
    citation = repo.run().finding(kind="gate-failed")["citation"]
    assert "at the base it is 100%" in citation
    assert "more.py:1: not covered" in citation


CARD = """
    gates:
      - id: speed
        dimension: Speed
        requires: {{tool_bins: [{program}], install: touch installed}}
        command: sh bench.sh
        measure: {measure}
        threshold: "{threshold}"
"""


@pytest.mark.parametrize(
    ("program", "measure", "threshold", "expected"),
    table("""
    sh | slowest_ms | <= 50 | met
    sh | slowest_ms | <= 31 | failed
    sh | coverage | >= 91 | failed
    sh | fastest_ms | <= 50 | unmeasured
    absent-program | slowest_ms | <= 50 | unmeasured
    """),
)
def test_a_cards_measure_is_read_from_its_own_output(
    make_repo, program, measure, threshold, expected
):
    files = {
        "bench.sh": "echo 'slowest_ms: 99'; echo 'SLOWEST_MS = 31.5'; echo 'TOTAL 10 1 90%'; "
        "echo 'coverage is below 91% (target slowest_ms: 9)'\n",
        "quality-gates.yaml": CARD.format(program=program, measure=measure, threshold=threshold),
    }
    repo = make_repo(files | {"quality.md": lens("Speed | Sums come back promptly | a script")})
    repo.run()
    assert statuses(repo) == {"speed": expected}
    assert repo.git("status", "--porcelain") == ""


def test_what_is_advisory_is_shown_and_does_not_block(make_repo):
    text = """
        ## Gates

        | Gate | Threshold | Command | Blocking |
        |---|---|---|---|
        | Tests | all pass | | yes |
        | Spelling | exit 0 | `grep -q never calc.py` | no |
        | Coverage (advisory) | ≥ 100% | | |
    """
    declared = config(check("links", "exit 1", advisory=True), detect=True)
    repo = make_repo(PROJECT | {"quality.md": text, "validate.yaml": declared})
    repo.write({"more.py": "def triple(a):\n    return 3 * a\n"})
    ran = repo.run("--fail-fast")
    assert ran.exit == 0
    assert {"spelling", "coverage", "links"} <= {note["id"] for note in ran.notes}
    assert "2 advisory bars not met" in repo.validate("run").stdout

    repo.write({"quality.md": text.replace("| yes |", "| no |")})
    assert "it was made advisory" in repo.run().finding(rule="bar-loosened")["citation"]


def test_a_metric_can_be_left_to_a_person_after_release(make_repo):
    rows = "| Adoption | | 40% | manual, after release |\n| Churn | 9% | 5% | analytics |\n"
    cards = "gates: [{dimension: Churn, owner: human}]"
    repo = make_repo(PROJECT | {"measure.md": METRICS + rows, "quality-gates.yaml": cards})
    assert repo.run().exit == 0
    assert statuses(repo) == {"adoption": "deferred", "churn": "deferred"}


def test_the_plan_offers_rows_that_bind_when_pasted(make_repo):
    rows = ("Sums | adding gives the total | CI", "Links | none is broken | CI")
    files = {"Makefile": "links:\n\ttest -e calc.py\nclean:\n\trm -f x\n"}
    repo = make_repo(PROJECT | files | {"quality.md": lens(*rows)})
    repo.commit({"test_total.py": TEST.replace("test_add", "test_total_of_two")})
    bars = repo.validate("plan", "--json").json["bars"]
    pasted = [bar["suggestions"][0] for bar in bars]
    assert pasted[1] == "| Links | none is broken | `make links` |"
    assert pasted[0] in repo.validate("plan").stdout
    repo.write({"quality.md": GATES + "\n".join(pasted)})
    assert repo.run().exit == 0


def test_a_list_of_gates_needs_no_column_for_the_bar(make_repo):
    text = """
        ## Quality gates

        | Gate | Blocks merge? | What it checks |
        |---|---|---|
        | `python -c 'import calc'` | ✅ | The module can be imported by its users |
        | Tests | ✅ | pytest |
        | Tests | ✅ | At least 50 tests |
        | Spelling | ❌ | `false` |
    """
    repo = make_repo(PROJECT | {"quality.md": text})
    repo.write(EDIT)
    ran = repo.run()
    assert list(statuses(repo).values())[:3] == ["met", "met", "failed"], ran
    gates = json.loads(repo.read(".validate/gates-map.json"))["gates"]
    assert [gate["bar"]["advisory"] for gate in gates] == [False, False, False, True]


def test_plain_rows_keep_their_plain_evidence(make_repo):
    rows = (
        "Unit tests | all pass | CI",
        "Style | follows our conventions | `ruff`",
        "Payments | coverage ≥ 50% | CI",
    )
    files = {"pytest.ini": "[pytest]\nmarkers =\n  unit: quick\n", "old.py": "import os\n"}
    files["validate.yaml"] = "checks:\n  - {check_id: suite, runner: python, gates: [Payments]}\n"
    repo = make_repo(PROJECT | files | {"ruff.toml": "", "quality.md": lens(*rows)})
    repo.write(EDIT)
    ran = repo.run()
    assert list(statuses(repo).values()) == ["met"] * 3, ran


def test_a_number_is_of_what_its_other_cells_say(make_repo):
    text = """
        ## Gates

        | Category | Metric | Threshold |
        |---|---|---|
        | Quality | Branch coverage | ≥ 60% |
        | Line / branch coverage | | 80% / 70% |
    """
    bars = make_repo(PROJECT | {"quality.md": text}).validate("plan", "--json").json["bars"]
    assert [[(t["measure"], t["number"]) for t in bar["thresholds"]] for bar in bars] == [
        [("branch_coverage_pct", 60)],
        [("coverage_pct", 80), ("branch_coverage_pct", 70)],
    ]


def test_a_row_is_not_failed_by_what_it_does_not_ask(make_repo):
    rows = (
        "Coverage | ≥ 50% | pytest-cov",
        "Unused imports | 0 | ruff",
        "Sums | hold | `test_calc.test_add`",
        "Formatting | 100-char lines | ruff format",
        "Security | 0 high | bandit",
        "Scan | no high or medium findings | `bandit -r shop`",
        "Words | are in order | words.sh",
    )
    files = {
        "test_more.py": "def test_more():\n    assert unknown\n",
        "ci/words.sh": "ls calc.py\n",
    }
    files["ruff.toml"] = "line-length = 100\n"
    files["shop/dice.py"] = "import random\n\nROLL = random.random()\n"
    repo = make_repo(PROJECT | files | {"quality.md": lens(*rows)})
    repo.write(EDIT)
    ran = repo.run()
    assert (ran.exit, list(statuses(repo).values())) == (1, ["met"] * 7), ran


def test_the_unit_tests_coverage_leaves_out_other_suites(make_repo):
    rows = ("Unit test coverage | ≥ 90% | CI", "Coverage | ≥ 90% | CI")
    files = {
        "calc.py": CALC + "\n\ndef double(a):\n    return a * 2\n",
        "pytest.ini": "[pytest]\npythonpath = .\n",
        "tests/unit/test_add.py": TEST,
        "tests/integration/test_double.py": TEST.replace("add", "double").replace("2, 3", "2.5"),
    }
    repo = make_repo(files | {"quality.md": lens(*rows)})
    repo.write({"README.md": "Sums.\n"})
    ran = repo.run()
    assert list(statuses(repo).values()) == ["failed", "met"], ran
