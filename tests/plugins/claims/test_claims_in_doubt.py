"""What stands against a whole run also stands against a contract's score and a task's `done`."""

from tests.core.plugins import install
from tests.plugins.claims.board.boards import FILE, ask, board, task
from tests.plugins.claims.contracts.sprints import HOLDS, grade, sprint

BROKEN = "raise RuntimeError('its rules are not loaded')"


def test_a_contract_does_not_pass_without_a_plugin_that_failed(make_repo):
    repo = make_repo(sprint(HOLDS))
    assert grade(repo).exit == 0

    install(repo, BROKEN)
    ran = grade(repo)

    assert (ran.exit, ran.finding(id="plugin.outside")["kind"]) == (1, "check-errored")


def test_no_task_is_set_done_without_a_plugin_that_failed(make_repo):
    repo = make_repo({FILE: board(task("M1-T01", "validating"))})
    install(repo, BROKEN)

    ask(repo, "verify", "--write")

    assert "**Status:** validating" in repo.read(FILE)


def test_a_conflict_that_is_not_resolved_blocks_both(make_repo):
    repo = make_repo({**sprint(HOLDS), FILE: board(task("M1-T01", "validating")), "a.txt": "1\n"})
    repo.commit({"a.txt": "2\n"})
    repo.git("checkout", "-q", "main")
    repo.commit({"a.txt": "3\n"})
    repo.git("checkout", "-q", "work")
    repo.command("git", "merge", "main")

    assert (grade(repo).exit, ask(repo, "verify").exit) == (1, 1)
