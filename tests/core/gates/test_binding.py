"""The five binding rules, and their order."""

import pytest

from tests.core.gates.judging import cases, gates, judged, lines, metrics, outcome, ran, table
from validate_core.bars import bind, checks_for, wanted_measures
from validate_core.errors import InputError
from validate_core.records.check import Check
from validate_core.records.evidence import Fault, Location, TestCase

ROW = "Access control | only admins see salaries |"
SUITE = ran(
    "unit",
    check_class="tests",
    tests=(
        *cases(test_total="passed", test_tax="failed", test_ship="skipped"),
        *cases(test_later="expected-failure"),
        *cases(**{"test_size[1]": "passed", "test_size[2]": "failed"}),
        TestCase("tests/auth/test_roles.py::TestAdmin::test_sees", "passed", "test_sees"),
        TestCase("com.shop.CartTest.adds", "passed", "adds", "com.shop.CartTest"),
        TestCase(
            "cart adds an item", "passed", "adds an item", "cart", Location("src/cart.test.ts")
        ),
    ),
)

SPANS = """
`tests/test_cart.py::test_total` | met
`./tests/test_cart.py::test_total` | met
`test_cart.py::test_total` | met
`test_total` | met
see `pytest tests/test_cart.py::test_total` | met
`tests/test_cart.py::test_tax` | failed
`tests/test_cart.py` | failed
`tests/test_cart.py::test_ship` | unmeasured
`tests/test_cart.py::test_later` | unmeasured
`tests/test_cart.py::test_gone` | unmeasured
`tests/test_cart.py::test_tot` | unmeasured
`tests/test_gone.py` | unmeasured
`tests/other/test_cart.py::test_total` | unmeasured
`tests/test_cart.py::test_size` | failed
`tests/test_cart.py::test_size[1]` | met
`tests/test_cart.py::test_size[3]` | unmeasured
`tests/auth/` | met
`tests/auth` | met
`tests/auth/test_*.py` | met
`tests/auth/test_roles.py::TestAdmin` | met
`tests/auth/test_roles.py::TestAdmin::test_sees` | met
`tests/auth/test_roles.py::TestStaff::test_sees` | unmeasured
`CartTest` | met
`CartTest#adds` | met
`com.shop.CartTest.adds` | met
`src/test/java/com/shop/CartTest.java` | met
`CartTest#removes` | unmeasured
`src/cart.test.ts` | met
`src/cart.test.ts > adds an item` | met
`adds an item` | met
`test_total` and `test_ship` | unmeasured
`test_total`, `test_gone` | unmeasured
`test_total`, `nonesuch` | unmeasured
`test_total` calls `/orders` as `admin` | met
`test_total`, then a review | met
`test_gone`, then a review | unmeasured
`probe` | met
`probe` and `unit` | failed
`probe-2` | unmeasured
`src/auth.py` | unmeasured
test_total | unmeasured
Manual | waiting
checked manually | waiting
Code review | waiting
peer-reviewed | waiting
review of `src/auth.py` | waiting
preview deploy | unmeasured
no manual step | unmeasured
"""


@pytest.mark.parametrize(("how", "expected"), table(SPANS))
def test_how_checked_names_the_evidence(how, expected):
    assert outcome(gates(f"{ROW} {how}"), SUITE, ran("probe")) == expected


@pytest.mark.parametrize(
    "named",
    [
        {"check_id": "access-control"},
        {"check_id": "Access_Control"},
        {"check_id": "x", "gates": ("Access control",)},
        {"check_id": "x", "gates": ("access-control",)},
    ],
)
def test_a_check_answers_for_the_row_that_it_names(named):
    row = gates(ROW)
    assert outcome(row, ran(**named)) == "met"
    assert outcome(row, ran(**named, exit=1)) == "failed"
    assert outcome(row, ran(**named, errors=(Fault("timed out"),))) == "unmeasured"
    assert outcome(row, (ran(**named)[0], None)) == "unmeasured"
    assert outcome(row, ran(**named), ran("y", exit=1, gates=("Access control",))) == "failed"


def test_a_passing_check_does_not_stand_in_for_a_number():
    row = gates("Coverage | ≥ 80% |")
    assert outcome(row, ran("coverage")) == "unmeasured"
    assert outcome(row, ran("coverage", coverage=(lines("a.py", [1], [2]),))) == "failed"
    assert outcome(metrics("Load | | < 2 s | `test_total`"), SUITE) == "unmeasured"


def test_the_first_rule_that_fits_wins():
    card = "content: {gates: [{dimension: Tests, command: make card}]}"
    row = "Tests | all pass | run `make span`, then review"

    def rule(bars, *declared):
        return bind(bars, [*declared, *checks_for(bars, declared)])[0].rule

    assert rule(gates(row, cards=card), Check("tests")) == 1
    assert rule(gates(row, cards=card)) == 2
    assert rule(gates(row)) == 3
    assert rule(gates("Tests | all pass | review")) == 4
    assert rule(gates("Tests | are readable | review")) == 5
    assert rule(gates("Tests | are readable |")) is None


@pytest.mark.parametrize(
    ("how", "commands"),
    table("""
    run `make audit` | make audit
    Run: `./audit.sh` | ./audit.sh
    CI must run `audit` | audit
    run the script `sh audit.sh` | sh audit.sh
    run `make a` and `make b` | make a; make b
    run `make a` and look at `out.txt` | make a
    run `pytest tests/test_a.py -k x` | pytest tests/test_a.py -k x
    run `probe` |
    `make audit` |
    do not run `make deploy` |
    a dry-run `make deploy` |
    """),
)
def test_only_a_span_after_run_becomes_a_command(how, commands):
    made = checks_for(gates(f"{ROW} {how}"), [Check("probe")])
    assert "; ".join(check.command for check in made) == commands


