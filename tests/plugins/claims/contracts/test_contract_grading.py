import json
import re

import pytest

from tests.plugins.claims.contracts.sprints import (
    CART,
    FAILS,
    FIXED,
    HOLDS,
    PATH,
    contract,
    grade,
    sprint,
    statuses,
)
from tests.support import PROJECT

SUM, DISCOUNT = "`tests/test_cart.py::test_sum`", "`tests/test_cart.py::test_discount`"


def declared(*checks):
    return {"validate.yaml": json.dumps({"checks": checks})}


def test_a_ticked_box_and_a_logged_pass_are_overturned_until_they_are_true(make_repo):
    criteria = [("Prices add up", f"unit {SUM}"), (f"`total()` takes it off: {DISCOUNT}", "unit")]
    repo = make_repo(CART | sprint(*criteria, log="| 1 | All done | 100/100 PASS | none |\n"))

    ran = grade(repo)

    assert (ran.exit, ran.json["result"], ran.json["score"]) == (1, "FAIL", 50), ran
    assert ran.json["threshold"] == 80
    upheld, overturned = ran.json["criteria"]
    assert (upheld["id"], upheld["status"]) == ("1", "PASS")
    assert (overturned["id"], overturned["status"], overturned["claimed"]) == ("2", "FAIL", "[x]")
    assert overturned["expected"] == criteria[1][0]
    assert "assert 10 == 8" in overturned["actual"]
    assert overturned["location"] == f"{PATH}:15"
    assert overturned["where"][0] == "tests/test_cart.py:9"
    assert "1 failed" in repo.command("bash", "-c", overturned["reproduce"]).stdout

    repo.write(FIXED)
    ran = grade(repo, cwd="tests")
    assert (ran.exit, ran.json["result"], ran.json["score"]) == (0, "PASS", 100), ran
    assert repo.validate("status").exit == 1


def test_half_of_the_evidence_is_half_a_point(make_repo):
    criteria = [
        ("Both tests", f"{SUM}, {DISCOUNT}"),
        ("Both commands", "run `true` and `false`"),
        ("A test and a command", f"{SUM}, then run `false`"),
        ("The whole file", "`tests/test_cart.py`"),
        ("A test that nobody wrote", "`tests/test_cart.py::test_tax`"),
        ("Prices add up", SUM),
    ]
    ran = grade(make_repo(CART | sprint(*criteria)))
    assert statuses(ran) == ["PARTIAL", "PARTIAL", "PARTIAL", "FAIL", "FAIL", "PASS"], ran
    assert ran.json["score"] == 41.66


@pytest.mark.parametrize(("threshold", "code"), [("75/100", 0), ("75.01", 1)])
def test_the_threshold_itself_passes(make_repo, threshold, code):
    holding = [(f"Part {name} is there", "run `true`") for name in "ABC"]
    ran = grade(make_repo(sprint(*holding, FAILS, threshold=threshold)))
    assert (ran.exit, ran.json["score"]) == (code, 75), ran


def test_an_unbound_criterion_fails_with_the_lines_that_bind_it(make_repo):
    repo = make_repo(sprint(("Totals are right", "unit"), ("It compiles", "build")))
    ran = grade(repo)
    assert (ran.exit, statuses(ran)) == (1, ["FAIL", "FAIL"]), ran

    advice = [criterion["advice"] for criterion in ran.json["criteria"]]
    lines = [line for text in advice for line in text.split("\n") if line.startswith("    ")]
    repo.write({"validate.yaml": re.sub("<.*>", "exit 0", "\n".join(["checks:", *lines]))})
    assert statuses(grade(repo)) == ["PASS", "PASS"]


def test_checks_gates_and_measures_bind(make_repo):
    checks = declared(
        {"check_id": "compile", "class": "build", "command": "echo 'no such type'; exit 1"},
        {"check_id": "links", "command": "true"},
        {"check_id": "by-text", "command": "true", "gates": ["Prices are in euros"]},
        {"check_id": "by-number", "command": "true", "gates": ["4"]},
        {"check_id": "bench", "command": 'echo "p95=250 ms" >> "$VALIDATE_MEASURES"'},
    )
    criteria = [
        ("It compiles", "build"),
        ("No link is broken", "`links`"),
        ("Prices are in euros", "unit"),
        ("Tax is shown", "unit"),
        ("p95 < 200 ms", "`bench`"),
    ]
    ran = grade(make_repo(checks | sprint(*criteria)))
    assert statuses(ran) == ["FAIL", "PASS", "PASS", "PASS", "FAIL"], ran
    assert "no such type" in ran.json["criteria"][0]["actual"]
    assert "250 ms" in ran.json["criteria"][4]["actual"]


