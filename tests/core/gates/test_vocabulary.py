"""Measures and their words from an outside plugin, through the command line."""

import re

import pytest

from tests.core.commands import check, config
from tests.core.gates.judging import GATES
from tests.core.plugins import install
from tests.support import PROJECT
from validate_core.api import Measure, Topic, Wording
from validate_core.gates.vocabulary import Vocabulary

PAGE = (PROJECT / "docs/api/measures.md").read_text()
EXAMPLE, LENS = (
    re.search(f"```{kind}\n(.*?)```", PAGE, re.S)[1] for kind in ("python", "markdown")
)
CONFIG = config(check("copies", 'echo "duplication_pct=$(cat share)" >> "$VALIDATE_MEASURES"'))
NOTES = """
from validate_core.api import *

class Notes(Runner):
    name = "notes"

    def detect(self, context):
        if "new_reminders" in context.wanted:
            yield Check("notes", provides=("reminders",))

    def run(self, job):
        lines = enumerate((job.cwd / "notes.txt").read_text().splitlines(), 1)
        found = [Diagnostic("todo", s, Location("notes.txt", n)) for n, s in lines if "TODO" in s]
        return Evidence(diagnostics=tuple(found))

@hookimpl
def validate_runners():
    return [Notes()]

@hookimpl
def validate_measures():
    return [Measure("reminders", kind="findings", topic=Topic("reminders", qualifiers="comments"))]
"""


def lens(*rows):
    return GATES + "".join(f"| {row} | |\n" for row in rows)


def test_the_documented_row_binds_to_the_plugins_measure_once_it_is_installed(make_repo):
    repo = make_repo({"validate.yaml": CONFIG, "quality.md": LENS, "share": "2.5"})
    assert "duplicated_lines_pct < 3%" in repo.validate("plan").stdout

    install(repo, EXAMPLE)
    assert "duplication_pct < 3%, if a check reports it" in repo.validate("plan").stdout
    assert repo.run().exit == 0

    repo.write({"share": "3.25"})
    (finding,) = repo.run().findings
    assert finding["citation"].endswith("duplication_pct is 3.25%, and must be < 3%")


def test_the_direction_and_the_words_of_a_measure_decide_what_a_row_means(make_repo):
    rows = ("Copy and paste | 3%", "Quality | duplication in the payment module under 9%")
    repo = make_repo({"validate.yaml": CONFIG, "quality.md": lens(*rows), "share": "4"})
    install(repo, EXAMPLE)
    bare, narrowed = repo.run().findings
    assert bare["citation"].endswith("duplication_pct is 4%, and must be ≤ 3%")
    assert narrowed["kind"] == "gate-unmeasured"


def test_a_count_of_findings_plans_its_check_and_has_a_twin_for_new_ones(make_repo):
    files = {"quality.md": lens("Hygiene | no new reminder comments"), "notes.txt": "TODO: old\n"}
    repo = make_repo(files)
    install(repo, NOTES)
    repo.write({"notes.txt": "TODO: old\nTODO: new\n"})
    (missed,) = (finding for finding in repo.run().findings if finding["id"] == "hygiene")
    assert missed["citation"].endswith(
        "new_reminders is 1, and must be ≤ 0\n  notes.txt:2: todo TODO: new"
    )
    assert repo.result("notes")["measures"]["reminders"] == 2


@pytest.mark.parametrize(
    ("measure", "cause"),
    [
        ("Measure('a', topic=Topic('apple', select=lambda wording: 1 / 0))", "ZeroDivisionError"),
        ("Measure('a', topic=Topic('apple', select=lambda wording: ['b']))", "selected `b`"),
        ("Measure('a', kind='number')", "must be one of value, count"),
    ],
)
def test_a_faulty_measure_is_an_error_of_its_plugin(make_repo, measure, cause):
    repo = make_repo({"validate.yaml": config(check("a")), "quality.md": lens("Apples | under 3")})
    hook = f"@hookimpl\ndef validate_measures(): return [{measure}]\n"
    install(repo, f"from validate_core.api import *\n{hook}")
    ran = repo.run()
    assert ran.exit == 1
    assert any(cause in f["citation"] for f in ran.findings if f["id"].startswith("plugin."))


def test_a_later_topic_takes_no_word_and_no_row_from_an_earlier_one():
    first = Topic("apple", synonyms={"apple": ["pippin"]}, priority=1)
    later = Topic("pear apple", synonyms={"pear": ["apple", "pippin", "green"]})
    topics = {"pears": later, "apples": first, "fruit": Topic("pear")}
    measures = [Measure(name, kind="count", topic=topic) for name, topic in topics.items()]
    vocabulary = Vocabulary(measures, {"pear-picker": "pear"}, (), ())

    def asked(*words):
        return vocabulary.exact_measures(Wording(vocabulary.canonical(words), "zero"))

    assert vocabulary.canonical(["pippin", "green"]) == {"apple", "pass"}
    assert asked("apples") == ("apples",)
    assert asked("pear", "picker") == ("fruit", "pears")
