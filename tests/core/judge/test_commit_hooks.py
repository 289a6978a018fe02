"""As a hook, the verdict must hold for the commit and not only for the work tree."""

import shlex

from tests.core.commands import check, config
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
