"""Analyses from an outside plugin, through the command line."""

import re

import pytest

from tests.core.commands import SUITE, check, config, suite
from tests.core.plugins import install
from tests.support import PROJECT

PAGE = (PROJECT / "docs/api/analyses.md").read_text()
EXAMPLE, BAR = (re.search(f"```{kind}\n(.*?)```", PAGE, re.S)[1] for kind in ("python", "markdown"))
SHOP = {
    "validate.yaml": config(suite()),
    "suite": SUITE,
    "quality.md": BAR,
    "shop.sh": "price=1\n",
    "cases/price.sh": '. ./shop.sh; test "$price$tax" = "$(cat expected)"\n',
    "expected": "1\n",
}
DECLARED = {"check_id": "mine", "runner": "analysis"}


def install_analysis(repo, body):
    indented = "".join(f"    {line}\n" for line in body.splitlines())
    hook = "@hookimpl\ndef validate_analyses(): return [Mine()]\n"
    install(repo, f"class Mine(Analysis):\n    name = 'mine'\n{indented}{hook}")


def test_the_documented_example_answers_a_bar_and_cites_its_lines(make_repo):
    repo = make_repo(SHOP)
    install(repo, EXAMPLE)
    repo.write({"shop.sh": "price=1\ntax=2\nunused=3\n", "expected": "12\n"})
    assert repo.validate("plan", "--json").json["bars"][0]["checks"] == ["blank-lines"]

    ran = repo.run()
    assert [finding["id"] for finding in ran.findings] == ["noticed-lines"]
    assert [note["location"] for note in ran.notes if note["id"] == "blank-lines"] == ["shop.sh:3"]
    assert round(repo.result("blank-lines")["measures"]["noticed_pct"]) == 67
    assert "findings_total" not in repo.result("blank-lines")["measures"]
    assert repo.read("shop.sh") == "price=1\ntax=2\nunused=3\n"

    repo.write({"shop.sh": "price=1\ntax=2\n"})
    assert repo.run().exit == 0
    assert repo.validate("status").exit == 0
    assert repo.run("--manifest", ".validate/plan/checks.yaml").json["checks"]["passed"] == 2


def test_it_is_planned_only_for_a_bar_and_is_listed(make_repo):
    repo = make_repo({name: text for name, text in SHOP.items() if name != "quality.md"})
    install(repo, EXAMPLE)
    assert [each["check_id"] for each in repo.validate("plan", "--json").json["checks"]] == ["unit"]
    listed = repo.validate("plugins").stdout
    assert "  measures: noticed_pct\n  analyses: blank-lines\n" in listed
    assert re.search(r"languages: .*python", listed)
    assert re.search(r"tools: .*ruff", listed)


def test_it_runs_in_the_merge_of_shards(make_repo, tmp_path):
    repo = make_repo(SHOP)
    install(repo, EXAMPLE)
    repo.write({"shop.sh": "price=1\nunused=3\n"})
    assert repo.run("--shard", "1/1", "--out", tmp_path / "one").json["checks"]["total"] == 1
    assert repo.validate("merge", "--json", tmp_path / "one").finding(id="noticed-lines")


@pytest.mark.parametrize(
    ("statement", "cited"),
    [
        ("raise KeyError('oops')", "the analysis `mine` failed: KeyError: 'oops'"),
        ("sys.exit(0)", "the analysis `mine` failed: SystemExit"),
        ("return None", "the analysis `mine` failed: AttributeError"),
        ("raise CheckError('no engine')", "no engine"),
        ("return Evidence(tests=(TestCase('a', 'passed'),))", "may give no tests or coverage"),
        ("return Evidence(measures={'x': float('nan')})", "not a number or a string"),
        ("context.copy.edit({'../outside': b''}).__enter__()", "is not a plain file in the"),
    ],
)
def test_a_faulty_one_is_an_error_record(make_repo, statement, cited):
    repo = make_repo({"validate.yaml": config(check("a"), DECLARED)})
    install_analysis(repo, f"def run(self, context): {statement}")
    ran = repo.run()
    assert cited in ran.finding(kind="check-errored", id="mine")["citation"]
    assert (ran.exit, repo.result("a")["status"]) == (1, "pass")


