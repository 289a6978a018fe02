"""As a hook, the verdict must hold for the commit and not only for the work tree."""

import shlex

from tests.core.commands import SUITE, check, config, suite
from validate_core.testing import validate_command

FILES = {"validate.yaml": config(check("app", "bash app.sh")), "app.sh": "true\n", "lib.sh": ":\n"}


def hooked(make_repo, files=FILES):
    repo = make_repo(files)
    repo.write({".git/hooks/pre-commit": f"#!/bin/sh\n{shlex.join(validate_command())} run\n"})
    return repo


def test_a_commit_that_lacks_a_needed_file_is_stopped_and_the_file_named(make_repo):
    repo = hooked(make_repo)
    repo.write({"app.sh": ". ./greeting.sh\n", "greeting.sh": ":\n", "todo.txt": "later\n"})
    ran = repo.command("git", "commit", "-am", "Greet")
    assert ran.exit == 1 and "the commit lacks greeting.sh, and `app` fails" in ran.stderr
    assert "todo.txt" not in ran.stderr
    repo.git("add", "greeting.sh")
    assert repo.command("git", "commit", "-am", "Greet").exit == 0


def test_a_commit_that_lacks_a_needed_edit_is_stopped(make_repo):
    repo = hooked(make_repo)
    repo.write({"app.sh": ". ./lib.sh; greet\n", "lib.sh": "greet() { :; }\n"})
    ran = repo.command("git", "commit", "-m", "Greet", "app.sh")
    assert ran.exit == 1 and "the commit lacks the edits to lib.sh" in ran.stderr


def test_the_pre_commit_tool_is_known_by_its_variables(make_repo):
    repo = make_repo(FILES)
    repo.commit({"app.sh": ". ./greeting.sh\n"})
    repo.write({"greeting.sh": ":\n"})
    assert repo.run().exit == 0
    repo.env["PRE_COMMIT"] = "1"
    assert repo.run().finding(kind="commit-incomplete")["location"] == "greeting.sh"
    repo.git("add", "greeting.sh")
    assert repo.run().exit == 0
    repo.env["PRE_COMMIT_REMOTE_NAME"] = "origin"
    assert repo.run().finding(kind="commit-incomplete")["location"] == "greeting.sh"


def test_a_commit_that_cannot_be_tried_is_for_a_person_to_accept(make_repo):
    repo = make_repo({"validate.yaml": config(check("app", "test -e .git/only-here"))})
    repo.write({".git/only-here": "", "todo.txt": "later\n"})
    repo.env["PRE_COMMIT"] = "1"
    finding = repo.run().finding(kind="commit-incomplete")
    assert repo.run("--accept", finding["fingerprint"]).exit == 0


def test_a_test_that_only_the_commit_drops_stops_it_and_an_unstaged_new_one_does_not(make_repo):
    cases = {"cases/one.sh": "true\n", "cases/two.sh": ":\n"}
    repo = make_repo({"validate.yaml": config(suite()), "suite": SUITE, **cases})
    repo.env["PRE_COMMIT"] = "1"
    repo.write({"cases/three.sh": "exit 0\n"})
    assert repo.run().exit == 0
    repo.git("rm", "--cached", "cases/two.sh")
    dropped = repo.run().finding(kind="commit-incomplete")["citation"].splitlines()[1:]
    assert len(dropped) == 1 and "two" in dropped[0]


def test_an_ignored_module_that_the_change_uses_is_named(make_repo):
    repo = make_repo({**FILES, ".gitignore": "lib/\n"})
    repo.write({"main.py": "from lib import rates\n", "lib/rates.py": "", "lib/unused.py": ""})
    repo.git("add", "main.py")
    repo.env["PRE_COMMIT"] = "1"
    notes = [note["location"] for note in repo.run().notes if note["id"] == "commit"]
    assert notes == ["lib/rates.py"]
