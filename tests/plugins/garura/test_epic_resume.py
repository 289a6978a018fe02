import json
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import pytest

from tests.faults.signalling import signalled
from tests.plugins.garura.product import ISSUE, SPINE, quick
from tests.support import PROJECT

_PROGRESS = "-progress.json"
POINTS = [
    *((name, 1) for name in ("scope.json", "check-choices.yaml", "summary.json", "findings.yaml")),
    *((name, 1) for name in ("spine-before.yaml", "_spine.yaml", "validate/report.yaml")),
    *((name, 1) for name in ("verdict-round-1.json", "context/report.md", "-validate.yaml")),
    ("context/verdict.json", 2),
    *((_PROGRESS, nth) for nth in range(1, 8)),
]


def kill_before(product, name, nth=1):
    ran = signalled(product.repo, signal.SIGKILL, name, nth)
    assert ran.exit == -9, ran


def assert_one_round(product, forge, status):
    assert (product.epic["status"], product.epic["metadata"]["version"]) == (status, 3)
    assert product.records == ["verdict-round-1.json"]
    assert len(forge.comments) == len(product.names("evidence/validate/*.md")) == 1
    assert product.load("status/stop-condition-validate.yaml")["status"] == "COMPLETED"
    assert product.load("context/verdict.json")["stamped"]
    assert product.load("validate/report.yaml")["verdict"] == status


@pytest.mark.parametrize("point", range(len(POINTS)), ids=[f"{n}-{nth}" for n, nth in POINTS])
def test_killed_at_any_point_it_ends_with_one_of_each(make_product, forge, point):
    rejected = point % 2
    product = make_product(quick())
    product.write({"state.txt": "broken" if rejected else "better"})
    kill_before(product, *POINTS[point])

    ran = product.run()

    assert (ran.exit, ran.json["round"]) == (rejected, 1), ran
    assert_one_round(product, forge, "fix_required" if rejected else "validated")
    assert rejected or product.repo.validate("status").exit == 0


@pytest.mark.parametrize(("point", "code"), [("summary.json", 130), ("_spine.yaml", 0)])
def test_an_interrupt_either_stamps_nothing_or_lets_the_round_end(make_product, forge, point, code):
    product = make_product(quick())
    product.write({"state.txt": "better"})
    assert signalled(product.repo, signal.SIGTERM, point).exit == code
    if code:
        assert (product.epic["metadata"]["version"], product.records) == (2, [])
    else:
        assert_one_round(product, forge, "validated")


def test_three_runs_at_once_stamp_once(make_product, forge):
    product = make_product(quick())
    with ThreadPoolExecutor(3) as pool:
        exits = sorted(ran.exit for ran in pool.map(lambda _: product.run(), range(3)))
    assert exits == [0, 3, 3]
    assert_one_round(product, forge, "validated")


def test_a_verdict_that_was_not_stamped_yet_is_dropped_when_the_files_change(make_product, forge):
    product = make_product(quick())
    kill_before(product, "_spine.yaml")
    product.write({"state.txt": "broken"})
    assert product.run().exit == 1
    assert_one_round(product, forge, "fix_required")


def test_a_stamp_for_other_files_is_closed_and_is_no_pass(make_product, forge):
    product = make_product(quick())
    kill_before(product, "verdict-round-1.json")
    product.write({"state.txt": "broken"})
    assert product.run("--no-stamp").exit == 1

    assert product.run().exit == 3
    assert_one_round(product, forge, "validated")
    assert product.load("context/results/unit.json")["status"] == "pass"
    assert product.repo.validate("status").exit == 1


def test_a_rejection_that_was_cut_short_counts_once_the_fix_is_in(make_product, forge):
    product = make_product(quick())
    product.write({"state.txt": "broken"})
    kill_before(product, "context/verdict.json", 2)
    product.send_back()
    product.write({"state.txt": "fixed"})

    ran = product.run()

    assert (ran.exit, ran.json["round"], product.epic["metadata"]["version"]) == (0, 2, 4), ran
    assert len(product.records) == len(forge.comments) == 2


def test_a_progress_file_alone_proves_no_pass(make_product):
    product = make_product(quick())
    kill_before(product, "verdict-round-1.json")
    [saved] = (product.repo.root / ".git/validate/rounds").iterdir()
    schema = json.loads((PROJECT / "schemas/round-run.schema.json").read_text())
    jsonschema.validate(json.loads(saved.read_text()), schema)
    shutil.rmtree(product.repo.root / ".git/validate/rounds")
    ran = product.run()
    assert ran.exit == 3
    assert "in another work tree" in ran.stderr


def test_a_round_record_that_cannot_be_read_is_never_a_fresh_count(make_product):
    product = make_product(quick())
    record, spine = f"{ISSUE}/validate/status/verdict-round-1.json", product.repo.read(SPINE)
    for content in (b'{"verdict": "fix_req', b"", b"[]", b'{"verdict": null}', b"\xff\x00"):
        product.write({record: content})
        ran = product.run()
        assert (ran.exit, ran.json["errors"][0].startswith(record)) == (2, True), ran
    assert product.repo.read(SPINE) == spine

    product.write({"old.yaml": "findings:\n- {kind: check-failed, location: 'state.txt:1'}\n"})
    product.write({record: '{"verdict": "fix_required", "findings": 1, "report": "old.yaml"}'})
    assert product.run().json["round"] == 2
    assert "state.txt" in product.load("context/scope.json")["files"]

    product.send_back()
    product.write({f"{ISSUE}/validate/status/verdict-round-2.json": None})
    assert "verdict-round-2.json: is missing" in product.run().json["errors"][0]
