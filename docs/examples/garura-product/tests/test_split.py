import pytest
from tally import split


def test_an_even_bill():
    assert split(900, 3) == [300, 300, 300]


def test_odd_cents_are_not_lost():
    assert split(1000, 3) == [334, 333, 333]


def test_someone_has_to_pay():
    with pytest.raises(ValueError, match="at least one person"):
        split(1000, 0)
