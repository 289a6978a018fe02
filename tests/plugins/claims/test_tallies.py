import pytest

from validate_plugins.claims.printed_counts import ended_early

START = "====== test session starts ======"


@pytest.mark.parametrize(
    ("command", "last_line", "is_early"),
    [
        ("pytest", "test_sum.py .", True),
        ("pytest | head -2", "test_sum.py .", False),
        ("pytest", "==== 2 passed, 1 warning in 61.02s (0:01:01) ====", False),
        ("pytest --collect-only", "==== 2 tests collected in 0.01s ====", False),
        ("pytest --fixtures", "==== no tests ran in 0.01s ====", False),
        ("pytest", "Results (0.03s):", False),
    ],
)
def test_a_pytest_session_must_end(command, last_line, is_early):
    assert bool(ended_early(command, [START, last_line])) == is_early
