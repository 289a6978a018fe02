"""Each limit, just under and over. tests/benchmarks/growth.py has the large inputs."""

import os
import re

import pytest

from tests.core.commands import check, config
from validate_core.inputs import xml_file

LENS = "## Gates\n\n| Dimension | Bar | How checked |\n|---|---|---|\n| A | passes | `a` |\n"
FILES = {"validate.yaml": config(check("a")) + "\n", "quality.md": LENS}


@pytest.mark.parametrize(("name", "mark"), [("validate.yaml", "#"), ("quality.md", "\n    ")])
def test_a_typed_file_may_hold_10_mb(make_repo, name, mark):
    repo = make_repo(FILES)
    repo.write({name: (FILES[name] + mark).encode().ljust(10_000_000, b"x")})
    assert repo.validate("plan").exit == 0
    os.truncate(repo.root / name, 10_000_001)
    ran = repo.run()
    assert ran.exit == 2 and f"{name}: is larger than the limit of 10 MB" in ran.stderr


def test_a_report_over_500_mb_is_an_error_of_its_check(make_repo):
    writes = check("a", "truncate -s 500000001 {out}/r.xml", reports=["{out}/r.xml"])
    ran = make_repo({"validate.yaml": config(writes)}).run()
    assert "larger than the limit of 500 MB" in ran.finding(kind="check-errored")["citation"]


@pytest.mark.parametrize(
    ("opening", "middle", "closing"),
    [
        ("<testsuite>", '<testcase name="a"/>', "</testsuite>"),
        ('{"runs": [], "a": ', "[]", "}"),
    ],
)
def test_a_report_may_nest_100_levels(make_repo, opening, middle, closing):
    repo = make_repo({})
    for depth, is_refused in ((99, False), (101, True), (100_000, True)):
        repo.write({"report": opening * depth + middle + closing * depth})
        assert ("limit of 100 levels" in repo.validate("read", "report").stderr) == is_refused


@pytest.mark.parametrize("depth", [101, 100_000])
def test_deep_yaml_is_refused_at_its_line(make_repo, depth):
    ran = make_repo({"validate.yaml": "base: main\nchecks: " + "[" * depth + "]" * depth}).run()
    assert ran.exit == 2 and re.search("validate.yaml:2: .*nest", ran.stderr)


def test_a_chain_of_needs_may_be_long(make_repo):
    chain = (check(f"c{n}", needs=[f"c{n + 1}"]) for n in range(1500))
    ran = make_repo({"validate.yaml": config(*chain, check("c1500", "false"))}).run()
    assert ran.finding(id="c1500")["related_checks"][-1] == "c1499"


def test_a_log_of_one_long_binary_line_is_cited_in_brief(make_repo):
    loud = check("a", "head -c 30000000 /dev/zero | tr '\\0' '\\377'; echo the end; false")
    citation = make_repo({"validate.yaml": config(loud)}).run().finding(id="a")["citation"]
    assert citation.endswith("the end") and len(citation) < 4100


@pytest.mark.parametrize("size", range(40, 48))
def test_xml_reads_the_same_wherever_its_pieces_end(monkeypatch, size):
    monkeypatch.setattr(xml_file, "_PIECE", size)
    content = "\n<!DOCTYPE a><a>" + "<b>é&#x1b;&amp;🙂</b>" * 20 + "</a>"
    assert [each.text for each in xml_file.parse_xml(content.encode(), "r")] == ["é&🙂"] * 20


def test_past_the_text_limit_each_text_keeps_its_beginning(monkeypatch):
    monkeypatch.setattr(xml_file, "_TEXT_KEPT_WHOLE", 6000)
    root = xml_file.parse_xml(b"<a>" + (b"<b>" + b"line\n" * 1000 + b"</b>") * 3 + b"</a>", "r")
    assert [len(each.text) for each in root] == [5000, 2000, 2000]
