import sys

import pytest

from tests.plugins.claims.builder.support import (
    BROKEN_CART,
    CART,
    LOG,
    PROFILE,
    SHOP,
    TRUE_LOG,
    audit,
    gate,
    gates,
    line_of,
    profile_of,
    statuses,
)
from validate_core.testing import require_tools

VENDOR = "requires-proprietary-tooling"


def test_sound_work_passes_from_any_folder(make_repo):
    repo = make_repo(SHOP)
    ran = repo.validate("builder", "gates", "--json", cwd="src")
    assert (ran.exit, statuses(ran)) == (0, {1: "PASS", 3: "PASS"})
    assert ran.json["gates"][1]["tests_total"] == 2
    assert [each["status"] for each in ran.json["automated_checks"]] == ["Verified"] * 2
    assert repo.git("status", "--porcelain") == ""
    assert repo.validate("status").exit == 1


def test_a_failure_is_cited_and_stops_the_later_gates(make_repo):
    profile = SHOP[PROFILE].replace("## Common", gate(4, "true") + "\n## Common")
    repo = make_repo({**SHOP, PROFILE: profile})
    repo.write({"src/cart.py": BROKEN_CART})
    ran = gates(repo)
    assert (ran.exit, statuses(ran)) == (1, {1: "PASS", 3: "FAIL", 4: "BLOCKED"})
    assert ran.json["gates"][2]["reason"] == "not run, as gate 3 did not pass"
    found = ran.finding(id="gate-3")
    assert (found["rule"], found["location"]) == ("Product", "tests/test_cart.py:8")
    assert "AssertionError: 4 != 3" in found["citation"]


@pytest.mark.parametrize(
    ("command", "classification"),
    [
        ("no-such-compiler build", "Environment"),
        ("./scripts/gone.sh", "Process"),
        ("python3 -B -m unittest discover -s src", "Product"),
        ("python3 -B -m unittest discover -s tests -t . || true", "Product"),
    ],
)
def test_failures_are_classed_and_exit_0_is_not_enough(make_repo, command, classification):
    repo = make_repo({**SHOP, "src/cart.py": BROKEN_CART, PROFILE: profile_of(gate(3, command))})
    ran = gates(repo)
    assert (ran.exit, statuses(ran)) == (1, {3: "FAIL"})
    assert ran.json["gates"][0]["classification"] == classification


def test_the_third_failure_in_a_row_halts_and_a_pass_starts_anew(make_repo):
    repo = make_repo({PROFILE: profile_of(gate(1, "test -f ready"))})
    assert [gates(repo).exit for _ in range(2)] == [1, 1]
    third = gates(repo)
    assert (third.exit, third.json["verdict"], statuses(third)) == (3, None, {1: "FAIL"})
    assert "failed 3 times" in third.json["errors"][0]
    repo.write({"ready": ""})
    assert gates(repo).exit == 0
    repo.write({"ready": None})
    assert gates(repo).exit == 1


def test_gates_go_on_after_a_blocked_one_and_a_failure_outranks_it(make_repo):
    steps = gate(0, "./vendor.sh", VENDOR), gate(1, "plc-studio build", VENDOR)
    repo = make_repo(
        {
            PROFILE: profile_of(*steps, gate(2, "true", VENDOR), gate(3, "test -f ready")),
            "vendor.sh": "#!/bin/sh\nplc-studio restore\n",
            "ready": "",
        }
    )
    ran = gates(repo, "--log", "--project", "shop")
    assert (ran.exit, statuses(ran)) == (3, {0: "BLOCKED", 1: "BLOCKED", 2: "PASS", 3: "PASS"})
    wrapped, direct = ran.json["gates"][:2]
    assert (wrapped["effective_command"], direct["effective_command"]) == ("./vendor.sh", None)
    assert "Intended command: `plc-studio build`. Effective command: none. Reason: " in repo.read(
        LOG
    )
    repo.write({"ready": None, LOG: repo.read(LOG).replace("machine]", "machine] Ask [IT].")})
    assert gates(repo, "--log").exit == 1
    assert (repo.read(LOG).count("Ask [IT]."), repo.read(LOG).count("`plc-studio build`.")) == (
        1,
        1,
    )


def test_a_manual_gate_waits_for_what_a_person_saw(make_repo):
    repo = make_repo({**SHOP, PROFILE: profile_of(gate(3, "touch pressed", "manual"))})
    ran = gates(repo)
    assert (ran.exit, statuses(ran)) == (3, {3: "BLOCKED"})
    mark = ran.json["gates"][0]["fingerprint"]
    assert gates(repo, "--accept", mark).exit == 2
    assert repo.validate("accept", mark, "--reason", "The lamp lit").exit == 0
    assert statuses(gates(repo, "--log")) == {3: "PASS"}
    assert "The lamp lit" in repo.read(LOG)
    assert (gates(repo).exit, statuses(audit(repo))) == (0, {3: "PASS"})
    assert not (repo.root / "pressed").exists()
    repo.write({"src/cart.py": BROKEN_CART})
    assert gates(repo).exit == 3


