"""Changed lines, as coverage.py measures them."""

from tests.runners.python.shop import NO_SCANNERS, SHOP, lens

STAYS = "".join(f"RATE_{n} = {n}\n" for n in range(20))
TAX = "def tax(net):\n    return max(\n        net * 0.19,\n        1,\n    )\n"
FILES = SHOP | {"quality.md": lens(("Diff coverage", ">= 80%")), "shop/rates.py": STAYS + TAX}


def test_untested_code_may_move_but_not_be_edited(make_repo):
    repo = make_repo(FILES | {"validate.yaml": NO_SCANNERS})
    repo.write({"shop/rates.py": STAYS, "shop/tax.py": TAX})
    assert repo.run().exit == 0
    repo.write({"shop/tax.py": TAX.replace("0.19", "0.2")})
    assert (
        "shop/tax.py:2: not covered: line 2" in repo.run().finding(kind="gate-failed")["citation"]
    )
