"""No tool that walks the work tree meets a file of ours."""

import json

from tests.core.commands import SUITE, check, config, has_text, start, suite, wait_for

#: Fails if there is any file that git doesn't track.
TIDY = 'strays=$(git ls-files --others); echo "$strays"; [ -z "$strays" ]'
BOARD_VERDICT = ".validate/board/verdict.json"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_check_sees_no_output_of_this_run_or_of_any_before(make_repo):
    repo = make_repo({"validate.yaml": config(check("a"), check("tidy", TIDY, needs=["a"]))})
    for options in ([], [], ["--out", "first"], ["--out", ".validate/board"], ["--out", "b/c"]):
        assert repo.run(*options).exit == 0
    others = contents(repo.root / "first") | contents(repo.root / ".validate/board")
    assert repo.run().exit == 0
    assert others == contents(repo.root / "first") | contents(repo.root / ".validate/board")
    assert repo.git("status", "--porcelain") == ""
    repo.write({".validate/stray.txt": "mine\n"})
    assert ".validate/stray.txt" in repo.run().finding(id="tidy")["citation"]


def test_one_shard_does_not_see_anothers_folder(make_repo):
    repo = make_repo({"validate.yaml": config(check("a", TIDY), check("b", TIDY))})
    for index in "12":
        repo.run("--shard", f"{index}/2", "--out", f"shards/{index}")
    assert repo.validate("merge", "shards/1", "shards/2").exit == 0


def test_a_committed_output_folder_stays_in_place(make_repo):
    repo = make_repo({"validate.yaml": config(check("a", "git diff --exit-code"))})
    repo.run("--out", "kept")
    repo.git("add", "--force", "kept")
    repo.commit()
    assert repo.run().exit == 0


def test_every_log_that_a_report_names_is_there(make_repo):
    repo = make_repo({"validate.yaml": config(suite()), "suite": SUITE, "cases/a.sh": "true\n"})
    repo.write({"cases/a.sh": "false\n"})
    finding = repo.run("--out", "out").finding(id="unit")
    assert finding["raw_log_path"] == "out/results/unit.log"
    assert "./suite" in repo.read(finding["raw_log_path"])


def test_a_check_can_write_its_report_in_the_output_folder(make_repo):
    report = ".validate/junit.xml"
    unit = check("unit", f"cp passed.xml {report}", reports=[report])
    passed = '<testsuite><testcase classname="c" name="t"/></testsuite>'
    repo = make_repo({"validate.yaml": config(unit), "passed.xml": passed})
    assert [repo.run().exit, repo.run().exit, repo.validate("status").exit] == [0, 0, 0]


def holding(tmp_path):
    waits = f"echo $$ >{tmp_path}/pid; until [ -e {tmp_path}/go ]; do sleep 0.05; done"
    return {"validate.yaml": config(check("a", f"echo begun; {waits}"))}


def test_an_interrupted_run_puts_everything_in_place(make_repo, tmp_path):
    repo = make_repo(holding(tmp_path))
    with start(repo, "run") as running:
        wait_for(lambda: has_text(tmp_path / "pid"))
        assert not list((repo.root / ".validate").iterdir())
        running.terminate()
    assert "\nbegun" in repo.read(".validate/results/a.log")
    assert "check_id: a" in repo.read(".validate/plan/checks.yaml")
    assert repo.git("status", "--porcelain") == ""


def test_what_a_killed_run_had_put_aside_comes_back_with_the_next(make_repo, tmp_path):
    repo = make_repo(holding(tmp_path))
    (tmp_path / "go").touch()
    repo.run("--out", ".validate/board")
    for name in ("go", "pid"):
        (tmp_path / name).unlink()
    with start(repo, "run", "--shard", "1/1", "--out", "part") as running:
        wait_for(lambda: has_text(tmp_path / "pid"))
        running.kill()
    (tmp_path / "go").touch()
    assert not (repo.root / BOARD_VERDICT).exists()
    assert repo.validate("status").exit == 0
    assert repo.run().exit == 0
    assert json.loads(repo.read(BOARD_VERDICT))["verdict"] == "validated"
