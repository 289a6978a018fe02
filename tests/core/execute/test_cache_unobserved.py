"""The cache and `status`, for a check in which no observer runs."""

import json

import pytest

from tests.core.commands import check, config


def project(make_repo, script, more=None, **keys):
    declared = check("a", "./verify", **{"inputs": ["**"], **keys})
    files = {"validate.yaml": config(declared), "verify": f"#!/bin/sh\n{script}\n"}
    return make_repo(files | {".gitignore": "local/\ndist/\n*.swp\n*.log\n"} | (more or {}))


def is_cached(repo):
    ran = repo.run()
    assert ran.exit == 0, ran
    return repo.result("a")["cached"]


def assert_ends_with(repo, change):
    assert [is_cached(repo), is_cached(repo)] == [False, True]
    assert repo.validate("status").exit == 0
    change()
    assert "stale" in repo.validate("status").stdout
    assert repo.run().exit == 1


@pytest.mark.parametrize("path", ["../rates.csv", "local/rates.csv", "dist/rates.js"])
def test_a_file_that_git_does_not_hold_counts(make_repo, path):
    builds = {"package.json": json.dumps({"scripts": {"build": "vite build"}})}
    repo = project(make_repo, f"grep -q good {path}", {path: "good", **builds})
    assert_ends_with(repo, lambda: repo.write({path: "bad"}))


def test_a_file_behind_an_ignored_link_counts(make_repo):
    repo = project(make_repo, "grep -q good local/shared/data", {"../shared/data": "good"})
    (repo.root / "local").mkdir()
    (repo.root / "local/shared").symlink_to("../../shared")
    assert_ends_with(repo, lambda: repo.write({"../shared/data": "bad"}))


def test_line_ends_count_though_git_converts_them(make_repo):
    files = {".gitattributes": "* text=auto\n", "data": "a\n"}
    repo = project(make_repo, "grep -qx a data", files)
    assert_ends_with(repo, lambda: repo.commit({"data": b"a\r\n"}))


def test_a_mode_counts_though_git_is_told_to_look_away(make_repo):
    repo = project(make_repo, "test -x start", {"start": "#!/bin/sh\n"})
    repo.git("config", "core.fileMode", "false")
    assert_ends_with(repo, lambda: (repo.root / "start").chmod(0o644))


def test_a_script_that_asks_git_depends_on_its_tags(make_repo):
    repo = project(make_repo, 'test -z "$(git tag)"')
    assert_ends_with(repo, lambda: repo.git("tag", "v1"))


def test_a_variable_that_a_script_names_counts_for_status_only_where_it_is_set(make_repo):
    repo = project(make_repo, 'test "${TERM_LENGTH:-1}" = 1')
    repo.env["TERM_LENGTH"] = "1"
    assert_ends_with(repo, lambda: repo.env.update(TERM_LENGTH="2"))
    repo.env["TERM_LENGTH"] = "1"
    assert is_cached(repo)
    del repo.env["TERM_LENGTH"]
    assert repo.validate("status").exit == 0


def test_a_variable_of_the_session_counts_if_a_script_names_it(make_repo):
    repo = project(make_repo, 'test -z "$SSH_TTY"')
    repo.env.pop("SSH_TTY", None)
    assert [is_cached(repo), is_cached(repo)] == [False, True]
    repo.env["SSH_TTY"] = "/dev/pts/1"
    assert repo.run().exit == 1


def test_settings_above_the_repository_count(make_repo):
    repo = project(make_repo, '! ls "$(dirname "$(pwd)")"/*.toml')
    assert_ends_with(repo, lambda: repo.write({"../tool.toml": ""}))


def test_a_check_that_reaches_another_checkout_is_never_cached(make_repo):
    repo = project(make_repo, "grep -rq good ../library", {"../library/a.c": "good"})
    assert [is_cached(repo), is_cached(repo)] == [False, False]
    assert repo.validate("status").exit == 0
    repo.write({"../library/a.c": "bad"})
    assert repo.validate("status").exit == 1


def test_an_ignored_file_that_changed_under_the_check_keeps_no_pass(make_repo):
    repo = project(make_repo, "grep -q good local/data && echo bad >local/data")
    repo.write({"local/data": "good"})
    assert (repo.run().exit, repo.run().exit) == (0, 1)


def test_a_result_ends_when_what_it_needs_builds_something_else(make_repo):
    build = check("build", 'cp "$(cat local/from)" local/built')
    test = check("a", "grep -q good local/built", inputs=["local/built"], needs=["build"])
    repo = project(make_repo, "", {"validate.yaml": config(build, test), "../source": "good"})
    repo.write({"local/from": "../source"})
    assert [is_cached(repo), is_cached(repo)] == [False, True]
    repo.write({"../source": "bad"})
    assert repo.run().finding(id="a", kind="check-failed")


def test_an_editor_a_log_and_a_commit_leave_the_verdict_standing(make_repo):
    repo = project(make_repo, "true", {"local/.a.swp": "1", "server.log": "1"})
    assert not is_cached(repo)
    repo.write({"local/.a.swp": "22", ".verify.swp": ""})
    repo.commit()
    assert is_cached(repo)
    repo.write({"server.log": "22", "local/notes.txt": ""})
    assert repo.validate("status").exit == 0


def test_status_names_a_base_that_is_not_the_default(make_repo):
    repo = project(make_repo, "true")
    repo.commit({"data": "1"})
    repo.run("--base", "main")
    assert repo.validate("status").stdout == "validated\n"
    repo.run("--base", "HEAD")
    assert "--base HEAD, which is not the default base" in repo.validate("status").stdout
    assert repo.validate("status", "--json").json["chosen_base"] == "HEAD"


def test_status_outlasts_a_base_that_moves_on_but_not_one_that_is_rewound(make_repo):
    repo = project(make_repo, "true")
    repo.commit({"data": "1"})
    repo.git("branch", "-f", "main")
    repo.commit({"data": "2"})
    assert repo.run().exit == 0
    repo.git("branch", "-f", "main")
    assert repo.validate("status").exit == 0
    repo.git("branch", "-f", "main", "HEAD~2")
    assert "the merge base with main has changed" in repo.validate("status").stdout


def test_a_verdict_with_no_grounds_rests_on_the_tree_and_damaged_grounds_void_it(make_repo):
    repo = project(make_repo, "true")
    repo.run()
    repo.write({".git/validate/grounds.json": "{"})
    assert repo.validate("status").exit == 1
    repo.write({".git/validate/grounds.json": None})
    assert repo.validate("status").exit == 0


@pytest.mark.parametrize("named", ["local/visits.log", "local/*.log"])
def test_a_log_that_a_script_reads_is_data(make_repo, named):
    repo = project(make_repo, f"grep -q good {named}", {"local/visits.log": "good"})
    assert_ends_with(repo, lambda: repo.write({"local/visits.log": "bad"}))


def test_a_log_that_a_script_writes_or_only_the_product_names_is_not(make_repo):
    files = {"serve.sh": "serve --log server.log\n", "server.log": "1"}
    repo = project(make_repo, "echo 1 | tee run.log", files)
    assert not is_cached(repo)
    repo.write({"run.log": "22", "server.log": "22"})
    assert repo.validate("status").exit == 0
