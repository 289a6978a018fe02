"""The examples of docs/bars.md say what the engine does."""

from tests.core.gates.judging import gates
from tests.core.gates.test_targets import limits
from tests.support import PROJECT
from validate_core.bars import bind, checks_for
from validate_core.gates.cards import with_cards
from validate_core.gates.lens import read_lens
from validate_core.inputs.markdown import code_spans, parse_markdown
from validate_core.inputs.yaml_file import parse_yaml


def section(title):
    page = parse_markdown((PROJECT / "docs/bars.md").read_text("utf-8"), "bars.md")
    return page.find(title)[0]


def rules(bars):
    return [binding.rule for binding in bind(bars, checks_for(bars, []))]


def test_the_lenses_and_cards_bind():
    text = section("The two lenses").fences[0].content
    bars = read_lens(text, "quality.md", "gate") + read_lens(text, "measure.md", "metric")
    assert rules(bars) == [4, 3, 3, 5, 3]
    cards = parse_yaml(section("Cards").fences[0].content, "quality-gates.yaml")
    assert rules(with_cards(bars, cards)) == [4, 3, 2, 2, 3]


def test_the_targets_are_read_as_shown():
    for target, baseline, shown in (row.cells for row in section("Numbers").tables()[0].rows()):
        assert (target, limits(target, baseline)) == (target, shown.replace("ambiguous", "?"))


def test_the_plain_rows_find_the_measures_shown():
    for title, bar, shown in (row.cells for row in section("Built-in").tables()[0].rows()):
        (binding,) = bind(gates(f"{title} | {bar} |"), [])
        assert (bar, binding.measures) == (bar, code_spans(shown))