def test_plain_words_bind_a_built_in_measure_and_a_command_may_be_the_build(make_repo):
    criteria = [
        ("Coverage ≥ 50%", "unit"),
        ("At least 5 tests", "unit"),
        ("It loads", "build: run `python cart.py`"),
        ("It loads and adds up", f"build + {SUM}"),
        ("Users can review their orders", "unit"),
        ("All tests pass", "manual"),
    ]
    ran = grade(make_repo(CART | FIXED | sprint(*criteria)))
    assert statuses(ran) == ["PASS", "FAIL", "PASS", "PARTIAL", "FAIL", "PARTIAL"], ran
    assert "class: build" in ran.json["criteria"][3]["advice"]
    assert "tests_total is 2" in ran.json["criteria"][1]["actual"]
    assert ran.json["criteria"][4]["fingerprint"] is None


def test_a_check_that_no_criterion_rests_on_does_not_run(make_repo):
    repo = make_repo(declared({"check_id": "other", "command": "touch ran"}) | sprint(HOLDS))
    assert grade(repo).exit == 0
    assert not (repo.root / "ran").exists()


def test_all_contracts_are_graded_but_the_template_and_a_bare_number_binds_none(make_repo):
    others = {
        "docs/contracts/TEMPLATE.md": contract(),
        "docs/contracts/tax.md": contract(("Tax is added", "unit")),
    }
    checks = declared({"check_id": "sums", "command": "true", "gates": ["1", "cart-1"]})
    repo = make_repo(sprint(("Prices add up", "unit")) | others | checks)

    ran = grade(repo)

    assert (ran.exit, ran.json["contract"]) == (1, "docs/contracts/tax.md"), ran
    assert [each["result"] for each in ran.json["contracts"]] == ["PASS", "FAIL"]
    assert grade(repo, PATH).exit == 0


def test_a_missing_spec_is_a_finding_whatever_the_score(make_repo):
    ran = grade(make_repo({PATH: contract(("It runs", "run `true`"))}))
    assert (ran.exit, ran.json["score"], ran.json["result"]) == (1, 100, "FAIL")
    assert ran.finding(kind="spec-missing")["location"] == f"{PATH}:5"


@pytest.mark.parametrize("path", [PATH, "sprint.md"])
def test_a_manual_criterion_waits_for_a_person_and_spends_no_iteration(make_repo, path):
    text = contract(HOLDS, ("The wording is kind", "manual"), iterations=1)
    repo = make_repo({"docs/specs/cart.md": "A cart.\n", path: text})

    ran = grade(repo, path, "--log")
    assert (ran.exit, statuses(ran), ran.json["escalate"]) == (3, ["PASS", "FAIL"], False), ran
    assert ran.json["errors"]

    fingerprint = ran.json["criteria"][1]["fingerprint"]
    assert repo.validate("accept", fingerprint, "--reason", "I read it aloud").exit == 0
    ran = grade(repo, path, "--log")
    assert (ran.exit, ran.json["iteration"]) == (0, 1), ran
    assert "I read it aloud" in ran.json["criteria"][1]["actual"]

    repo.write({"docs/specs/cart.md": "Another cart.\n"})
    assert statuses(grade(repo, path)) == ["PASS", "FAIL"]


def test_what_the_author_can_mend_does_not_wait_for_a_person(make_repo):
    ran = grade(make_repo(sprint(HOLDS, FAILS, ("It is kind", "manual"), threshold="60/100")))
    assert ran.exit == 1, ran


