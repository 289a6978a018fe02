import re

from tests.support import PROJECT

TEST = """
import unittest

from cart import total


class CartTest(unittest.TestCase):
    def test_sum(self):
        self.assertEqual(total([1, 2]), 3)
"""


def test_the_example_prints_what_the_page_shows(make_repo):
    page = (PROJECT / "docs/builder.md").read_text()
    profile, session = re.findall(r"```\w+\n(.*?)```", page, re.S)
    files = {"framework/domains/shop.md": profile, "cart.py": "total = sum\n", "test_cart.py": TEST}
    repo = make_repo(files)
    for step in session.split("$ ")[1:]:
        command, *shown = step.splitlines()
        printed = repo.command("bash", "-c", command).stdout.splitlines()
        assert set(shown) - {"..."} <= set(printed)
