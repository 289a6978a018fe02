import json
import sys
from pathlib import Path

import pytest

from tests.core.commands import (
    LINTER,
    SUITE,
    check,
    config,
    has_text,
    linter,
    start,
    suite,
    wait_for,
)
from validate_core.testing import validate_command

FILES = {"validate.yaml": config(suite()), "suite": SUITE, "cases/a.sh": "true\n"}

#: The disk fills up as the file of that name is put in place, and stays full.
_FILLING = """
import errno, os, sys
name, full = sys.argv.pop(1), []
def watch(event, given):
    if event == "os.rename" and (full or str(given[1]).endswith(name)):
        full.append(True)
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
sys.addaudithook(watch)
from validate_core.__main__ import main
main()
"""


@pytest.mark.parametrize("name", ["running.json", "scope.json", "summary.json", "verdict.json"])
def test_a_full_disk_is_exit_2_and_leaves_no_pass(make_repo, name):
    repo = make_repo(FILES)
    assert repo.run().exit == 0
    repo.write({"notes": "new\n"})
    ran = repo.command(sys.executable, "-P", "-c", _FILLING, name, "run", "--json")
    assert (ran.exit, ran.json["verdict"]) == (2, None), ran
    assert ".json: No space left on device" in ran.stderr and "Traceback" not in ran.stderr
    assert repo.validate("status").exit == 1
    written = repo.root / ".validate/verdict.json"
    assert name in ("running.json", "scope.json") or not written.exists()
    assert repo.run().exit == 0


def test_a_disk_that_fills_after_the_verdict_costs_only_the_reports(make_repo):
    repo = make_repo(FILES)
    ran = repo.command(sys.executable, "-P", "-c", _FILLING, "report.md", "run", "--json")
    assert ran.exit == repo.validate("status").exit == 0
    assert "No space left on device" in ran.json["errors"][0]


def test_a_report_that_the_disk_cut_short_is_no_pass(make_repo):
    cases = {f"cases/{'long' * 40}{n}.sh": "true\n" for n in range(40)}
    repo = make_repo({**FILES, **cases})
    # Our own coverage data would not fit either.
    repo.env["SUITE_COVERAGE"] = ""
    limited = ["bash", "-c", "trap '' XFSZ; ulimit -f 12; exec \"$@\"", "-", *validate_command()]
    ran = repo.command(*limited, "run", "--json")
    assert ran.exit in (1, 2) and "Traceback" not in ran.stderr
    assert "not valid XML" in ran.stderr


def test_no_damage_to_the_cache_changes_a_verdict(make_repo):
    lints = linter(inputs=["*.txt"])
    repo = make_repo({"validate.yaml": config(lints), "linter": LINTER, "a.txt": "fine\n"})
    repo.write({"a.txt": "BAD\n"})
    assert repo.run().exit == 1
    entries = [p for p in Path(repo.env["VALIDATE_CACHE_DIR"]).rglob("*") if p.is_file()]
    assert entries
    for damage in (lambda b: b"", lambda b: b[:-9], lambda b: b[:40] + b"\0" + b[41:]):
        for entry in entries:
            entry.write_bytes(damage(entry.read_bytes()))
        assert repo.run().finding(rule="no-bad")["location"] == "a.txt:1"


@pytest.mark.parametrize("content", ["", "{", "[]", '{"out": 1}', '{"schema_version": 9}'])
def test_damaged_state_is_no_verdict_and_mends_itself(make_repo, content):
    repo = make_repo(FILES)
    repo.run()
    names = ".git/validate/last.json", ".git/validate/running.json", ".validate/verdict.json"
    repo.write(dict.fromkeys(names, content))
    assert repo.validate("status").exit == 1
    assert repo.run().exit == 0


def test_a_damaged_ledger_is_named_and_kept(make_repo):
    repo = make_repo(FILES)
    repo.write({".git/validate/acceptances.json": '{"acceptances": [\n{'})
    ran = repo.run()
    assert ran.exit == 2 and "acceptances.json:2: not valid JSON" in ran.stderr
    assert repo.read(".git/validate/acceptances.json").endswith("\n{")


def test_a_file_that_is_edited_during_a_run_is_kept_and_not_validated(make_repo, tmp_path):
    holds = f"echo $$ >{tmp_path}/pid; until [ -e {tmp_path}/go ]; do sleep 0.05; done"
    repo = make_repo({"validate.yaml": config(check("a", holds)), "app.py": "one = 1\n"})
    with start(repo, "run", "--json") as running:
        wait_for(lambda: has_text(tmp_path / "pid"))
        repo.write({"app.py": "one = 2\n"})
        (tmp_path / "go").touch()
        [finding] = json.loads(running.communicate()[0])["findings"]
    assert (finding["kind"], finding["location"]) == ("tree-modified", "app.py:1")
    assert repo.read("app.py") == "one = 2\n"
    assert repo.validate("status").exit == 1


@pytest.mark.parametrize("redirect", ["| true", "2>&1 | true", "2>/dev/full", "<&- >&- 2>&-"])
@pytest.mark.parametrize("flag", ["--json", "--all"])
def test_output_that_nobody_takes_does_not_change_the_exit_code(make_repo, flag, redirect):
    repo = make_repo(FILES)
    script = f'"$@" run {flag} {redirect}; exit ${{PIPESTATUS[0]}}'
    ran = repo.command("bash", "-c", script, "-", *validate_command())
    assert ran.exit == 0 and "Traceback" not in ran.stderr and "Exception" not in ran.stderr


def test_a_record_that_could_not_be_printed_is_exit_2(make_repo):
    script = '"$@" run --json >/dev/full'
    ran = make_repo(FILES).command("bash", "-c", script, "-", *validate_command())
    assert ran.exit == 2
    assert ran.stderr.endswith("validate: standard output: No space left on device\n")


@pytest.mark.parametrize("link", [".validate/results", ".validate/plan", ".validate/verdict.json"])
def test_a_committed_link_in_our_folder_leads_nowhere(make_repo, tmp_path, link):
    repo = make_repo(FILES)
    (outside := tmp_path / "outside").mkdir()
    (outside / "checks.yaml").write_text("mine")
    (repo.root / ".validate").mkdir()
    (repo.root / link).symlink_to(outside / "checks.yaml" if link.endswith("json") else outside)
    repo.commit()
    repo.run()
    assert {path.name: path.read_text() for path in outside.iterdir()} == {"checks.yaml": "mine"}
