"""An old finding stays old through edits and renames, and lends its age to no other."""

import pytest

from tests.core.commands import config

SETTINGS = """
    line-length = 60
    [lint]
    select = ["B006", "C901", "E501", "E711", "E722", "F401", "F821", "I001", "PLR2004", "S307"]
    mccabe.max-complexity = 2
"""
RUFF = {"validate.yaml": config({"check_id": "ruff", "runner": "lint"}), "ruff.toml": SETTINGS}
BRANCHY = "def rate(a):\n    if a:\n        return 1\n    if -a:\n        return 2\n    return 3\n"
GUARDED = "def {}():\n    try:\n        {}\n    except{}:\n        pass\n"
DEFAULT = "def join(a, parts=[]):\n    return a.join(parts)\n"
LONG = "def f(a, b):\n    return a.something_with_a_long_name(b, 1) + b.another_long_name(a, 2)\n"


def brought(make_repo, before, after, files=RUFF, path="shop.py"):
    repo = make_repo(files | {path: before})
    repo.write(after if isinstance(after, dict) else {path: after})
    ran = repo.run()
    assert ran.findings or any(note["kind"] == "old-finding" for note in ran.notes), ran
    return [f"{found['location']} {found['rule']}" for found in ran.findings]


@pytest.mark.parametrize(
    ("before", "old", "new"),
    [
        (DEFAULT, "(a, parts=[])", "(a: str, parts: list[str] = []) -> str"),
        (DEFAULT, "(a, parts=[])", "(first, a, b=0, parts=[])"),
        (DEFAULT, "(a, parts=[])", "(\n    a,\n    parts=[],\n    last=None,\n)"),
        (DEFAULT, "def join", "def joined"),
        (BRANCHY, "rate", "price"),
        (BRANCHY, "rate(a):", "price(a, b):\n    if b:\n        return 0"),
        (LONG, "1) + b.another_long_name(a, 2", "10) + b.another_long_name(a, 20"),
        ("def f(a):\n    return a == None\n", "None", "None  # Unset."),
        ("def f(a):\n    return a == None\n", "a)", "a, b)"),
        ("def f(text):\n    return eval(text)\n", "text", "source"),
        ("def f(a):\n    return eval(a)\n", "return eval(a)", "b = eval(a)\n    return b"),
        ("import re\nimport os\n\nos, re\n", "import re\n", "import sys as sys\nimport re\n"),
    ],
)
def test_an_edit_does_not_bring_the_finding_on_its_line(make_repo, before, old, new):
    after = before.replace(old, new) + ("sys\n" if "sys" in new else "")
    assert brought(make_repo, before, after) == []


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("import os\n", "import re\n", "1 F401"),
        ("import os, re\n\nre\n", "import os, re\n\nos\n", "1 F401"),
        ("def f(a):\n    return g(a)\n", "def f(a):\n    return h(a)\n", "2 F821"),
        ("def f(a):\n    return a > 17\n", "def f(a):\n    return a > 21\n", "2 PLR2004"),
        ("def f(a=[], b=None):\n    pass\n", "def f(a=None, b={}):\n    pass\n", "1 B006"),
        (DEFAULT, "def split(a, parts=[]):\n    return a.split()\n", "1 B006"),
        (
            "def f(a, b):\n    return a == None\n",
            "def f(a, b):\n    return a is None or b == None\n",
            "2 E711",
        ),
        (
            "def f(a, b):\n    assert a == None\n",
            "def f(a, b):\n    assert b == None\n    assert a is None\n",
            "2 E711",
        ),
        (
            "def f(a, b):\n    print(eval(a, {}, None))\n",
            "def f(a, b):\n    print(int(a))\n    print(eval(b, {}, None))\n",
            "3 S307",
        ),
        (
            "def f(setting):\n    return eval(setting.strip())\n\n\ndef g(setting):\n    pass\n",
            "def f(setting):\n    return int(setting.strip())\n\n\n"
            "def g(setting):\n    return eval(setting.strip())\n",
            "6 S307",
        ),
        (
            "def f(a, b):\n    return eval(a), int(b)\n",
            "def f(a, b):\n    return int(a), eval(b)\n",
            "2 S307",
        ),
        (
            GUARDED.format("f", "f()", "") + "def g():\n    g()\n",
            GUARDED.format("f", "f()", " OSError") + GUARDED.format("g", "g()", ""),
            "9 E722",
        ),
        (
            BRANCHY,
            BRANCHY.replace("rate", "tax").replace("a:", "a % 1:").replace("n ", "n -"),
            "1 C901",
        ),
    ],
)
def test_a_finding_in_the_place_of_a_fixed_one_is_new(make_repo, before, after, expected):
    assert brought(make_repo, before, after) == [f"shop.py:{expected}"]


def test_a_finding_moves_with_its_function_even_if_its_line_is_edited(make_repo):
    stays = "".join(f"def stays_{n}():\n    return {n}\n" for n in range(9))
    moves = GUARDED.format("f", "f()", "") + DEFAULT
    change = {"shop.py": stays, "text.py": moves.replace("[])", "[]) -> str")}
    assert brought(make_repo, stays + moves, change) == []


def test_a_type_error_follows_a_renamed_function_but_not_to_another_argument(make_repo):
    files = {
        "validate.yaml": config({"check_id": "mypy", "runner": "python", "class": "lint"}),
        "mypy.ini": "[mypy]\n",
    }
    before = 'def area(a: int, b: int) -> int:\n    return a * b\n\n\narea("1", 2)\n'
    assert brought(make_repo, before, before.replace("area", "size"), files) == []
    swapped = before.replace('"1", 2', '1, "2"')
    assert brought(make_repo, before, swapped, files) == ["shop.py:5 arg-type"]


CONSTANT = "def limit():\n    formula = '2 * 8'\n    return eval(formula)\n"


@pytest.mark.parametrize(
    ("start", "expected"),
    [
        ("def limit(form):\n    formula = form['sum']\n    print(formula)\n", []),
        ("def most():\n    formula = '2 * 8'\n    print(1)\n    print(2)\n", []),
        ("def limit():\n    return worked_out('2 * 8')\ndef worked_out(formula):\n", []),
        ("def answer(form):\n    formula = form['sum']\n    print(form)\n", ["shop.py:4 S307"]),
    ],
)
def test_a_line_that_git_keeps_is_new_only_in_an_unrelated_function(make_repo, start, expected):
    assert brought(make_repo, CONSTANT, start + "    return eval(formula)\n") == expected
