import pytest

from tests.faults.fuzzing import SEEDS, attempt


@pytest.mark.parametrize("function", SEEDS)
def test_the_seeds_are_read_and_not_refused(function):
    assert all(attempt(function, seed.encode()) for seed in SEEDS[function])
