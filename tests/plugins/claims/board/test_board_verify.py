import sys

import pytest

from tests.plugins.claims.board.boards import FILE, ask, board, done, line_at, task

PROOF = "- `true` passed (validate board verify)\n"
CHECK = {"check.sh": "#!/bin/sh\necho 'the total is 10, not 8'; test -f fixed.txt\n"}


def outcomes(ran):
    return {each["id"]: each["status"] for each in ran.json["tasks"]}


def test_a_false_done_is_overturned_and_a_true_one_upheld(make_repo):
    text = board(
        done("M1-T01"),
        done("M1-T02", "true", "./check.sh"),
        task("M1-T03", "validating"),
        task("M1-T04", "running", "false"),
        shared="false",
    )
    repo = make_repo({FILE: text} | CHECK)

    ran = ask(repo, "verify")

    assert ran.exit == 1
    assert outcomes(ran) == {"M1-T01": "done", "M1-T02": "repair_needed", "M1-T03": "done"}
    assert line_at(repo, ran.finding(id="M1-T02")) == "**Status:** done"
    failed = ran.finding(kind="check-failed")
    assert "the total is 10, not 8" in failed["citation"]
    assert failed["reproduce"] == "./check.sh"
    assert repo.read(FILE) == text

    repo.write({"fixed.txt": ""})
    assert ask(repo, "verify").exit == 0
    assert repo.validate("status").exit == 1


def test_a_task_runs_alone_and_a_milestone_with_the_global_commands(make_repo):
    tasks = task("M1-T01"), task("M1-T-Gate"), task("M2-T01", "ready", "false")
    repo = make_repo({FILE: board(*tasks, shared="./check.sh")} | CHECK)

    alone = ask(repo, "verify", "--task", "m1-t01")
    assert (alone.exit, outcomes(alone)) == (0, {"M1-T01": "done"})

    whole = ask(repo, "verify", "--milestone", "M1 - Core")
    assert (whole.exit, outcomes(whole)) == (1, {"M1-T01": "done", "M1-T-Gate": "repair_needed"})
    assert whole.finding(kind="check-failed")["id"] == "global.1"


@pytest.mark.parametrize("arguments", [(), ("--task", "M1-T02"), ("--milestone", "M2")])
def test_nothing_to_verify_is_no_pass(make_repo, arguments):
    ran = ask(make_repo({FILE: board(task("M1-T01"))}), "verify", *arguments)
    assert (ran.exit, ran.json["verdict"]) == (2, None)


def test_a_task_with_no_command_is_not_done_and_a_parent_follows_its_children(make_repo):
    bare = [done(name).replace("- `true`\n", "") for name in ("M1-T01", "M1-T02", "M1-T03")]
    children = done("M1-T2a", parent="M1-T02"), done("M1-T3a", "no-such-tool", parent="M1-T03")
    ran = ask(make_repo({FILE: board(*bare, *children)}), "verify")
    assert (ran.exit, ran.finding(kind="no-commands")["id"]) == (1, "M1-T01")
    upheld = [name for name, status in outcomes(ran).items() if status == "done"]
    assert upheld == ["M1-T02", "M1-T2a"]


def test_commands_run_in_order_and_each_line_of_a_block_counts(make_repo):
    script = """# From the folder
cd out
export WORD="two words"
test "$WORD" = \\
  "two words"
false | cat
test -f made.txt"""
    tasks = done("M1-T01", "mkdir out", "sleep 0.2; touch out/made.txt", "test -f out/made.txt")
    repo = make_repo({FILE: board(tasks, shared=script), ".gitignore": "out\n"})
    ran = ask(repo, "verify", "--milestone", "M1")
    assert (ran.exit, ran.json["checks"]["passed"]) == (1, 5), ran
    assert [found["id"] for found in ran.findings] == ["global.2"]


