"""The report files, against the formats and limits of the places that show them."""

import gzip
import json
import random
import re
from dataclasses import replace
from xml.etree import ElementTree

import jsonschema
import junitparser
import pytest
import yaml
from markdown_it import MarkdownIt

from tests.plugins.reporters.runs import (
    AWKWARD,
    awkward,
    crowded,
    finding,
    run_with,
    typical,
    written,
)
from tests.support import TOOLCHAINS
from validate_core.testing import unavailable
from validate_plugins.reporters import junit, sarif, validate_reporters
from validate_plugins.reporters.markdown import render

NAMES = [reporter.name for reporter in validate_reporters()]


def halted():
    run = run_with()
    return replace(
        run, verdict=replace(run.verdict, ok=False, verdict=None, errors=("it is down",))
    )


def twins():
    return run_with([finding(), finding(), finding(location="/var/log/a b.log")])


SAMPLES = pytest.mark.parametrize("sample", [typical, awkward, run_with, halted, twins])


def loaded(name, run, root):
    return json.loads(written(name, run, root).read_text())


def inline_tokens(markdown):
    blocks = MarkdownIt("commonmark").enable("table").parse(markdown)
    return blocks, [token for block in blocks for token in block.children or ()]


def test_a_real_run_writes_every_report_with_its_finding_and_no_secret(make_repo):
    config = "checks: [{check_id: deploy, command: 'echo \"refused $SHOP_TOKEN\"; exit 3'}]"
    repo = make_repo({"validate.yaml": config})
    repo.env["SHOP_TOKEN"] = "t0p&<s3cret>_value"
    verdict = repo.run().json
    assert len(NAMES) == 6
    for name in NAMES:
        text = repo.read(f".validate/{name}")
        assert "refused" in text and "s3cret" not in text, name
    record = yaml.safe_load(repo.read(".validate/report.yaml"))
    for key in ("epic_id", "round", "verdict", "checks", "findings"):
        assert record[key] == verdict[key]


@pytest.mark.parametrize("name", NAMES)
def test_no_report_holds_a_raw_control_character(name, tmp_path):
    text = written(name, awkward(), tmp_path).read_text(encoding="utf-8")
    assert "octocat" in text and not re.search("[\x00-\x08\x0b-\x1f]", text)


def test_yaml_keeps_every_finding(tmp_path):
    assert (
        len(yaml.safe_load(written("report.yaml", crowded(300), tmp_path).read_text())["findings"])
        == 300
    )


def test_markdown_lists_the_findings_by_who_can_clear_them(tmp_path):
    text = written("report.md", typical(), tmp_path).read_text()
    order = [
        *("## Fix exactly these", "1. `shop/cart.py:4`", "assert 10.0 == 90", "Reproduce"),
        *("### In the environment", "Install Node.js", "### Waiting on a person"),
        *(f"validate accept {'4b' * 8}", "the endpoint is retired", "79.5% (159 of 200 lines)"),
    ]
    places = [text.index(part) for part in order]
    assert places == sorted(places) and "Cut to fit" not in text
    assert "Fix exactly these" not in render(run_with())


@pytest.mark.parametrize("text", [AWKWARD, *AWKWARD.split("\n"), "`" * 300 + " <b>", "a\\", "# a"])
def test_foreign_text_in_markdown_stays_text(text):
    markdown = render(awkward(text))
    blocks, inline = inline_tokens(markdown)
    plain_blocks, _ = inline_tokens(render(awkward("plain\nwords" if "\n" in text else "plain")))
    assert [block.type for block in blocks] == [block.type for block in plain_blocks]
    assert not {token.type for token in inline} & {"html_inline", "link_open", "image"}
    assert not re.search(r"@\w|#\d|://", " ".join(t.content for t in inline if t.type == "text"))
    assert not re.search(r"^/|fixes #", markdown, re.M)


@pytest.mark.parametrize("limit", [65_536, 2**20])
def test_markdown_fits_a_comment_and_a_summary_and_says_what_was_cut(limit):
    text = render(crowded(600, "ü" * 3000), limit)
    shown = len(re.findall(r"^\d+\. ", text, re.M))
    assert limit * 0.8 < len(text.encode()) <= limit
    assert f"Cut to fit: {600 - shown} more findings" in text


