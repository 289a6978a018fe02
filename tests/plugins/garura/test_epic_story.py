import json
import re

import jsonschema
import pytest

from tests.plugins.garura.formats import FORMATS
from tests.plugins.garura.product import ISSUE, SPINE, example, quick
from tests.schemas import schema_text
from tests.support import PROJECT

LAYOUTS = pytest.mark.parametrize("layout", ["flat", "nested"])
PYTEST_ONLY = "detect: false\nchecks:\n  - {check_id: pytest, runner: python, class: tests}\n"


def schema(name):
    return json.loads((PROJECT / f"schemas/{name}.schema.json").read_text())


@pytest.mark.slow
def test_the_manuals_commands_lead_to_a_first_stamp(make_repo, forge, tmp_path):
    page = (PROJECT / "docs/epics.md").read_text()
    script = next(s for s in re.findall(r"```sh\n(.*?)```", page, re.S) if "cp -R" in s)
    script = script.replace("docs/examples", str(PROJECT / "docs/examples"))
    shell = make_repo({})
    shell.env |= forge.env()

    ran = shell.command("bash", "-ec", script, cwd=str(tmp_path))

    assert ran.exit == 0, ran
    shown = re.search(r"```text\n(.*?)```", page, re.S)[1]
    assert {line for line in shown.splitlines() if "Evidence" not in line} <= set(
        ran.stdout.splitlines()
    )
    assert "Epic split-evenly, round 1. 2 files in scope" in ran.stdout
    assert "+    status: validated  # set by the implement step" in ran.stdout
    proposals = (tmp_path / f"tally/{ISSUE}/context/plan/proposals").iterdir()
    assert all("ships with validate" in path.read_text() for path in proposals)


@LAYOUTS
def test_rejected_with_a_cited_report_then_fixed_and_validated(make_product, forge, layout):
    done = example(layout)
    work = {name: done.pop(name) for name in ("tally.py", "tests/test_split.py")}
    product = make_product(done | {"validate.yaml": PYTEST_ONLY})
    repo, spine = product.repo, done[SPINE]
    repo.commit(work | {"tally.py": work["tally.py"].replace("share + 1", "share")})

    first = product.run("--session-id", "agent-7")

    assert (first.exit, first.json["round"], first.json["stamped"]) == (1, 1, True), first
    failure = first.finding(id="pytest")
    assert failure["location"] == "tests/test_split.py:10"
    assert "[333, 333, 333]" in failure["citation"]
    rejected = spine.replace("in_delivery ", "fix_required ").replace("version: 2", "version: 3")
    assert repo.read(SPINE) == rejected
    assert repo.read(f"{ISSUE}/context/spine-before.yaml") == spine
    assert product.load("validate/report.yaml") == product.load("context/report.yaml")
    assert product.load("context/scope.json")["source"] == "implement-claims"
    assert product.evidence()[0]["session_id"] == "agent-7"
    assert f"Next: implement, with {ISSUE}/validate/report.yaml" in first.stderr
    [comment] = forge.bodies("issues/512")
    assert comment.endswith(repo.read(f"{ISSUE}/context/report.md"))
    assert "Fix exactly these" in comment
    assert "no names or amounts leave the device" in comment
    assert "for a person to judge at launch" in comment
    assert product.run().exit == 3

    product.send_back()
    claims = product.names("**/split.yaml")[0]
    repo.commit(work | {f"{ISSUE}/{claims}": "files_modified: [./tally.py]\n"})
    second = product.run()

    assert (second.exit, second.json["round"]) == (0, 2), second
    epic = product.epic
    assert (epic["status"], epic["surface_verified"]) == ("validated", True)
    assert epic["metadata"] == {"version": 4}
    scope = product.load("context/scope.json")
    assert (scope["source"], scope["unclaimed"]) == ("fix-claims+prior-report", [])
    assert {"tally.py", "tests/test_split.py"} <= set(scope["files"])
    assert product.load("context/results/pytest.json")["surface_check"] == "library"
    assert product.records == ["verdict-round-1.json", "verdict-round-2.json"]
    record = product.load("validate/status/verdict-round-1.json")
    assert record == first.json | {"report": record["report"]}
    assert "[333, 333, 333]" in repo.read(record["report"])
    assert len(forge.bodies("issues/512")) == len(product.names("evidence/validate/*")) == 2
    assert "Next: launch." in second.stderr
    front, _ = product.evidence()
    assert (front["status"], front["issue"], front["session_id"]) == ("COMPLETED", 512, None)
    for name, stored in {
        "check-choices": product.load("context/plan/check-choices.yaml"),
        "round-record": record,
        "round-progress": product.load("validate/status/round-2-progress.json"),
        "stop-condition": product.load("status/stop-condition-validate.yaml"),
        "round-evidence": front,
    }.items():
        jsonschema.validate(stored, schema(name))

    assert repo.validate("status").exit == 0
    repo.commit(message="Record the round")
    assert repo.validate("status").exit == 0
    product.edit(SPINE, "above 80%", "above 8%")
    assert repo.validate("status").exit == 1