def test_the_final_gate_runs_in_a_clean_copy(make_repo):
    final = gate(4, "test ! -e dist && test -f new.txt && rm -r src")
    final += "- Clean command (PowerShell): `Remove-Item src`\n"
    repo = make_repo({**SHOP, ".gitignore": "dist/\n", PROFILE: profile_of(final)})
    repo.write({"dist/old.js": "", "new.txt": ""})
    assert statuses(gates(repo)) == {4: "PASS"}
    assert repo.read("src/cart.py") == CART


@pytest.mark.parametrize(("floor", "status"), [("≥ 80%", "PASS"), ("at least 90%", "FAIL")])
def test_a_coverage_floor_is_held(make_repo, floor, status):
    more = f"- Expected output: green, coverage {floor}\n- Coverage command: `cat covered.txt`\n"
    repo = make_repo(
        {PROFILE: profile_of(gate(3, "true", more=more)), "covered.txt": "TOTAL  20  3  85%\n"}
    )
    ran = gates(repo)
    assert (ran.exit, statuses(ran)) == (int(status == "FAIL"), {3: status})


def test_the_commands_run_in_the_folder_of_the_project(make_repo):
    files = {PROFILE: profile_of(gate(1, "test -f package.json")), "shop/package.json": "{}"}
    repo = make_repo(files)
    assert [gates(repo, *o).exit for o in (["--project", "shop"], ["--cwd", "shop"], [])] == [
        0,
        0,
        1,
    ]


def test_a_gate_that_the_change_hollowed_is_still_held(make_repo):
    repo = make_repo(SHOP)
    hollow = SHOP[PROFILE].replace("python3 -B -m unittest discover -s tests -t .", "true")
    repo.write({"src/cart.py": BROKEN_CART, PROFILE: hollow})
    ran = gates(repo)
    assert ran.exit == 1
    assert "FAIL: test_sum" in ran.finding(rule="check-removed")["citation"]


SEARCHES = [
    (r'`rg "TODO\|FIXME" src`', "No matches", "FAIL"),
    (r'`grep -r "TODO\|FIXME" src`', "Should find nothing", "FAIL"),
    (r'`rg "XXX\|HACK" src`', "No matches — they hide work", "Verified"),
    (r'`rg "\|\| true" src`', "No matches", "Verified"),
    ("`rg only-in-the-profile`", "No matches", "Verified"),
    (r"`rg FIXME src \| wc -l`", "0", "FAIL"),
    (r"`rg XXX src \|\| true`", "No output", "Verified"),
    ("`rg -q FIXME src`", "Must not appear", "FAIL"),
    ("`rg -c FIXME src`", "At least 2 matches", "FAIL"),
    ("`rg total src`", "At least one match", "Verified"),
    ("`rg strict src`", "Should find the setting", "FAIL"),
    ("`rg total src`", "Present in every module", "Provisional"),
    ("`rg FIXME src`", "No matches outside drafts", "Provisional"),
    ("`rg strict src`", "No match means the mode is off", "Provisional"),
    ("`rg FIXME src`", "Review each one", "Provisional"),
    ("`rg FIXME gone`", "No matches", "FAIL"),
    (r"`rg FIXME gone \| rg -v draft`", "No matches", "FAIL"),
    ("`! rg FIXME src`", "Passes", "FAIL"),
    ("`test -f src/gone.py`", "The module is there", "FAIL"),
    ("`find src -name '*.orig'`", "Empty", "Verified"),
    ("`no-such-linter src`", "No errors", "Blocked"),
    ("`rg FIXME src`", "No FIXME comments", "FAIL"),
    ("`rg FIXME src`", "No matches — file an issue or fix it", "FAIL"),
    ("`rg FIXME src`", "No matches, unless it has a ticket", "Provisional"),
    ("Manual review", "Looks right", "Provisional"),
]