def test_markdown_keeps_the_verdict_however_little_room_there_is():
    for limit in range(200, 3000, 350):
        text = render(typical(), limit)
        assert len(text.encode()) <= limit and "fix_required" in text


@pytest.fixture(scope="module")
def sarif_schema():
    path = TOOLCHAINS / "sarif/package/lib/schemas/sarif-2.1.0-rtm.5.json"
    if not path.exists():
        unavailable("the SARIF schema is not installed: run .ci/toolchains/sarif.sh")
    return jsonschema.Draft7Validator(json.loads(path.read_text()))


@SAMPLES
def test_sarif_is_valid(sample, sarif_schema, tmp_path):
    log = loaded("report.sarif", sample(), tmp_path)
    sarif_schema.validate(log)
    [run] = log["runs"]
    assert run["invocations"][0]["executionSuccessful"] is (sample is not halted)
    prints = [result["partialFingerprints"]["validate/v1"] for result in run["results"]]
    assert len(set(prints)) == len(prints) >= len(sample().verdict.findings)
    for result in run["results"]:
        address = result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
        assert re.fullmatch(r"(file://)?[\w./%~-]+", address, re.ASCII)
    assert not sarif_schema.is_valid({**log, "runs": [{**run, "tool": {}}]})


def test_sarif_places_findings_and_shows_acceptances_as_suppressed(tmp_path):
    results = loaded("report.sarif", typical(), tmp_path)["runs"][0]["results"]
    place = results[1]["locations"][0]["physicalLocation"]
    assert (results[1]["ruleId"], results[1]["level"]) == ("check-failed/F401", "error")
    assert (place["artifactLocation"]["uri"], place["region"]) == ("shop/cart.py", {"startLine": 7})
    assert [bool(result.get("suppressions")) for result in results] == [False] * 5 + [True]


def test_sarif_keeps_to_25_000_results(tmp_path):
    [run] = loaded("report.sarif", crowded(25_007), tmp_path)["runs"]
    assert len(run["results"]) == 25_000
    assert "Cut to fit: 7 more findings" in json.dumps(run["invocations"])


def test_sarif_keeps_to_its_size_when_gzipped(tmp_path, monkeypatch):
    assert sarif.MAX_GZIPPED_BYTES <= 10_000_000
    monkeypatch.setattr(sarif, "MAX_GZIPPED_BYTES", 50_000)
    noise = random.Random(1)
    run = run_with([finding(noise.randbytes(900).hex()) for _ in range(200)])
    content = written("report.sarif", run, tmp_path).read_bytes()
    assert len(gzip.compress(content)) <= 50_000
    kept = len(json.loads(content)["runs"][0]["results"])
    assert kept and f"Cut to fit: {200 - kept} more findings".encode() in content


@SAMPLES
def test_junit_fails_once_for_each_finding_under_a_name_of_its_own(sample, tmp_path):
    run = sample()
    [suite] = junitparser.JUnitXml.fromfile(str(written("report.junit.xml", run, tmp_path)))
    broken = [case for case in suite if not (case.is_passed or case.is_skipped)]
    assert len(broken) == suite.failures + suite.errors
    assert len(broken) == len(run.verdict.findings) + (sample is halted)
    assert len({(case.classname, case.name) for case in suite}) == suite.tests


def test_junit_keeps_to_its_size(tmp_path, monkeypatch):
    assert junit.MAX_BYTES < 30_000_000
    monkeypatch.setattr(junit, "MAX_BYTES", 50_000)
    path = written("report.junit.xml", crowded(200, "<ü>" * 200), tmp_path)
    *kept, last = ElementTree.parse(path).iter("testcase")
    assert 45_000 < path.stat().st_size < 51_000
    assert last[0].get("message").startswith(f"{200 - len(kept)} more cases left out")


@SAMPLES
def test_code_quality_has_what_gitlab_requires(sample, tmp_path):
    issues = loaded("report.codequality.json", sample(), tmp_path)
    assert len({issue["fingerprint"] for issue in issues}) == len(sample().verdict.findings)
    for issue in issues:
        assert issue["description"] and issue["check_name"] and issue["location"]["path"]
        assert issue["severity"] in ("info", "minor", "major", "critical", "blocker")
        assert issue["location"]["lines"]["begin"] >= 1
    if sample is typical:
        assert issues[1]["location"] == {"path": "shop/cart.py", "lines": {"begin": 7}}
