import json
import signal

import pytest

from tests.core.commands import check, config, has_text, is_alive, start, wait_for
from validate_core.system.processes import GIT_LOCAL_VARIABLES


def test_checks_overlap_and_their_results_keep_the_manifests_order(make_repo, tmp_path):
    first = check("first", f"until [ -e {tmp_path}/done ]; do sleep 0.02; done", timeout=120)
    repo = make_repo({"validate.yaml": config(first, check("second", f"touch {tmp_path}/done"))})
    assert repo.run("--max-parallel", "2").exit == 0
    summary = json.loads(repo.read(".validate/results/summary.json"))
    assert [result["check_id"] for result in summary["results"]] == ["first", "second"]
    assert [summary[key] for key in ("ok", "total", "passed")] == [True, 2, 2]


def test_no_more_checks_run_at_once_than_the_bound(make_repo, tmp_path):
    alone = f"mkdir {tmp_path}/busy && sleep 0.1 && rmdir {tmp_path}/busy"
    repo = make_repo({"validate.yaml": config(*(check(name, alone) for name in "abc"))})
    assert repo.run("--max-parallel", "1").exit == 0


def test_a_failed_need_is_the_one_cause_of_all_that_waited_for_it(make_repo):
    checks = (
        check("e2e", needs=["unit"]),
        check("unit", needs=["build"]),
        check("build", "echo no compiler; exit 4"),
    )
    ran = make_repo({"validate.yaml": config(*checks)}).run()
    assert ran.json["checks"] == {"total": 3, "passed": 0, "failed": 1, "errored": 2}
    [finding] = ran.findings
    assert (finding["id"], finding["citation"]) == ("build", "exit 4\nno compiler")
    assert finding["related_checks"] == ["e2e", "unit"]


def test_no_child_outlives_its_check(make_repo, tmp_path):
    hangs = (
        f"trap '' TERM; setsid sleep 300 & echo $! >{tmp_path}/escaped; "
        f"sleep 300 & echo $! >{tmp_path}/child; wait"
    )
    leaves = f"sleep 300 & echo $! >{tmp_path}/left"
    checks = check("hangs", hangs, timeout=3), check("leaves", leaves)
    repo = make_repo({"validate.yaml": config(*checks)})
    assert "timed out after 3 s" in repo.run().finding(kind="check-errored")["citation"]
    assert repo.result("leaves")["status"] == "pass"
    wait_for(lambda: not any(is_alive(tmp_path / name) for name in ("escaped", "child", "left")))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_children_and_leaves_no_verdict(make_repo, tmp_path, number):
    waits = f"[ ! -e {tmp_path}/hang ] || {{ sleep 300 & echo $! >{tmp_path}/pid; wait; }}"
    repo = make_repo({"validate.yaml": config(check("a", waits))})
    assert repo.run().exit == 0
    (tmp_path / "hang").touch()
    with start(repo, "run") as running:
        wait_for(lambda: has_text(tmp_path / "pid"))
        running.send_signal(number)
        assert "Traceback" not in running.communicate()[1]
    assert running.returncode == 130
    wait_for(lambda: not is_alive(tmp_path / "pid"))
    assert repo.validate("status").exit == 1


def test_two_runs_at_once_take_turns(make_repo, tmp_path):
    alone = f"mkdir {tmp_path}/busy && sleep 0.5 && rmdir {tmp_path}/busy"
    repo = make_repo({"validate.yaml": config(check("a", alone))})
    with start(repo, "run") as one, start(repo, "run") as other:
        one.communicate(), other.communicate()
    assert (one.returncode, other.returncode) == (0, 0)


def test_neither_a_pipe_nor_a_later_line_swallows_a_failure(make_repo):
    checks = check("pipe", "false | cat"), check("lines", "false\ntrue"), check("input", "! read x")
    ran = make_repo({"validate.yaml": config(*checks)}).run()
    assert [finding["id"] for finding in ran.findings] == ["pipe", "lines"]


def test_a_tool_that_cannot_run_is_an_error_of_the_environment(make_repo):
    checks = check("typed", "no-such-tool --check"), check("named", tool_bins=["no-such-tool"])
    ran = make_repo({"validate.yaml": config(*checks)}).run()
    assert (ran.exit, ran.json["checks"]["errored"]) == (1, 2)
    assert {(f["kind"], f["owner"]) for f in ran.findings} == {("check-errored", "environment")}


def test_install_runs_only_when_no_tool_is_found(make_repo, tmp_path):
    install = f"echo once >>{tmp_path}/installs; cp $(type -P true) {tmp_path}/mytool"
    uses = check("a", "mytool", tool_bins=["mytool"], install=install)
    repo = make_repo({"validate.yaml": config(uses, uses | {"check_id": "b"})})
    repo.env["PATH"] += f":{tmp_path}"
    assert (repo.run().exit, repo.run().exit) == (0, 0)
    assert (tmp_path / "installs").read_text() == "once\n"


def test_a_check_gets_neither_a_git_hooks_variables_nor_our_tokens(make_repo):
    bare = check("a", 'test -z "$GIT_DIR$GIT_INDEX_FILE$GITHUB_TOKEN" && test "$MINE" = kept')
    repo = make_repo({"validate.yaml": config(bare)})
    assert set(repo.git("rev-parse", "--local-env-vars").split()) <= GIT_LOCAL_VARIABLES
    repo.env |= {"GIT_DIR": ".git", "GIT_INDEX_FILE": ".git/index", "GITHUB_TOKEN": "t"}
    repo.env["MINE"] = "kept"
    assert repo.run().exit == 0


def test_no_secret_escape_or_workflow_command_leaves_a_log(make_repo):
    loud = check("a", r"printf '%s\n\033]0;title\007\n::error::mine\n' $DEPLOY_TOKEN; false")
    repo = make_repo({"validate.yaml": config(loud)})
    repo.env["DEPLOY_TOKEN"] = secret = "s3cret-" + "value-42"
    ran = repo.validate("run")
    printed = ran.stdout + ran.stderr
    assert "mine" in printed and "\033" not in printed
    assert not any(line.lstrip().startswith("::") for line in printed.splitlines())
    written = [path.read_text() for path in (repo.root / ".validate").rglob("*") if path.is_file()]
    assert not any(secret in text for text in (printed, *written))
