"""An output folder may hold the user's files, and they stay the user's."""

import json
import shutil

import pytest

from tests.core.commands import LINTER, check, config, has_text, linter, start, wait_for

FILES = {"validate.yaml": config(check("a"))}
INVENTORY = ".validate-files.json"


def changed(repo, out):
    return json.loads(repo.read(f"{out}/scope.json"))["files"]


def as_the_first_release_left_it(folder):
    (folder / INVENTORY).unlink()
    (folder / ".gitignore").write_text("*\n")


@pytest.mark.parametrize("out", ["../study", "study", ".validate"])
def test_files_from_before_and_between_runs_are_kept(make_repo, out):
    repo = make_repo(FILES)
    mine = {f"{out}/results/b.json": '{"mine": 1}\n', f"{out}/plan/week.md": "mine\n"}
    repo.write(mine)
    assert repo.run("--out", out).exit == 0
    later = {f"{out}/results/b.log": "mine\n", f"{out}/results/a.files/shot.png": "mine\n"}
    later[f"{out}/results/a-before.json"] = repo.read(f"{out}/results/a.json")
    repo.write(later)
    assert repo.run("--out", out).exit == 0
    assert {name: repo.read(name) for name in mine | later} == mine | later
    assert changed(repo, out) == ([] if out.startswith("..") else sorted(mine | later))


@pytest.mark.parametrize("out", ["docs", ".validate"])
@pytest.mark.parametrize(
    "name",
    [
        "report.md",
        "scope.json",
        "results/a.log",
        "results/summary.json",
        "plan/checks.yaml",
        "plan",
    ],
)
def test_a_clash_is_refused_before_anything_runs(make_repo, tmp_path, out, name):
    repo = make_repo({"validate.yaml": config(check("a", f"touch {tmp_path}/ran"))})
    repo.write({f"{out}/{name}": '{"mine": true}\n'})
    ran = repo.run("--out", out)
    assert ran.exit == 2 and f"{out}/{name}: is not validate's own" in ran.stderr
    assert not (tmp_path / "ran").exists()
    assert [path for path in (repo.root / out).rglob("*") if path.is_file()] == [
        repo.root / out / name
    ]


def test_a_shard_and_a_merge_refuse_a_clash_too(make_repo):
    repo = make_repo({**FILES, "docs/report.md": "Our year\n"})
    assert repo.run("--shard", "1/1", "--out", "docs").exit == 2
    assert repo.run("--shard", "1/1", "--out", "part").exit == 0
    assert repo.validate("merge", "part", "--out", "docs").exit == 2
    assert repo.validate("merge", "part", "--out", "whole").exit == 0
    assert repo.git("status", "--porcelain") == ""


def test_a_report_of_ours_that_was_edited_or_committed_alone_is_the_users(make_repo):
    repo = make_repo(FILES)
    repo.run("--out", "out")
    report = repo.read("out/report.md")
    repo.commit({"docs/report.md": report})
    repo.write({"out/report.md": f"{report}\nAsk Kim about this.\n"})
    assert "out/report.md: was edited" in repo.run("--out", "out").stderr
    assert repo.run("--out", "docs").exit == 2
    assert repo.read("out/report.md").endswith("Ask Kim about this.\n")


def test_a_file_that_a_check_writes_under_one_of_our_names_is_kept(make_repo):
    repo = make_repo({"validate.yaml": config(check("a", "echo mine >build/report.html"))})
    for _ in range(2):
        ran = repo.run("--out", "build")
        assert ran.exit == 2 and "build/report.html" in ran.stderr
        assert repo.read("build/report.html") == "mine\n"


@pytest.mark.parametrize("out", ["out", ".validate"])
def test_git_and_status_see_a_file_that_the_user_adds(make_repo, out):
    repo = make_repo(FILES)
    repo.run("--out", out)
    assert repo.git("status", "--porcelain") == ""
    repo.write({f"{out}/results/notes.txt": "mine\n"})
    assert repo.git("status", "--porcelain", "-uall") == f"?? {out}/results/notes.txt"
    assert repo.validate("status").exit == 1


def test_a_script_that_the_project_keeps_in_our_folder_is_part_of_the_change(make_repo):
    smoke = check("a", "sh .validate/smoke.sh", inputs=["*.sh"])
    mine = {".validate/smoke.sh": "true\n", ".validate/.gitignore": "*\n!smoke.sh\n!.gitignore\n"}
    repo = make_repo({"validate.yaml": config(smoke), **mine})
    assert repo.run().exit == 0
    repo.write({".validate/smoke.sh": "false\n"})
    assert repo.run().exit == 1
    assert changed(repo, ".validate") == [".validate/smoke.sh"]
    assert repo.read(".validate/.gitignore") == mine[".validate/.gitignore"]


def test_the_users_own_ignore_file_stays(make_repo):
    repo = make_repo(FILES)
    repo.write({"out/.gitignore": "*\n"})
    assert [repo.run("--out", "out").exit for _ in range(2)] == [0, 0]
    assert repo.read("out/.gitignore") == "*\n"


@pytest.mark.parametrize("out", ["out", ".validate"])
@pytest.mark.parametrize("hidden_files_travel", [True, False])
def test_a_folder_of_the_first_release_works_in_a_fresh_clone(make_repo, out, hidden_files_travel):
    files = {"validate.yaml": config(linter(), check("old")), "linter": LINTER, "a.txt": "BAD\n"}
    repo = make_repo(files)
    repo.commit({"a.txt": "BAD\nBAD too\n"})
    assert repo.run("--out", out).exit == 1
    assert list((repo.root / out).glob("results/words.files/*.log"))
    as_the_first_release_left_it(repo.root / out)
    clone = repo.root.with_name("clone")
    repo.git("clone", "-q", str(repo.root), str(clone))
    lost = None if hidden_files_travel else shutil.ignore_patterns(".*")
    shutil.copytree(repo.root / out, clone / out, ignore=lost)
    repo.root = clone
    repo.write({"validate.yaml": config(check("a")), "a.txt": "fine\n"})
    repo.run("--out", out, "--base", "HEAD")
    assert changed(repo, out) == ["a.txt", "validate.yaml"]
    assert not list((clone / out).glob("results/old.*"))
    repo.write({f"{out}/notes.txt": "mine\n"})
    assert repo.git("ls-files", "--others", "--exclude-standard") == f"{out}/notes.txt"


def test_a_formatter_that_rewrote_our_files_leaves_them_ours(make_repo):
    repo = make_repo(FILES)
    repo.run("--out", "out")
    for path in (repo.root / "out").rglob("*.json"):
        path.write_text(json.dumps(json.loads(path.read_text()), indent=2))
    assert repo.run("--out", "out").exit == 0
    assert changed(repo, "out") == []


@pytest.mark.parametrize("ending", ["terminate", "kill"])
def test_a_run_that_was_cut_short_claims_nothing_that_it_did_not_write(make_repo, tmp_path, ending):
    holds = f"echo $$ >{tmp_path}/pid; until [ -e {tmp_path}/go ]; do sleep 0.05; done"
    repo = make_repo({"validate.yaml": config(check("a", holds))})
    with start(repo, "run", "--out", "out") as running:
        wait_for(lambda: has_text(tmp_path / "pid"))
        getattr(running, ending)()
    (tmp_path / "go").touch()
    repo.write({"out/report.md": "mine\n"})
    assert repo.run("--out", "out").exit == 2
    (repo.root / "out/report.md").rename(repo.root / "out/mine.md")
    assert repo.run("--out", "out").exit == 0
    assert changed(repo, "out") == ["out/mine.md"]