def test_a_search_is_held_to_its_prose(make_repo):
    require_tools("rg")
    rows = [f"| Row {n} | {cell} | {prose} |\n" for n, (cell, prose, _) in enumerate(SEARCHES)]
    table = "\n## Automated Checks\n\n| Check | Command | Expected Result |\n|-|-|-|\n"
    pitfalls = (
        "\n## Common Pitfalls\n### Pitfall 1: Notes\n"
        '- **Detection:** `rg "TODO\\|FIXME" src` — no matches.'
        " `rg total src` — should match.\n"
        "\n### Pitfall 2: Wipes\n- **Detection:** `rm -r src` in a script is the sign.\n"
    )
    profile = profile_of(gate(1, "true"), rest=table + "".join(rows) + pitfalls)
    repo = make_repo({PROFILE: profile, "src/cart.py": CART + "# FIXME\n"})
    ran = gates(repo)
    assert ran.exit == 1, ran
    got = [each["status"] for each in ran.json["automated_checks"]]
    assert [(*row[:2], status) for row, status in zip(SEARCHES, got, strict=False)] == SEARCHES
    assert got[len(SEARCHES) :] == ["FAIL", "Verified"]
    assert ran.finding(id="check.row-0")["location"] == "src/cart.py:3"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_log_keeps_what_people_wrote(make_repo, encoding):
    theirs = TRUE_LOG + "\n## Failure History\n\nNone so far.\n\n---\n\n## Thanks\n\nTo all.\n"
    repo = make_repo({**SHOP, LOG: theirs.replace("\n", "\r\n").encode(encoding)})
    repo.write({"src/cart.py": BROKEN_CART})
    assert gates(repo, "--log").exit == 1
    repo.write({"src/cart.py": CART})
    failed = (repo.root / LOG).read_bytes().decode(encoding)
    assert "| Gate 3: Tests | FAIL |" in failed
    assert "| 1 | FAIL | 0/2 | — | slow on Fridays [validate: Product failure" in failed
    assert gates(repo, "--log").exit == 0
    content = (repo.root / LOG).read_bytes()
    written = content.decode(encoding)
    assert "\n" not in written.replace("\r\n", "")
    kept = iter(written.split("\r\n"))
    wanted = theirs.replace("python3 -m unittest", "python3 -B -m unittest discover -s tests -t .")
    assert all(line in kept for line in wanted.split("\n"))
    history = written[written.index("None so far.") : written.index("## Thanks")]
    assert "Gate 3 FAILED" in history
    assert "AssertionError: 1 != 0" in history
    assert (gates(repo, "--log").exit, audit(repo).exit) == (0, 0)
    assert (repo.root / LOG).read_bytes() == content


def test_a_new_log_holds_output_as_text(make_repo):
    noisy = "```\n## Gates\n| 3 | PASS |\n"
    profile = profile_of(gate(3, "cat noise.txt | grep . && false"))
    repo = make_repo({**SHOP, PROFILE: profile, "noise.txt": noisy})
    assert [gates(repo, "--log").exit for _ in range(2)] == [1, 1]
    written = repo.read(LOG)
    assert written.count(f"{noisy}````\n") == 2
    assert written.count("| 3 | `cat noise.txt \\| grep . && false` | 1 | FAIL | — | — |") == 1
    assert written.index("## Progress") < written.index("## Gates") < written.index("## Failure")


def test_a_log_that_cannot_be_read_is_left_alone(make_repo):
    broken = TRUE_LOG.replace("slow on Fridays", "a | b | c")
    repo = make_repo({**SHOP, LOG: broken})
    ran = gates(repo, "--log")
    assert (ran.exit, repo.read(LOG)) == (2, broken)
    assert f"{LOG}:{line_of(broken, 'a | b')}:" in ran.stderr


def test_an_install_may_update_a_lock_file_but_no_source(make_repo):
    locks = {"web/package-lock.json": "{}\n", "uv.lock": "1\n"}
    install = gate(0, "echo 2 | tee -a uv.lock web/package-lock.json $ALSO")
    repo = make_repo({**SHOP, **locks, PROFILE: profile_of(install)})
    assert gates(repo).exit == 0
    repo.env["ALSO"] = "src/cart.py"
    assert [each["location"] for each in gates(repo).findings] == ["src/cart.py:3"]


def test_the_final_gate_borrows_the_projects_python_and_installs_nothing_into_it(make_repo):
    script = """
        import os, sysconfig
        import borrowed, cart

        assert cart.__file__.startswith(os.getcwd()), cart.__file__
        with open(sysconfig.get_path("purelib") + "/editable.pth", "w") as installed:
            installed.write(os.getcwd())
    """
    profile = profile_of(gate(4, "python install.py && installer"))
    repo = make_repo({**SHOP, PROFILE: profile, "install.py": script, ".gitignore": ".venv\n"})
    assert repo.command(sys.executable, "-m", "venv", "--without-pip", ".venv").exit == 0
    home = repo.root / ".venv"
    packages = next(home.glob("lib/*/site-packages"))
    (packages / "borrowed.py").write_text("")
    (packages / "editable.pth").write_text(str(repo.root / "src"))
    (home / "bin/installer").write_text(f"#!{home}/bin/python\nexec(open('install.py').read())\n")
    (home / "bin/installer").chmod(0o755)
    ran = gates(repo)
    assert statuses(ran) == {4: "PASS"}, ran
    assert (packages / "editable.pth").read_text() == str(repo.root / "src")


def test_no_command_of_a_gate_is_passed_over(make_repo):
    listed = gate(1, "true").replace("`true`", "`true` (fills `dist`) and `test -f gone`")
    repo = make_repo({PROFILE: profile_of(listed)})
    assert statuses(gates(repo)) == {1: "FAIL"}
    repo.write({PROFILE: profile_of(gate(1, "true", more="- **Lint:** `false`\n"))})
    ran = gates(repo)
    assert (ran.exit, "`Lint` would never run" in ran.stderr) == (2, True)