def test_write_sets_statuses_and_evidence_and_keeps_what_people_wrote(make_repo):
    def tasks(first, second, evidence_line):
        return board(
            task("M1-T01", first, evidence="Seen by hand") + evidence_line,
            task("M1-T02", f"`{second}` (since Monday)", "test -f fixed.txt", evidence="Green"),
            task("M1-T03", "planned"),
        )

    repo = make_repo({FILE: tasks("validating", "done", "")})
    for code in (1, 0):
        assert ask(repo, "verify", "--write").exit == code
        assert repo.read(FILE) == tasks("done", "repair_needed", PROOF)

    repo.write({"fixed.txt": ""})
    assert ask(repo, "verify", "--task", "M1-T02", "--write").exit == 0
    assert "`test -f fixed.txt` passed" in repo.read(FILE)
    repo.write({"fixed.txt": None})
    assert ask(repo, "verify", "--write").exit == 1
    assert repo.read(FILE) == tasks("done", "repair_needed", PROOF)


def test_evidence_takes_a_placeholders_place_or_gets_a_label(make_repo):
    plain = [task(f"M1-T0{number}", "validating") for number in (1, 2, 3)]
    typed = [
        plain[0] + "- TBD\n",
        plain[1].replace("Evidence:**", "Evidence:** —"),
        plain[2].replace("\n**Done Evidence:**\n", ""),
    ]
    repo = make_repo({FILE: board(*typed)})
    assert ask(repo, "verify", "--write").exit == 0
    assert repo.read(FILE) == board(*(each.replace("validating", "done") + PROOF for each in plain))
    assert ask(repo, "lint").exit == 0


def test_a_task_is_held_to_the_commands_of_the_base(make_repo):
    repo = make_repo({FILE: board(task("M1-T01", "validating", "./check.sh"))} | CHECK)
    loosening_finding = board(task("M1-T01", "validating", "./check.sh || true"))
    repo.write({FILE: loosening_finding})

    ran = ask(repo, "verify", "--write")

    dropped = ran.finding(rule="command-dropped")
    assert (ran.exit, outcomes(ran), repo.read(FILE)) == (1, {"M1-T01": None}, loosening_finding)
    assert "`./check.sh`" in dropped["citation"]
    assert repo.validate("accept", dropped["fingerprint"], "--reason", "It is optional").exit == 0
    assert ask(repo, "verify").exit == 0


def test_a_skipped_test_makes_no_task_done(make_repo):
    test = "import pytest\n\n\n{}def test_total():\n    assert sum([10]) == 8\n"
    test += "\n\ndef test_empty():\n    assert sum([]) == 0\n"
    text = board(task("M1-T01", "validating", "python -m pytest -q"))
    repo = make_repo({FILE: text, "test_cart.py": test.format("")})
    repo.write({"test_cart.py": test.format("@pytest.mark.skip\n")})
    ran = ask(repo, "verify", "--write")
    assert (ran.exit, repo.read(FILE)) == (1, text), ran
    assert ran.finding(rule="test-skipped")


def test_exit_0_is_too_little_from_tests_that_did_not_pass(make_repo):
    tests = (
        "import unittest\n\n\nclass T(unittest.TestCase):\n"
        "    def test_good(self):\n        self.assertTrue(1)\n\n"
        "    def test_bad(self):\n        self.fail()\n\n"
        "    @unittest.skip('later')\n    def test_off(self):\n        self.fail()\n"
    )
    run = "python3 -B -m unittest cases.T.test_"
    commands = (f"{run}good", f"{run}off", f"{run}bad || true", f"! {run}bad")
    text = board(*(done(f"M1-T{number}", each) for number, each in enumerate(commands)))
    ran = ask(make_repo({FILE: text, "cases.py": tests}), "verify")
    assert list(outcomes(ran).values()) == ["done", "repair_needed", "repair_needed", "done"]


def test_commands_use_the_projects_python_and_may_update_a_lock_file(make_repo):
    text = board(done("M1-T01", "python -c 'import only_here'", "echo 2 >> uv.lock"))
    repo = make_repo({FILE: text, "uv.lock": "1\n", ".gitignore": ".venv\n"})
    repo.command(sys.executable, "-m", "venv", "--without-pip", ".venv")
    (next(repo.root.glob(".venv/lib/*/site-packages")) / "only_here.py").write_text("")
    ran = ask(repo, "verify")
    assert (ran.exit, outcomes(ran)) == (0, {"M1-T01": "done"})