@LAYOUTS
def test_three_rejections_go_to_a_person_and_no_fourth_round_starts(make_product, forge, layout):
    product = make_product(quick(layout))
    for number in (1, 2, 3):
        product.write({"state.txt": "broken\n", f"try{number}.txt": "another try\n"})
        ran = product.run()
        assert (ran.exit, ran.json["round"], ran.json["escalate"]) == (1, number, number == 3), ran
        product.send_back()
    assert "Next: a person" in ran.stderr
    assert "escalated to a person" in forge.bodies("issues/512")[2]
    page = product.repo.read(f"{ISSUE}/validate/escalation.md")
    assert page.count("it is broken") == 3
    assert "since round 2\n\n- Files edited: `try3.txt`\n- Cleared: none\n- Still there: `u" in page
    files, spine = product.names("**/*"), product.repo.read(SPINE)

    product.write({"state.txt": "fine\n"})
    fourth = product.run()

    assert (fourth.exit, fourth.json["verdict"], fourth.json["escalate"]) == (3, None, True)
    assert (product.names("**/*"), product.repo.read(SPINE)) == (files, spine)
    assert len(forge.comments) == 3


def test_a_fix_that_breaks_what_no_one_named_or_claimed_is_rejected(make_product):
    checks = """\
  - {check_id: prices, command: "! grep -Hn free prices.txt", inputs: [prices.txt]}
  - {check_id: names, command: "grep -q . names.txt", inputs: [names.txt]}
"""
    product = make_product(quick(checks=checks) | {"prices.txt": "1\n", "names.txt": "a\n"})
    product.write({"state.txt": "broken\n"})
    first = product.run("--yes")
    assert (first.exit, "prices" in first.stdout) == (1, False)

    product.send_back()
    product.write({f"{ISSUE}/piece-reports/fix.yaml": "files_modified: [state.txt]\n"})
    product.repo.commit({"state.txt": "fixed\n", "prices.txt": "free\n"})
    ran = product.run("--yes")

    assert (ran.exit, [found["id"] for found in ran.findings]) == (1, ["prices"]), ran
    assert product.load("context/scope.json")["unclaimed"] == ["prices.txt"]
    assert "- `prices.txt`" in product.repo.read(f"{ISSUE}/context/report.md")
    assert product.load("context/results/names.json")["cached"]


def test_an_epic_that_launch_sends_back_keeps_its_earlier_records(make_product, forge):
    product = make_product(quick())
    product.write({"extra.txt": "unclaimed, which doesn't block\n"})
    assert product.run().exit == 0
    names = product.names("validate/*/**/*.*") + product.names("evidence/validate/*")
    before = {name: product.repo.read(f"{ISSUE}/{name}") for name in names}

    outcomes = []
    for state in ("broken", "fixed"):
        product.send_back()
        product.write({"state.txt": state})
        ran = product.run()
        outcomes.append((ran.exit, ran.json["round"]))

    assert outcomes == [(1, 1), (0, 2)]
    assert {name: product.repo.read(f"{ISSUE}/{name}") for name in names} == before
    assert len(product.records) == len(forge.comments) == 3


@pytest.mark.parametrize("name", FORMATS)
def test_a_schema_is_that_of_its_format(name):
    written = json.loads(schema_text(*FORMATS[name]))
    assert schema(name) == written, "run python -m tests.plugins.garura.formats"
