"""A finding's command fails while the bug is there, and passes once it is fixed."""

import json

import pytest

from tests.runners.python.shop import BROKEN_CART, CART, SHOP, activate

NEEDS_VARIABLE = {"check_id": "unit", "runner": "python", "command": "RATE=20 python -m pytest"}


@pytest.mark.parametrize(
    "files",
    [
        {"pytest.ini": "[pytest]\naddopts = --cov=shop --cov-fail-under=100\n"},
        {
            "pytest.ini": "[pytest]\naddopts = --cov=shop --cov-config=floor.ini\n",
            "floor.ini": "[report]\nfail_under = 100\n",
        },
        {
            "validate.yaml": json.dumps({"detect": False, "checks": [NEEDS_VARIABLE]}),
            "conftest.py": 'import os\n\nRATE = os.environ["RATE"]\n',
        },
    ],
)
def test_the_command_passes_once_fixed(make_repo, files):
    more = {
        "shop/tax.py": "def rate():\n    return 20\n",
        "tests/test_tax.py": "from shop.tax import rate\n\n\ndef test_rate():\n    assert rate()\n",
    }
    repo = activate(make_repo(SHOP | more | files), "plugins")
    repo.write({"shop/cart.py": BROKEN_CART})

    command = repo.run().findings[0]["reproduce"]

    assert repo.command("bash", "-c", command).exit == 1
    repo.write({"shop/cart.py": CART})
    again = repo.command("bash", "-c", command)
    assert again.exit == 0, again
