"""A report counts only if this run wrote it."""

import json

import pytest

PASSED = '<testsuite tests="1"><testcase classname="cart" name="totals"/></testsuite>'
DATED = PASSED.replace('tests="1"', 'tests="1" timestamp="2021-03-04T05:06:07"')
CLEAN = '<checkstyle version="8"/>'


def repo_with(make_repo, command, report, files):
    check = {"check_id": "own", "command": command, "reports": [report]}
    repo = make_repo({"validate.yaml": json.dumps({"detect": False, "checks": [check]}), **files})
    repo.write({"cart.txt": "changed"})
    return repo


@pytest.mark.parametrize(
    ("command", "report", "content"),
    [
        ("touch old.xml", "old.xml", PASSED),
        ("touch -m old.xml", "old.xml", PASSED),
        ("touch old.xml", "old.xml", CLEAN),
        ("cp old.xml {out}/new.xml", "{out}/new.xml", DATED),
    ],
)
def test_a_committed_report_is_no_proof(make_repo, command, report, content):
    repo = repo_with(make_repo, command, report, {"old.xml": content})

    ran = repo.run()

    assert ran.exit == 1, ran
    assert "this run" in ran.finding(kind="check-errored")["citation"]
    assert repo.read("old.xml") == content


def test_an_ignored_report_that_was_only_touched_is_no_proof_and_is_kept(make_repo):
    repo = repo_with(make_repo, "touch old.xml", "old.xml", {".gitignore": "old.xml"})
    repo.write({"old.xml": PASSED})

    ran = repo.run()

    assert "left from before" in ran.finding(kind="check-errored")["citation"]
    assert repo.read("old.xml") == PASSED


@pytest.mark.parametrize("content", [CLEAN, DATED])
@pytest.mark.parametrize("around", ["{}", "rm -f r.xml; {}", "{}; cat r.xml", "{}; touch r.xml"])
def test_a_tool_may_write_the_same_bytes_again(make_repo, around, content):
    command = around.format(f"printf %s '{content}' > r.xml")
    repo = repo_with(make_repo, command, "r.xml", {".gitignore": "r.xml"})
    repo.write({"r.xml": content})

    assert repo.run().exit == 0