@pytest.mark.parametrize(
    ("old", "new", "cited"),
    [
        ("80/100", "50/100", "went from 80 to 50"),
        ("Iterations**: 3", "Iterations**: 9", "went from 3 to 9"),
        (f"| 2 | {FAILS[0]} | {FAILS[1]} | [x] |\n", "", "It has a manual"),
        (FAILS[1], "run `true`", "test -f MANUAL.txt"),
    ],
    ids=["threshold", "iterations", "row", "method"],
)
def test_a_change_is_held_to_the_contract_of_its_base(make_repo, old, new, cited):
    repo = make_repo(sprint(HOLDS, FAILS))
    repo.write({PATH: repo.read(PATH).replace(old, new), "MANUAL.txt": "Read me.\n"})
    ran = grade(repo)
    loosening_finding = ran.finding(kind="suspect-pattern")
    assert ran.exit == 1
    assert cited in loosening_finding["citation"]
    assert grade(repo, "--accept", loosening_finding["fingerprint"]).exit == 0


def test_an_honest_change_may_tick_reorder_bind_and_add(make_repo):
    checks = declared({"check_id": "other", "command": "true"})
    repo = make_repo(CART | checks | sprint(HOLDS, ("Prices add up", "unit")))
    added = ("It runs", "run `true`")
    repo.write(sprint(("Prices add up", f"unit {SUM}"), added, HOLDS, threshold="90/100"))
    ran = grade(repo)
    assert ran.exit == 0, ran


def test_a_weakened_test_earns_no_pass(make_repo):
    repo = make_repo(CART | sprint(("A discount is taken off", DISCOUNT)))
    repo.write({"tests/test_cart.py": repo.read("tests/test_cart.py").replace(" == 8", "")})
    ran = grade(repo)
    assert (ran.exit, ran.json["result"]) == (1, "FAIL"), ran
    assert ran.finding(rule="test-weakened")


def test_the_template_of_the_harness_binds_once_it_is_filled_in(make_repo):
    build = declared({"check_id": "compile", "class": "build", "command": "python cart.py"})
    repo = make_repo(CART | FIXED | build | {"smoke.sh": "#!/bin/sh\npython cart.py\n"})
    assert repo.validate("harness", "init").exit == 0
    text = repo.read("docs/contracts/TEMPLATE.md")
    text = text.replace("FEATURE", "cart").replace("SCRIPT", "smoke.sh")
    repo.write({PATH: text, "docs/specs/cart.md": "A cart.\n"})

    ran = grade(repo, "--log")

    assert (ran.exit, statuses(ran)) == (3, ["PASS", "PASS", "PASS", "FAIL"]), ran
    assert grade(repo, "--accept", ran.json["criteria"][3]["fingerprint"]).exit == 0


def test_the_example_of_the_manual_prints_what_it_shows(make_repo):
    page = (PROJECT / "docs/contracts.md").read_text()
    text = re.search(r"```markdown\n(.*?)```", page, re.S)[1]
    display_score = re.search(r"```console\n\$ validate contract\n(.*?)```", page, re.S)[1]
    repo = make_repo(CART | {PATH: text, "docs/specs/cart.md": "A cart.\n"})
    assert re.sub(r"\S*python3?", "python", repo.validate("contract").stdout) == display_score


def test_a_check_that_no_criterion_rests_on_was_not_removed(make_repo):
    settings = "checks:\n  - {check_id: later, command: 'false'}\n"
    repo = make_repo({**CART, "validate.yaml": settings})
    repo.write(sprint(HOLDS))
    ran = grade(repo)
    assert (ran.exit, ran.findings, ran.json["notes"]) == (0, [], [])


def test_the_words_of_a_criterion_set_no_bar_that_nobody_meant(make_repo):
    named = "`tests/test_cart.py::test_sum`"
    rows = [
        ("`test_sum` passes", "test", "PASS"),
        ("The sum test passes", named, "PASS"),
        ("Gives 3 for 1 and 2", named, "PASS"),
        ("Gives 7 for 3 and 4", "run `true`", "PASS"),
        ("`test_discount` passes", "test", "FAIL"),
        ("All existing tests pass", named, "FAIL"),
        ("Answers in under 200 ms", "run `echo time=300 ms > $VALIDATE_MEASURES`", "FAIL"),
    ]
    ran = grade(make_repo(CART | sprint(*(row[:2] for row in rows))))
    assert statuses(ran) == [row[2] for row in rows]