def test_rows_with_one_command_share_a_check():
    bars = gates("A | fine | run `make x`", "B | fine | run `make x`")
    (check,) = checks_for(bars, [])
    assert check.gates == ("a", "b")


def test_a_command_that_the_plan_lacks_is_still_owed():
    (binding,) = bind(gates(f"{ROW} run `make audit`"), [])
    assert binding.answering == ("make audit",)


def test_a_bar_asks_for_the_measures_that_it_needs():
    bars = gates("Coverage | ≥ 90% of changed lines |", "Deps | no known CVEs |", ROW)
    assert wanted_measures(bars) == {"diff_coverage_pct", "vulnerabilities"}


def test_an_unbound_row_is_told_how_to_bind():
    _, (finding,) = judged(gates(ROW), SUITE)
    assert (finding.kind, finding.location) == ("gate-unmeasured", "quality.md:5")
    assert 'gates: ["Access control"]' in finding.advice


def test_a_person_cannot_sign_off_a_missed_number():
    _, (finding,) = judged(metrics("Load | | < 2 s | manual"), ran("bench", {"load": 3}))
    assert not finding.acceptable


CARDS = """
measure: p95, threshold: '<= 200' | p95 | 200 | met
measure: p95, threshold: '< 200' | p95 | 200 | failed
measure: p95, threshold: '< 200 ms' | p95 | 0.1 s | met
measure: p95, threshold: '< 200' | other | 1 | unmeasured
measure: p95, threshold: '< 200' | p95 | NaN | unmeasured
measure: p95, threshold: 200 | p95 | 1 | unmeasured
measure: p95, threshold: '=> abc' | p95 | 1 | unmeasured
measure: p95, threshold: fast | p95 | 1 | unmeasured
measure: leaks, threshold: 0 | leaks | 1 | failed
measure: leaks, threshold: '== 0' | leaks | 0 | met
measure: coverage_pct, threshold: '>= 80' | coverage_pct | 79.9 | failed
measure: coverage_pct, threshold: '>= 80' | coverage_pct | 80 | met
measure: line coverage, threshold: '>= 80' | coverage_pct | 80 | met
measure: offline | offline | false | failed
measure: offline | other | 1 | met
measure: offline, threshold: '== true' | offline | true | met
measure: offline, threshold: '== true' | other | true | unmeasured
threshold: '< 200' | value | 300 | failed
threshold: '< 200' | p95 | 100 | met
threshold: '< 200' | p95 | 300 | failed
review: none | other | 1 | met
owner: human | other | 1 | deferred
"""


@pytest.mark.parametrize(("fields", "name", "value", "expected"), table(CARDS))
def test_a_card_binds_a_row_of_prose(fields, name, value, expected):
    card = f"content: {{gates: [{{id: q1, dimension: Speed, command: make q, {fields}}}]}}"
    bars = gates("Speed | feels instant |", cards=card)
    runs = [(check, ran("q1", {name: value})[1]) for check in checks_for(bars, [])]
    assert outcome(bars, *runs) == expected


@pytest.mark.parametrize(
    ("bar", "expected"),
    table("""
    results in under 200 ms | failed
    results in under 400 ms | met
    at least 5,000 rows | met
    the first result in under 200 ms; the last in under 400 ms | met
    """),
)
def test_a_looser_card_does_not_hide_the_rows_own_number(bar, expected):
    card = "gates: [{id: search, command: make q, measure: took_ms, threshold: '<= 500'}]"
    bars = gates(f"Search | {bar} |", cards=card)
    (check,) = checks_for(bars, [])
    assert outcome(bars, (check, ran("search", {"took_ms": 300})[1])) == expected


def test_a_cards_measure_is_not_taken_from_another_check():
    card = "gates: [{id: speed, command: make q, measure: p95, threshold: '<= 200'}]"
    bars = gates("Speed | feels instant |", cards=card)
    (check,) = checks_for(bars, [])
    assert outcome(bars, (check, ran("speed")[1]), ran("other", {"p95": 1})) == "unmeasured"


def test_cards_find_rows_that_share_a_title_by_their_bar():
    cards = """gates:
      - {id: b, dimension: Security, bar: second, command: two}
      - {id: a, dimension: Security, bar: first, command: one}
      - {id: c, dimension: Privacy, command: three}
    """
    bars = gates("Security | first |", "Security | second |", cards=cards)
    found = [(bar.id, bar.card.command) for bar in bars]
    assert found == [("security", "one"), ("security-2", "two"), ("privacy", "three")]


@pytest.mark.parametrize(
    ("cards", "said"),
    [
        ("content: {}", "1: has no list of cards"),
        ("gates:\n- id: a\n  treshold: '> 1'", "3: unknown key `treshold`"),
        ("gates:\n- id: a\n  Command: x", "3: unknown key `Command`"),
        ("gates:\n- id: a\n  owner: robot", "3: "),
        ("gates:\n- id: a\n  timeout: 0", "3: `timeout` must be more"),
        ("gates:\n- command: x", "2: a card needs"),
        ("gates:\n- id: a\n  threshold: >= 80", "3: "),
        ("gates:\n- id: a\n  threshold: >5\n  measure: x", "3: "),
    ],
)
def test_a_bad_card_names_its_line(cards, said):
    with pytest.raises(InputError, match=f"quality-gates.yaml:{said}"):
        gates(ROW, cards=cards)
