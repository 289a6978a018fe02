from tests.core.shards.test_shards import shard

FILES = {
    "validate.yaml": "detect: false\nchecks: [{check_id: unit, runner: python, class: tests}]\n",
    "test_old.py": "def test_known_to_fail():\n    assert 1 == 2\n",
    "test_fine.py": "def test_fine():\n    assert 1 + 1 == 2\n",
}
#: Such as a plugin's own threshold, which no test result shows.
LATE_FAILURE = """
def pytest_sessionfinish(session):
    if not session.testsfailed:
        session.exitstatus = 1
"""


def test_an_accepted_failure_in_one_shard_does_not_excuse_anothers_bad_exit(make_repo):
    repo = make_repo({**FILES, "conftest.py": LATE_FAILURE})
    repo.write({"notes.txt": "new\n"})
    folders = [shard(repo, f"{index}/2", "--all") for index in (1, 2)]
    findings = repo.validate("merge", *folders, "--json").findings
    assert any("a shard ended with exit 1" in found["citation"] for found in findings)
