from shop import total


def test_adds_up():
    assert total([250, 750]) == 1000


def test_discount():
    assert total([250, 750], discount_pct=10) == 900
