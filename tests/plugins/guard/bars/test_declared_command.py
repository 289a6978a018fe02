"""Declaring the project's real test command, where the detected one fails at the base too."""

import json

import pytest

from tests.plugins.guard.guarding import by_file

TESTS = "\n\ndef test_label():\n    assert {0}\n\n\ndef test_sign():\n    assert {0}\n"
CURRENCY = 'os.environ["SHOP_CURRENCY"]'
PROJECTS = {
    "in each test": "import os\n" + TESTS.format(CURRENCY),
    "on import": f"import os\n\nSIGN = {CURRENCY}\n" + TESTS.format("SIGN"),
}


@pytest.mark.parametrize("source", PROJECTS.values(), ids=PROJECTS)
@pytest.mark.parametrize(
    ("arguments", "rule"), [("", "(check-removed)"), ("-k label", "check-removed")]
)
def test_it_must_pass_every_test_that_the_guess_fails(make_repo, source, arguments, rule):
    repo = make_repo({"test_shop.py": source})
    command = f"SHOP_CURRENCY=EUR pytest {arguments}"
    check = {"check_id": "unit", "runner": "python", "class": "tests", "command": command}
    repo.write({"validate.yaml": json.dumps({"checks": [check]})})
    assert by_file(repo.run())["validate.yaml"] == rule