def test_a_diagnostic_blocks_and_the_checks_failure_stays(make_repo):
    options = {"options": {"limit": "3"}}
    repo = make_repo({"validate.yaml": config(check("a", "false"), DECLARED | options)})
    body = (
        "options = ('limit',)\n"
        "def run(self, context):\n"
        "    said = f\"{context.results[0].status} {context.job.check.options['limit']}\"\n"
        "    return Evidence(diagnostics=(Diagnostic('long', said, Location('validate.yaml', 1)),))"
    )
    install_analysis(repo, body)
    ran = repo.run()
    assert ran.finding(id="mine")["citation"] == "long: fail 3"
    assert ran.finding(id="a")["kind"] == "check-failed"
    assert repo.run("--fail-fast").json["checks"]["total"] == 1


def test_it_adds_to_a_checks_measures_but_replaces_none(make_repo):
    bar = BAR.replace("at least 80%", "at least 1").replace("noticed_pct", "tests_passed")
    repo = make_repo(SHOP | {"quality.md": bar})
    body = (
        "check_measures = ('tests_passed', 'extra')\n"
        "def measure_check(self, context, check, result):\n"
        "    return {'tests_passed': 9, 'extra': 1 / len(context.change.files), 'undeclared': 1}"
    )
    install_analysis(repo, body)
    assert "ZeroDivisionError" in repo.run().finding(id="analysis.mine")["citation"]

    repo.write({"notes.txt": "a\n"})
    assert repo.run().json["checks"] == {"total": 1, "passed": 1, "failed": 0, "errored": 0}
    measures = repo.result("unit")["measures"]
    assert (measures["tests_passed"], measures["extra"], "undeclared" in measures) == (1, 1, False)


def test_one_copy_serves_all_runs_and_an_edit_of_equal_size_is_seen(make_repo):
    unit = {"check_id": "unit", "runner": "python", "class": "tests"}
    files = {"shop.py": "N = 1\n", "test_shop.py": "import shop\ndef test(): assert shop.N == 1\n"}
    repo = make_repo(files | {"validate.yaml": config(unit, DECLARED)})
    repo.env.pop("PYTHONDONTWRITEBYTECODE", None)
    body = (
        "requires = ('diff_coverage_pct',)\n"
        "def run(self, context):\n"
        "    copy, unit, root = context.copy, context.plan.checks[0], context.copy.root\n"
        "    with copy.edit({'shop.py': b'N = 2\\n', 'new.txt': b''}):\n"
        "        edited = copy.run(unit).status\n"
        "    listing = copy.job(unit).ask(['ls']).text\n"
        "    facts = [edited, copy.run(unit).status, copy.root == root, 'new.txt' in listing]\n"
        "    return Evidence(measures={'facts': str([*facts, bool(context.results[0].coverage)])})"
    )
    install_analysis(repo, body)
    assert repo.run().exit == 0
    assert repo.result("mine")["measures"]["facts"] == "['fail', 'pass', True, False, True]"


@pytest.mark.parametrize(
    ("checks", "cause"),
    [
        ([DECLARED], "nothing to check"),
        ([DECLARED, check("a", needs=["mine"])], "an analysis runs after all checks"),
        ([DECLARED | {"check_id": "mien"}], "unknown analysis `mien`"),
        ([DECLARED | {"options": {"x": "1"}}], "has no option `x`"),
        ([DECLARED | {"command": "true"}], "takes no `command`"),
    ],
)
def test_a_wrong_declaration_is_refused(make_repo, checks, cause):
    repo = make_repo({"validate.yaml": config(*checks)})
    install_analysis(repo, "pass")
    ran = repo.run()
    assert (ran.exit, cause in ran.stderr) == (2, True)
