"""`lint`, `next` and `tree`."""

import re
import unicodedata

from tests.plugins.claims.board.boards import FILE, ask, board, done, line_at, task
from tests.support import PROJECT


def test_lint_cites_each_fault_on_its_line(make_repo):
    text = board(
        task("M1-T01", after="M1-T99"),
        task("M1-T02", after="M1-T03"),
        task("M1-T03", after="M1-T02"),
        task("M1-T04", "done", evidence="TBD"),
        done("M1-T5b", after="M1-T01"),
        task("M1-T06").replace("- [x] It works\n", "").replace("- `true`\n", ""),
        done("M1-T07"),
        task("M1-T08", parent="M1-T07"),
        task("M1-T-Gate", "planned"),
        task("M2-T01", "running"),
    )
    repo = make_repo({FILE: text})

    ran = ask(repo, "lint")

    assert ran.exit == 1
    assert [(found["kind"], found["id"], line_at(repo, found)) for found in ran.findings] == [
        ("unknown-dependency", "M1-T01", "**Depends On:** M1-T99"),
        ("dependency-cycle", "M1-T02", "**Depends On:** M1-T03"),
        ("done-without-evidence", "M1-T04", "**Status:** done"),
        ("done-before-dependency", "M1-T5b", "**Status:** done"),
        ("no-criteria", "M1-T06", "**Acceptance Criteria:**"),
        ("no-commands", "M1-T06", "**Validation Commands:**"),
        ("done-before-children", "M1-T07", "**Status:** done"),
        ("milestone-before-gate", "M2-T01", "**Status:** running"),
    ]
    assert "M1-T02 → M1-T03 → M1-T02" in ran.finding(kind="dependency-cycle")["citation"]
    assert ask(repo, "tree").exit == 2


def test_a_sound_board_has_no_finding_and_a_long_chain_is_a_note(make_repo):
    text = board(
        done("M1-T01", after="—"),
        done("M1-T02", after="M1-T01"),
        task("M1-T03", "abandoned"),
        done("M1-T-Gate", after="M1-T01, M1-T02"),
        task("M2-T01", "running", after="M1-T-Gate"),
        task("M2-T02", "planned", after="M2-T01"),
        task("M2-T03", "planned", after="M2-T02"),
        active="M2 - Checkout",
    )
    ran = ask(make_repo({FILE: text}), "lint")
    assert (ran.exit, ran.findings) == (0, []), ran
    assert [note["citation"] for note in ran.notes] == [
        "a serial chain of 3 tasks in M2: M2-T01 → M2-T02 → M2-T03"
    ]


def test_a_milestone_may_not_be_active_before_the_last_gate_has_passed(make_repo):
    repo = make_repo({FILE: board(done("M1-T01"), task("M1-T-Gate"), task("M2-T01"), active="M2")})
    early = ask(repo, "lint").finding(kind="milestone-before-gate")
    assert line_at(repo, early) == "**Active Milestone:** M2"


def test_the_wave_is_what_can_start_side_by_side(make_repo):
    text = board(
        done("M1-T01"),
        task("M1-T02", after="M1-T01", writes="`src/cart.py`, for Node.js"),
        task("M1-T03", writes="A total in ./src/cart.py."),
        task("M1-T04", writes="`src/`"),
        task("M1-T05", after="M1-T02"),
        task("M1-T06", after="M1-T99"),
        task("M1-T07", layer=2),
        task("M1-T08", "planned"),
        task("M10-T01"),
        task("M1-T09", after="-", writes="A page on Node.js"),
        task("M1-T10", "ready"),
        done("M1-T10a", parent="M1-T10", layer=2),
        task("M1-T11", after="M1-T10"),
    )
    ran = ask(make_repo({FILE: text}), "next")
    assert (ran.exit, ran.json["wave"]) == (0, ["M1-T02", "M1-T09", "M1-T11"])
    held = {each["id"]: each["reason"] for each in ran.json["held"]}
    assert held.keys() == {"M1-T03", "M1-T04", "M1-T05", "M1-T06", "M1-T07", "M10-T01"}
    assert held["M1-T03"] == "writes `src/cart.py`, and M1-T02 writes `src/cart.py`"


def test_the_tree_is_one_block_a_wave_within_50_columns(make_repo):
    text = board(
        task("M1-T-Gate", after="M1-T02, M1-T03"),
        task("M1-T02", after="M1-T01", title="A title that goes on and on " * 4),
        task("M1-T03", after="M1-T01", title="购物车的总价和折扣" * 6),
        done("M1-T01"),
        task("M2-T01"),
    )
    draw_waves = make_repo({FILE: text}).validate("board", "tree").stdout
    waves = [re.findall(r"(\S+) \[", block) for block in draw_waves.split("▼")]
    assert waves == [["M1-T01"], ["M1-T02", "M1-T03"], ["M1-T-Gate"], ["M2-T01"]]
    for line in draw_waves.splitlines():
        assert sum(1 + (unicodedata.east_asian_width(each) == "W") for each in line) <= 50


def test_the_example_of_the_manual_prints_what_it_shows(make_repo):
    page = (PROJECT / "docs/boards.md").read_text()
    text = re.search(r"````markdown\n(.*?)````", page, re.S)[1]
    repo = make_repo({FILE: text, "cart.py": "def total(prices):\n    return 0\n"})
    sessions = re.findall(r"^\$ validate (.*)\n((?:[^$`].*\n|\n)*)", page, re.M)
    assert len(sessions) == 4
    for command, shown in sessions:
        printed = repo.validate(*command.split()).stdout
        assert set(shown.splitlines()) - {"..."} <= set(printed.splitlines()), printed
