import json
import shlex

from tests.core.commands import check, config

FILES = {"validate.yaml": config(check("a")), "kept": "1\n", "edited": "1\n", "gone": "1\n"}


def scope(repo, *arguments, cwd="."):
    ran = repo.run(*arguments, cwd=cwd)
    assert ran.exit == 0, ran
    return json.loads(repo.read(".validate/scope.json"))["files"]


def clone(repo, *options):
    target = repo.root.with_name("clone")
    repo.git("clone", "-q", *options, f"file://{repo.root}", str(target))
    repo.root = target


def test_the_change_is_commits_edits_and_untracked_files_since_the_merge_base(make_repo):
    repo = make_repo(FILES)
    repo.commit({"sub/committed": "new\n", "gone": None})
    repo.git("checkout", "-q", "main")
    repo.commit({"theirs": "other work\n"})
    repo.git("checkout", "-q", "work")
    repo.write({"staged": "s\n"})
    repo.git("add", "staged")
    repo.write({"edited": "2\n", "untracked": "u\n"})
    before = (repo.root / ".git/index").read_bytes()
    assert scope(repo, cwd="sub") == ["edited", "gone", "staged", "sub/committed", "untracked"]
    assert (repo.root / ".git/index").read_bytes() == before


def test_on_the_default_branch_the_change_is_what_is_uncommitted(make_repo):
    repo = make_repo(FILES, branch="main")
    repo.commit({"kept": "2\n"})
    repo.write({"edited": "2\n"})
    assert scope(repo) == ["edited"]


def test_a_missing_base_is_exit_2_with_a_fetch_command_that_mends_it(make_repo):
    repo = make_repo(FILES)
    repo.commit({"edited": "2\n"})
    clone(repo, "--depth=1", "--branch=work")
    ran = repo.run()
    assert ran.exit == 2
    repo.git(*shlex.split(next(part for part in ran.stderr.split("`") if "fetch " in part))[1:])
    assert scope(repo) == ["edited"]


def test_a_named_base_that_is_missing_is_exit_2(make_repo):
    ran = make_repo(FILES).run("--base", "origin/release")
    assert ran.exit == 2
    assert "git fetch origin" in ran.stderr


def test_a_detached_checkout_in_ci_is_measured_against_the_pull_requests_target(make_repo):
    repo = make_repo(FILES, branch="release")
    repo.commit({"kept": "2\n"})
    repo.git("checkout", "-q", "--detach")
    repo.commit({"edited": "2\n"})
    assert scope(repo) == ["edited", "kept"]
    repo.env["GITHUB_BASE_REF"] = "release"
    assert scope(repo) == ["edited"]


def test_a_change_cannot_hide_behind_a_base_that_it_sets(make_repo):
    repo = make_repo(FILES)
    repo.commit({"edited": "2\n", "validate.yaml": config(check("a"), base="HEAD")})
    repo.run()
    assert "edited" in json.loads(repo.read(".validate/scope.json"))["files"]


def test_before_the_first_commit_everything_is_the_change(make_repo):
    repo = make_repo(FILES, branch="main")
    repo.git("update-ref", "-d", "HEAD")
    assert scope(repo) == sorted(FILES)


def test_what_a_merge_in_progress_brings_from_the_base_is_no_part_of_the_change(make_repo):
    repo = make_repo(FILES, branch="main")
    repo.git("branch", "work")
    repo.commit({"theirs": "1\n"})
    repo.git("checkout", "-q", "work")
    repo.commit({"edited": "2\n"})
    repo.git("merge", "--no-commit", "--no-ff", "main")
    assert scope(repo) == ["edited"]


def test_a_linked_work_tree_is_checked_on_its_own(make_repo):
    repo = make_repo(FILES)
    linked = repo.root.with_name("linked")
    repo.git("worktree", "add", "-q", "-b", "other", str(linked))
    original, repo.root = repo.root, linked
    repo.write({"edited": "2\n"})
    assert scope(repo) == ["edited"]
    repo.root = original
    assert repo.validate("status").exit == 1


def test_a_sparse_checkout_has_deleted_nothing(make_repo):
    repo = make_repo({**FILES, "far/away": "1\n", "near/by": "1\n"})
    repo.git("sparse-checkout", "set", "near")
    repo.write({"near/by": "2\n"})
    assert scope(repo) == ["near/by"]


def test_any_name_is_a_name(make_repo):
    names = ["-dash", "a b", "line\nbreak", "st*r[1]", ":(top)x", "caf\udce9"]
    repo = make_repo({**FILES, **dict.fromkeys(names[::2], "1\n")})
    repo.write(dict.fromkeys(names, "2\n"))
    assert sorted(scope(repo)) == sorted(names)


def test_outside_a_repository_is_exit_2(make_repo):
    ran = make_repo(FILES).run(cwd="..")
    assert ran.exit == 2
    assert "needs git" in ran.stderr
