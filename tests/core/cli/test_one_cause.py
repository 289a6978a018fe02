"""What the terminal and the reports show as one thing to fix, and what their verdict line says."""

import json

LENS = """
    ## Gates

    | Dimension | Bar | How checked |
    |---|---|---|
    | Tests | 0 failing tests | CI |
    | Halving | holds | `test_price.py::test_halves` |
"""
PRICE = "def half(cents):\n    return cents // 2\n"
SHOP = {
    "price.py": PRICE,
    "test_price.py": "from price import half\n\n\ndef test_halves():\n    assert half(10) == 5\n",
    "quality.md": LENS,
}


def test_the_bars_that_a_failing_test_misses_stand_under_it(make_repo):
    repo = make_repo(SHOP)
    repo.write({"price.py": PRICE.replace("// 2", "// 3")})

    shown = repo.validate("run").stdout

    assert shown.splitlines()[-1].startswith("fix_required: 1 finding, "), shown
    assert shown.count("     bar: ") == 2
    markdown, page = repo.read(".validate/report.md"), repo.read(".validate/report.html")
    assert (markdown.count("- Bar: "), "\n2. " in markdown) == (2, False)
    assert (page.count("<article"), page.count("<dt>Bar</dt>")) == (1, 2)
    assert len(json.loads(repo.read(".validate/verdict.json"))["findings"]) == 3


def test_a_bar_that_the_fix_will_not_meet_is_a_thing_of_its_own(make_repo):
    skipped = "import pytest\n\n\n@pytest.mark.skip\ndef test_later():\n    assert 1\n"
    lens = LENS + "    | Skips | no skipped tests | CI |\n"
    repo = make_repo({**SHOP, "test_later.py": skipped, "quality.md": lens})
    repo.write({"price.py": PRICE.replace("// 2", "// 3")})

    shown = repo.validate("run").stdout

    assert "2. quality.md:7" in shown
    assert shown.splitlines()[-1].startswith("fix_required: 2 findings, "), shown


def test_a_pass_on_scanners_alone_says_that_no_tests_ran(make_repo):
    repo = make_repo({"price.py": PRICE})
    repo.write({"price.py": PRICE + "\n\nCENT = 1\n"})

    ran = repo.validate("run")

    assert ran.exit == 0, ran
    assert ran.stdout.splitlines()[-1].endswith("no tests ran")
    assert repo.read(".validate/report.md").splitlines()[0].endswith("validated (no tests ran)")
    assert "validated (no tests ran)" in repo.read(".validate/report.html")
    repo.write({"test_price.py": SHOP["test_price.py"]})
    assert "no tests" not in repo.validate("run").stdout


def test_accepting_a_failure_does_not_pass_the_check_that_it_held_back(make_repo):
    checks = [
        {"check_id": "unit", "runner": "python", "class": "tests"},
        {"check_id": "deploy", "command": "false", "needs": ["unit"]},
    ]
    config = json.dumps({"detect": False, "checks": checks})
    broken = {"price.py": PRICE.replace("// 2", "// 3"), "test_price.py": SHOP["test_price.py"]}
    repo = make_repo({**broken, "validate.yaml": config})
    repo.write({"notes.txt": "later"})

    ran = repo.run("--accept", repo.run().finding(id="unit")["fingerprint"])

    assert (ran.exit, [found["id"] for found in ran.findings]) == (1, ["deploy"])
