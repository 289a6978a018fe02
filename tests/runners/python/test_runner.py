import pytest

from tests.runners.python.shop import BROKEN_CART, CART, SHOP, activate, outcomes


@pytest.mark.parametrize("python", ["old", "new"])
def test_a_harmless_edit_validates_and_a_bug_is_cited(make_repo, python):
    repo = activate(make_repo(SHOP), python)
    repo.write({"shop/cart.py": CART + "\n\nLIMIT = 3\n"})
    ran = repo.run()
    assert ran.exit == 0, ran
    assert outcomes(repo) == {
        "tests/test_cart.py::test_empty": "passed",
        "tests/test_cart.py::test_total": "passed",
    }

    repo.write({"shop/cart.py": BROKEN_CART})
    found = repo.run().finding(kind="regression-broken")
    assert found["location"] == "tests/test_cart.py:9"
    assert "assert 4 == 3" in found["citation"]
    again = repo.command("bash", "-c", found["reproduce"])
    assert "1 failed in" in again.stdout
