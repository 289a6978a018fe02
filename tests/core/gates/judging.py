"""A lens row against made-up results, with no process."""

from validate_core.bars import bind, checks_for, evaluate_bars
from validate_core.execute.attempt import Attempt
from validate_core.execute.status import to_result
from validate_core.gates.cards import with_cards
from validate_core.gates.lens import read_lens
from validate_core.inputs.yaml_file import parse_yaml
from validate_core.records.check import Check
from validate_core.records.evidence import Diagnostic, Evidence, FileCoverage, Location, TestCase

GATES = "## Gates\n\n| Dimension | Bar | How checked |\n|---|---|---|\n"
METRICS = "## Metrics\n\n| Metric | Baseline | Target | Proof |\n|---|---|---|---|\n"


def table(text):
    """The rows of a table of cases, whose cells are parted by `|`."""
    lines = [line for line in text.splitlines() if line.strip()]
    return [tuple(cell.strip() for cell in line.split("|")) for line in lines]


def gates(*rows, cards=None):
    bars = read_lens(GATES + "".join(f"| {row} |\n" for row in rows), "quality.md", "gate")
    return with_cards(bars, parse_yaml(cards, "quality-gates.yaml")) if cards else bars


def metrics(*rows):
    return read_lens(METRICS + "".join(f"| {row} |\n" for row in rows), "measure.md", "metric")


def ran(check_id, measures=None, *, exit=0, tests=None, found=None, coverage=None, **settings):
    """A check, and its result."""
    errors = settings.pop("errors", ())
    samples = settings.pop("samples", None)
    if (tests, found, coverage) != (None, None, None):
        settings.setdefault("reports", ("report",))
    check = Check(check_id, **settings)
    evidence = Evidence(
        exit, tests, found, coverage, measures=measures or {}, errors=errors, samples=samples
    )
    return check, to_result(check, Attempt(evidence))


def stated(text):
    """`a=1; b=2 ms` as measures."""
    return dict(pair.strip().split("=") for pair in text.split(";") if pair.strip())


def cases(**outcomes):
    return tuple(
        TestCase(
            f"tests/test_cart.py::{name}", outcome, name, place=Location("tests/test_cart.py", 3)
        )
        for name, outcome in outcomes.items()
    )


def lines(path, covered, missed=(), **more):
    return FileCoverage(path, frozenset(covered), frozenset(missed), **more)


def old(*severities):
    return tuple(Diagnostic("R1", "bad", Location("a.py", 1), one, new=False) for one in severities)


def judged(bars, *runs):
    """The gates and findings. A run with no result is a check that was planned and left out."""
    checks = [check for check, _ in runs]
    bindings = bind(bars, [*checks, *checks_for(bars, checks)])
    return evaluate_bars(bindings, [result for _, result in runs if result], "tree")


def outcome(bars, *runs):
    """The one bar's status, which a finding must accompany unless it is met."""
    (gate,), findings = judged(bars, *runs)
    assert len(findings) == (gate.status != "met")
    return gate.status
