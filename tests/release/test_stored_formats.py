"""Promise 2: what a release stored opens, whole, in every later one. The samples never change."""

import json

import jsonschema
import pytest
import yaml

from tests.plugins.garura.product import ISSUE, SPINE
from tests.release.sampling import ROUND_FILES, SAMPLES, project, rejected_product
from tests.schemas import FORMATS
from tests.support import PROJECT
from validate_core.api import Run, to_data
from validate_core.records.codec import SCHEMA_VERSION, from_data
from validate_plugins.garura.progress import Progress

RECORDS = {name: kind for name, (_, kind) in FORMATS.items() if isinstance(kind, type)}
RECORDS |= {"round-progress": Progress, "round-run": Run}


@pytest.fixture(params=sorted(SAMPLES.iterdir()), ids=lambda folder: folder.name)
def samples(request):
    return request.param


def holds(now, stored):
    if isinstance(stored, dict):
        return all(holds(now[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return len(now) == len(stored) and all(map(holds, now, stored))
    return now == stored


def test_every_format_has_a_sample():
    formats = {path.name.partition(".")[0] for path in (PROJECT / "schemas").glob("*.json")}
    sampled = {path.stem for path in (SAMPLES / str(SCHEMA_VERSION)).iterdir()}
    assert formats - sampled == {"config"}, "run python -m tests.release.sampling"


@pytest.mark.parametrize("name", RECORDS)
def test_a_record_opens_whole(samples, name):
    stored = yaml.safe_load(next(samples.glob(f"{name}.*")).read_text())
    opened = to_data(from_data(RECORDS[name], stored))
    del stored["schema_version"]
    assert holds(opened, stored)


@pytest.mark.parametrize("name", FORMATS)
def test_a_stored_file_fits_todays_schema(samples, name):
    stored = yaml.safe_load(next(samples.glob(f"{name}.*")).read_text())
    jsonschema.validate(stored, json.loads((PROJECT / f"schemas/{name}.schema.json").read_text()))


def test_a_stamp_still_stands_for_its_files(samples, tmp_path):
    repo = project(samples, tmp_path / "moved")
    repo.write({".validate/verdict.json": (samples / "verdict.json").read_bytes()})
    repo.write({".git/validate/last.json": (samples / "last-run.json").read_bytes()})
    assert repo.validate("status").exit == 0


def test_acceptances_still_waive_their_findings(samples, tmp_path):
    repo = project(samples, tmp_path / "shop")
    assert len(repo.run().findings) == 2
    repo.write({".git/validate/acceptances.json": (samples / "acceptances.json").read_bytes()})
    ran = repo.run()
    assert ran.exit == 0
    assert sum("Known and agreed" in (note["accepted"] or "") for note in ran.notes) == 2


def test_a_plan_is_still_a_manifest(samples, tmp_path):
    repo = project(samples, tmp_path / "shop")
    planned = repo.validate("plan", "--json", "--manifest", str(samples / "plan.yaml")).json
    assert [check["check_id"] for check in planned["checks"]] == ["size", "unit"]


def test_a_rejected_round_still_counts(samples, tmp_path):
    product = rejected_product(tmp_path / "product")
    for name in ("round-record", "round-progress"):
        product.write({f"{ISSUE}/{ROUND_FILES[name]}": (samples / f"{name}.json").read_bytes()})
    product.edit(SPINE, "version: 2", "version: 4")
    ran = product.run("--no-post")
    assert (ran.exit, ran.json["round"]) == (1, 2), ran
    earlier = json.loads((samples / "round-record.json").read_text())["findings"]
    assert [f["fingerprint"] for f in ran.findings] == [f["fingerprint"] for f in earlier]
