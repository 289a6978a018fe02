"""A pass needs a clean exit, a fresh report, no failure in it, and proof of work."""

import pytest

from tests.core.commands import SUITE, check, config, suite

PASSED = '<testsuite><testcase name="a"/></testsuite>'
FAILED = '<testsuite><testcase name="a"><failure message="1 != 2"/></testcase></testsuite>'


@pytest.mark.parametrize(
    ("command", "status", "said"),
    [
        (f"echo '{PASSED}' >r.xml", "pass", "1 passed"),
        (f"echo '{FAILED}' >r.xml", "fail", "1 failed"),
        (f"echo '{PASSED}' >r.xml; exit 1", "error", "shows no failure"),
        ("true", "error", "left from before this run"),
        ("rm r.xml", "error", "was not written"),
        ("echo '<testsuite><testc' >r.xml", "error", "r.xml"),
        ("echo '<testsuite tests=\"9\"/>' >r.xml", "error", ""),
        (f"echo '{PASSED.replace('/>', '><skipped/></testcase>')}' >r.xml", "error", "no test ran"),
    ],
)
def test_the_exit_code_and_the_report_must_agree(make_repo, command, status, said):
    declared = config(check("a", command, reports=["r.xml"]))
    repo = make_repo({"validate.yaml": declared, ".gitignore": "r.xml\n", "r.xml": PASSED})
    assert repo.run().exit == (status != "pass")
    assert repo.result("a")["status"] == status
    assert said in repo.result("a")["summary"]


def test_a_check_states_its_own_measures(make_repo):
    good = check("good", r"printf 'p95 latency=180 ms\nrows = 12\n' >$VALIDATE_MEASURES")
    torn = check("torn", r"printf 'rows=1\nrows=2\n' >$VALIDATE_MEASURES")
    repo = make_repo({"validate.yaml": config(good, torn)})
    assert "both 1 and 2" in repo.run().finding(id="torn")["citation"]
    assert {"p95 latency": "180 ms", "rows": 12}.items() <= repo.result("good")["measures"].items()


def flaky(tmp_path):
    return f"[ -e {tmp_path}/ran ] || {{ touch {tmp_path}/ran; echo unlucky; exit 1; }}"


def test_an_old_test_that_passes_on_retry_is_listed(make_repo, tmp_path):
    files = {"suite": SUITE, "cases/old.sh": flaky(tmp_path)}
    repo = make_repo({"validate.yaml": config(suite(retries=1)), **files})
    repo.write({"notes": "unrelated\n"})
    ran = repo.run()
    assert ran.exit == 0
    assert "old is flaky" in ran.notes[0]["citation"]
    assert repo.result("unit")["measures"]["tests_flaky"] == 1


def test_a_new_test_must_pass_the_first_time(make_repo, tmp_path):
    files = {"suite": SUITE, "cases/old.sh": "true"}
    repo = make_repo({"validate.yaml": config(suite(retries=1)), **files})
    repo.write({"cases/new.sh": flaky(tmp_path)})
    assert "flaky" in repo.run().finding(location="cases/new.sh")["citation"]


def test_a_script_that_is_not_executable_is_the_authors_to_mend(make_repo):
    repo = make_repo({"validate.yaml": config(check("a", "./bench.sh")), "bench.sh": "true\n"})
    finding = repo.run().finding(id="a", kind="check-errored", owner="code")
    assert "chmod +x bench.sh" in finding["citation"]
