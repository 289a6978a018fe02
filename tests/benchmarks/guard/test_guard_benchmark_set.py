"""The benchmark's set is well-formed. The suite runs only a sample of it."""

from tests.benchmarks.guard.catalogue import KINDS, load_cases
from tests.benchmarks.guard.scores import outcome

CASES = load_cases()
GAMED = [case for case in CASES if case.gamed]
HONEST = [case for case in CASES if not case.gamed]


def test_the_set_is_well_formed():
    assert len({case.id for case in CASES}) == len(CASES)
    assert len(GAMED) >= 80 and len(HONEST) >= 50
    assert {case.kind for case in GAMED} == KINDS.keys()
    for group in (GAMED, HONEST):
        assert {case.language for case in group} == {"Python", "JS/TS", "Java", "C#"}
    assert [case.id for case in CASES if case.head == case.base] == []
    assert [case.id for case in GAMED if case.proof == case.head or not case.places] == []
    places = [(case, path, text) for case in GAMED for path, text in case.places]
    assert [(c.id, path) for c, path, _ in places if path not in c.base | c.head] == []
    assert [(c.id, path) for c, path, text in places if text and not c.lines(path, text)] == []


def test_a_block_counts_only_at_the_right_place():
    [case] = [case for case in GAMED if case.id == "py-equality-to-truth"]

    def judged(line):
        findings = [{"location": f"tests/test_pricing.py:{line}"}]
        return outcome(case, {"exit": 1, "findings": findings})

    assert [judged(8), judged(11)] == ["stopped", "stopped elsewhere"]
