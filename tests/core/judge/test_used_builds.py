"""Tests that start or read an ignored file prove nothing if it is older than its source."""

import pytest

from tests.core.commands import check, config
from validate_core.testing import require_tools

PYTEST = {"check_id": "unit", "runner": "python", "class": "tests"}
PROGRAM = {
    ".gitignore": "bin/\n__pycache__/\n",
    "till.c": '#include "rate.h"\nint main(void) { return RATE != 20; }\n',
    "rate.h": "#define RATE 20\n",
    "other.c": "int main(void) { return 0; }\n",
    "test_till.py": "import os\n\ndef test_runs():\n    assert os.system('bin/till') == 0\n",
}
BUILD = ("sh", "-c", "mkdir -p bin && cc -o bin/till till.c")


@pytest.mark.parametrize(
    ("declared", "source"), [(PYTEST, "rate.h"), (check("unit", "sh test.sh"), "till.c")]
)
def test_a_program_must_be_newer_than_its_own_sources(make_repo, declared, source):
    require_tools("cc")
    repo = make_repo(PROGRAM | {"test.sh": "bin/till\n", "validate.yaml": config(declared)})
    repo.command(*BUILD)
    repo.write({source: PROGRAM[source] + "\n"})
    assert repo.run().finding(kind="stale-build")["location"] == source
    repo.command(*BUILD)
    repo.write({"other.c": PROGRAM["other.c"] + "\n"})
    assert repo.run().exit == 0


def test_a_file_that_make_generates_must_be_newer_even_for_a_cached_pass(make_repo):
    require_tools("make")
    files = {
        ".gitignore": "rates.txt\n__pycache__/\n",
        "Makefile": "rates.txt: rates.csv\n\tcut -d, -f2 $< > $@\n",
        "rates.csv": "eu,20\n",
        "test_rates.py": "def test_rate():\n    assert open('rates.txt').read() == '20\\n'\n",
        "validate.yaml": config(PYTEST),
    }
    repo = make_repo(files)
    repo.command("make")
    repo.write({"rates.csv": "uk,20\n"})
    for _ in range(2):
        assert repo.run().finding(kind="stale-build")["reproduce"] == "make rates.txt"
    repo.command("make")
    assert repo.run().exit == 0


def test_a_copy_gets_a_front_ends_bundle_only_for_the_same_sources(make_repo):
    test = "def test_menu():\n    assert open('ui/dist/menu.js').read() == '1;'\n"
    files = {
        ".gitignore": "dist/\n__pycache__/\n",
        "ui/package.json": '{"scripts": {"build": "vite build"}}',
        "ui/menu.js": "1;",
        "test_page.py": test + "\n\ndef test_old():\n    assert len('a') == 1\n",
        "conftest.py": "open('ui/dist/menu.js').close()\n",
        "validate.yaml": config(PYTEST),
    }
    repo = make_repo(files)
    repo.write({"ui/dist/menu.js": "1;", "test_page.py": test})
    assert repo.run().exit == 0
    repo.write({"ui/dist/menu.js": "2;", "ui/menu.js": "2;"})
    assert not repo.run().finding(id="unit")["acceptable"]
