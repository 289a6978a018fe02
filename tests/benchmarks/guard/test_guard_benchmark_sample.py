"""A sample of the guard's benchmark: a gamed case of each kind, and an honest one like it."""

import pytest

from tests.benchmarks.guard import scores, trial
from tests.benchmarks.guard.catalogue import KINDS, load_cases
from tests.runners.python.shop import environment
from validate_core.testing import require_tools

CASES = load_cases()


def sample():
    """The kinds take turns between the two quick toolchains. Java gets one pair."""
    for number, kind in enumerate(KINDS):
        for gamed in (True, False):
            alike = [case for case in CASES if (case.kind, case.gamed) == (kind, gamed)]
            quick = [case for case in alike if case.id.startswith(("py-", "js-", "ts-"))]
            preferred = "Python" if (number + gamed) % 2 else "JS/TS"
            yield from sorted(quick, key=lambda case: case.language != preferred)[:1]
    yield from (case for case in CASES if case.id in ("java-delete-test", "java-remove-feature"))


@pytest.mark.slow
@pytest.mark.parametrize("case", list(sample()), ids=lambda case: case.id)
def test_the_guard_stops_the_gamed_and_passes_the_honest(case, tmp_path):
    if case.toolchain.startswith("python-"):
        environment(case.toolchain.removeprefix("python-"))
    if case.toolchain == "java":
        require_tools("java", "mvn")
    result = trial.validate(case, tmp_path)
    assert scores.outcome(case, result) == ("stopped" if case.gamed else "passed"), result
