"""The base is where a person would say that the work began."""

import pytest

from tests.core.commands import check, config

FILES = {"validate.yaml": config(check("a"))}


def add_remote(repo, name="origin"):
    bare = str(repo.root.with_name(name.replace("/", "-") + ".git"))
    repo.git("init", "-q", "--bare", "-b", "main", bare)
    repo.git("remote", "add", name, bare)


def published(make_repo, remote="origin"):
    repo = make_repo(FILES, branch="main")
    add_remote(repo, remote)
    repo.git("push", "-qu", remote, "main")
    return repo


def with_line(repo, name):
    """A branch `name` with a commit that `main` lacks, checked out."""
    repo.git("checkout", "-qb", name)
    repo.commit({"theirs": "1\n"})


def measured(repo):
    """The first line of the plan, up to the commit's id."""
    ran = repo.validate("plan")
    assert ran.exit == 0, ran
    return ran.stdout.partition(" (merge base")[0]


@pytest.mark.parametrize("remote", ["origin", "company/gitlab"])
def test_unpushed_commits_on_the_default_branch_are_the_change(make_repo, remote):
    repo = published(make_repo, remote)
    repo.commit({"one": "1\n"})
    assert measured(repo) == f"1 file changed against {remote}/main"
    for move in (["-b", "more"], ["--detach"]):
        repo.git("checkout", "-q", *move)
        assert measured(repo) == f"1 file changed against {remote}/main"
    repo.git("checkout", "-q", "main")
    repo.git("push", "-q")
    assert measured(repo) == f"0 files changed against {remote}/main"


def test_a_push_to_a_backup_hides_nothing(make_repo):
    repo = published(make_repo)
    add_remote(repo, "backup")
    repo.commit({"one": "1\n"})
    repo.git("push", "-q", "backup", "main")
    assert measured(repo) == "1 file changed against origin/main"


def test_a_stale_local_copy_and_a_stale_fork_are_passed_over(make_repo):
    repo = published(make_repo)
    add_remote(repo, "upstream")
    with_line(repo, "work")
    repo.git("push", "-q", "upstream", "work:main")
    repo.commit({"one": "1\n"})
    assert measured(repo) == "1 file changed against upstream/main"


@pytest.mark.parametrize("name", ["develop", "release/2.1"])
@pytest.mark.parametrize("tracking", ["--track", "--no-track"])
def test_a_branch_is_measured_against_the_line_that_it_was_cut_from(make_repo, name, tracking):
    repo = published(make_repo)
    with_line(repo, name)
    repo.git("push", "-q", "origin", name)
    repo.git("checkout", "-qb", "work", tracking, f"origin/{name}")
    repo.commit({"one": "1\n"})
    assert measured(repo) == f"1 file changed against origin/{name}"


def test_a_base_that_leaves_commits_out_shows_in_the_verdict(make_repo):
    repo = make_repo(FILES, branch="main")
    with_line(repo, "develop")
    linked = repo.root.with_name("linked")
    repo.git("worktree", "add", "-qb", "work", str(linked))
    repo.root = linked
    repo.commit({"one": "1\n"})
    [note] = [note for note in repo.run().notes if note["id"] == "base"]
    assert "develop, which is on no remote" in note["citation"]
    assert "leaves out 1 commit that main lacks" in note["citation"]


def test_a_branch_cut_from_main_is_not_measured_against_develop(make_repo):
    repo = published(make_repo)
    with_line(repo, "develop")
    repo.git("checkout", "-qb", "work", "main")
    repo.commit({"one": "1\n"})
    assert measured(repo) == "1 file changed against origin/main"


@pytest.mark.parametrize(
    "hiding",
    [
        ["push -qu origin work"],
        ["push -qu origin work:wip"],
        ["push -qu origin work:develop"],
        ["branch develop"],
        ["checkout -qb more --track work"],
        ["push -q origin work", "checkout -qb more --track origin/work"],
        ["checkout -qb staging main", "merge -q --no-ff -m Try work", "checkout -q --detach work"],
    ],
)
def test_another_branch_does_not_hide_the_works_own_commits(make_repo, hiding):
    repo = published(make_repo)
    repo.git("checkout", "-qb", "work")
    repo.commit({"one": "1\n"})
    for command in hiding:
        repo.git(*command.split())
    repo.commit({"two": "2\n"})
    assert measured(repo) == "2 files changed against origin/main"


