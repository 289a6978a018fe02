import json
import signal
from pathlib import Path

import pytest

from tests.core.commands import SUITE, check, config, has_text, is_alive, start, suite, wait_for
from tests.faults.signalling import signalled

FILES = {"validate.yaml": config(suite()), "suite": SUITE, "cases/a.sh": "true\n"}
BEFORE_THE_VERDICT = {
    "start-up": "click",
    "snapshot": "--modified",
    "plan": "scope.json",
    "check": "junit.xml",
    "records": "summary.json",
    "base": "--template=",
}
AFTER_IT = {"judgement": "findings.yaml", "reports": "report.html"}


@pytest.fixture
def broken_since_its_pass(make_repo, tmp_path):
    repo = make_repo(FILES)
    (tmp_path / "scratch").mkdir()
    repo.env["TMPDIR"] = str(tmp_path / "scratch")
    assert repo.run().exit == 0
    repo.write({"cases/a.sh": "false\n"})
    return repo


def assert_the_next_run_is_whole(repo):
    assert repo.validate("status").exit == 1
    assert repo.run().finding(kind="regression-broken")["location"] == "cases/a.sh"
    assert repo.git("status", "--porcelain") == "M cases/a.sh"
    assert list(Path(repo.env["TMPDIR"]).iterdir()) == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize("stage", [*BEFORE_THE_VERDICT, *AFTER_IT])
def test_a_signal_at_any_stage(broken_since_its_pass, stage, number):
    repo = broken_since_its_pass
    ran = signalled(repo, number, (BEFORE_THE_VERDICT | AFTER_IT)[stage])
    assert "Traceback" not in ran.stderr
    # Once the verdict is being recorded, it is finished: 130 says that nothing was stamped.
    assert ran.exit == (-9 if number == signal.SIGKILL else 1 if stage in AFTER_IT else 130), ran
    if ran.exit == 1:
        assert json.loads(repo.read(".validate/verdict.json"))["stamped"]
    assert_the_next_run_is_whole(repo)


def test_an_interrupt_ends_a_server_that_an_earlier_check_left(make_repo, tmp_path):
    leaves = f"setsid bash -c 'echo $$ >{tmp_path}/server; exec sleep 300' & sleep 0.5"
    waits = check("waits", f"echo $$ >{tmp_path}/waits; sleep 300", needs=["leaves"])
    repo = make_repo({"validate.yaml": config(check("leaves", leaves), waits)})
    with start(repo, "run") as running:
        wait_for(lambda: has_text(tmp_path / "waits") and has_text(tmp_path / "server"))
        running.terminate()
        running.communicate()
    wait_for(lambda: not is_alive(tmp_path / "server"))


def test_the_checks_of_a_killed_run_cannot_write_for_the_next(make_repo, tmp_path):
    hangs = f"[ -e {tmp_path}/pid ] || {{ echo $$ >{tmp_path}/pid; sleep 300; }}"
    repo = make_repo({"validate.yaml": config(check("a", hangs))})
    with start(repo, "run") as running:
        wait_for(lambda: has_text(tmp_path / "pid"))
        running.kill()
        running.communicate()
    assert repo.run().exit == 0
    wait_for(lambda: not is_alive(tmp_path / "pid"))


def test_a_run_that_waits_for_another_can_be_interrupted(make_repo, tmp_path):
    holds = f"echo $$ >{tmp_path}/pid; until [ -e {tmp_path}/go ]; do sleep 0.05; done"
    repo = make_repo({"validate.yaml": config(check("a", holds))})
    with start(repo, "run") as first:
        wait_for(lambda: has_text(tmp_path / "pid"))
        with start(repo, "run") as second:
            assert "Waiting for another run" in second.stderr.readline()
            second.terminate()
        (tmp_path / "go").touch()
        first.communicate()
    assert (first.returncode, second.returncode) == (0, 130)