def test_work_stacked_on_a_colleagues_branch_is_measured_against_it(make_repo):
    repo = make_repo(FILES, branch="main")
    with_line(repo, "kims-parser")
    repo.git("checkout", "-q", "main")
    clone = repo.root.with_name("clone")
    repo.git("clone", "-q", "--origin", "team", str(repo.root), str(clone))
    repo.root = clone
    repo.git("checkout", "-qb", "work", "--track", "team/kims-parser")
    repo.commit({"one": "1\n"})
    assert measured(repo) == "1 file changed against team/kims-parser"


def test_a_change_that_sets_another_branch_as_its_base_says_so(make_repo):
    repo = make_repo(FILES)
    repo.commit({"one": "1\n"})
    repo.git("branch", "earlier")
    repo.commit({"validate.yaml": config(check("a"), base="earlier")})
    [note] = [note for note in repo.run().notes if note["id"] == "base"]
    assert "`base: earlier`" in note["citation"]


def play(repo, script):
    """Run git commands, parted by `;`. `+name` commits a new file, and `clone X` moves to one."""
    for command in script.split("; "):
        if command.startswith("+"):
            repo.commit({command[1:]: "1\n"})
        elif command.startswith("clone "):
            clone = repo.root.with_name("clone")
            origin = repo.git("remote", "get-url", "origin").strip()
            repo.git("clone", "-b", command.split()[1], origin, str(clone))
            repo.root = clone
        else:
            repo.git(*command.split())


@pytest.mark.parametrize(
    "script",
    [
        "+a; checkout main; +m; push; checkout work; rebase main; push -u origin work:develop; +b",
        "+a; checkout main; +m; push; checkout work; pull -r origin main; push -u origin @:dev; +b",
        "+a; +b; push origin work work:develop; clone work",
        "+a; push origin work work:staging; clone work; +b",
        "+a; +b; push origin work; clone main; checkout -b review origin/work",
        "+a; push origin work:develop; checkout -b more; +b",
        "+a; branch develop; push origin develop; checkout -b more; +b",
        "checkout -b develop; +a; checkout -b more; +b",
        "checkout -b develop; +a; +b; push origin develop; checkout -b more origin/develop",
    ],
)
def test_a_copy_of_the_work_is_not_its_base(make_repo, script):
    repo = published(make_repo)
    play(repo, f"checkout -b work; {script}")
    assert measured(repo) == "2 files changed against origin/main"


@pytest.mark.parametrize("name", ["develop", "main"])
def test_a_new_name_for_the_work_is_not_its_base(make_repo, name):
    repo = make_repo(FILES, branch="main")
    play(repo, f"branch -m master; checkout -b work; +a; branch {name}; checkout -b more; +b")
    assert measured(repo) == "2 files changed against master"


@pytest.mark.parametrize(
    ("line", "script"),
    [
        ("develop", "checkout -b work"),
        ("develop", "push origin develop:work; clone work"),
        (
            "develop",
            "checkout -b work; +a; checkout develop; +m; push; checkout work; rebase @{-1}",
        ),
        ("develop", "clone main; checkout -b work origin/develop; +a; push origin work:staging"),
        ("develop", "clone develop; checkout -b work; +a; push origin work:develop"),
        ("develop", "checkout -b work origin/develop; branch -D develop; +a; push -u origin work"),
        ("staging", "checkout -b work; +a; push origin work; clone work"),
    ],
)
def test_the_teams_line_is_still_the_base(make_repo, line, script):
    repo = published(make_repo)
    play(repo, f"checkout -b {line}; +theirs; push -u origin {line}; {script}")
    repo.write({"a": "2\n"})
    assert measured(repo) == f"1 file changed against origin/{line}"


def test_a_change_cannot_set_a_base_that_holds_all_of_it(make_repo):
    repo = make_repo(FILES)
    repo.commit({"validate.yaml": config(check("a"), base="copy")})
    repo.git("branch", "copy")
    assert measured(repo) == "1 file changed against main"
