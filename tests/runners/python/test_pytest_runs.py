import json
from pathlib import Path

import pytest

from tests.runners.python.shop import BROKEN_CART, CART, NO_SCANNERS, SHOP, activate, lens, outcomes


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


def test_each_kind_of_failure_is_cited_at_its_line(make_repo):
    repo = activate(make_repo(SHOP))
    repo.write(
        {
            "shop/tax.py": "def rate(region):\n    return {}[region]\n",
            "shop/typo.py": "x = 1\ndef broken(:\n",
            "tests/test_typo.py": "import shop.typo\n\ndef test_x():\n    assert shop.typo.x\n",
            "tests/test_tax.py": """
                import pytest
                from shop.tax import rate

                @pytest.fixture
                def database():
                    raise OSError("no database")

                @pytest.mark.parametrize("region", ["north pole", __file__])
                def test_rate(region):
                    assert rate(region[:5])

                def test_stored(database):
                    assert database

                def test_unknown(no_such_fixture):
                    assert no_such_fixture

                @pytest.mark.xfail(strict=True)
                def test_known_bug():
                    assert rate
            """,
        }
    )
    ran = repo.run()
    cited = {found["rule"]: found for found in ran.findings if found["id"] == "pytest"}
    assert {rule: found["location"] for rule, found in cited.items()} == {
        "tests/test_typo.py": "shop/typo.py:2",
        "tests/test_tax.py::test_rate[north pole]": "shop/tax.py:2",
        "tests/test_tax.py::test_rate[./tests/test_tax.py]": "shop/tax.py:2",
        "tests/test_tax.py::test_stored": "tests/test_tax.py:6",
        "tests/test_tax.py::test_unknown": "tests/test_tax.py:15",
        "tests/test_tax.py::test_known_bug": "tests/test_tax.py:18",
    }
    north = cited["tests/test_tax.py::test_rate[north pole]"]
    assert "KeyError: 'north'" in north["citation"]
    assert "1 failed in" in repo.command("bash", "-c", north["reproduce"]).stdout
    assert outcomes(repo)["tests/test_cart.py::test_total"] == "passed"


def test_a_broken_conftest_is_cited(make_repo):
    repo = activate(make_repo(SHOP))
    repo.write({"tests/conftest.py": "import os\nimport no_such_package\n"})
    assert repo.run().finding(id="pytest")["location"] == "tests/conftest.py:2"


def test_a_timeout_names_the_test(make_repo):
    check = "  - {check_id: unit, runner: python, timeout: 20}\n"
    hang = "import time\n\ndef test_hangs():\n    time.sleep(600)\n"
    repo = activate(
        make_repo(SHOP | {"validate.yaml": NO_SCANNERS + check, "tests/test_z.py": hang})
    )
    assert "in tests/test_z.py::test_hangs" in repo.run().finding(id="unit")["citation"]


def test_parallel_workers_reruns_and_subtests(make_repo):
    settings = "[pytest]\naddopts = -n2 --reruns 1 --cov=shop --junitxml=junit.xml\n"
    flaky = """
        import os, pathlib

        def test_flaky():
            mark = pathlib.Path(os.environ["MARK"])
            was_tried = mark.exists()
            mark.touch()
            assert was_tried
    """
    repo = activate(make_repo(SHOP | {"pytest.ini": settings, "tests/test_b.py": flaky}), "plugins")
    repo.env["MARK"] = f"{repo.root}.mark"
    repo.write({"quality.md": lens(("Coverage", "100%"))})
    ran = repo.run()
    assert ran.exit == 0, ran
    assert [note["rule"] for note in ran.notes] == ["tests/test_b.py::test_flaky"]
    measures = repo.result("pytest")["measures"]
    assert (measures["tests_total"], measures["tests_flaky"], measures["lines_covered"]) == (
        3,
        1,
        2,
    )
    assert not (repo.root / "junit.xml").exists()

    crash = "import os\n\ndef test_crash():\n    os.kill(os.getpid(), 9)\n"
    repo.write(
        {"tests/test_c.py": crash, "quality.md": None, "pytest.ini": "[pytest]\naddopts = -n1"}
    )
    assert repo.run().exit == 1
    assert outcomes(repo)["tests/test_c.py::test_crash"] == "failed"


def test_shards_add_up_to_the_whole(make_repo, tmp_path):
    other = "from shop import cart\n\ndef test_other():\n    assert cart.total([1]) == 1\n"
    repo = activate(make_repo(SHOP | {"tests/test_other.py": other}))
    folders = [str(tmp_path / name) for name in "ab"]
    counts = []
    for number, folder in enumerate(folders, 1):
        assert repo.run("--shard", f"{number}/2", "--out", folder).exit == 0
        shard = json.loads(Path(folder, "shard.json").read_text())
        counts.append(len(shard["attempts"]["pytest"]["evidence"]["tests"]))
    assert sorted(counts) == [1, 2]
    assert repo.validate("merge", *folders).exit == 0
    assert len(outcomes(repo)) == 3


def test_past_fifty_failures_each_is_still_cited_but_pytest_formats_no_more(make_repo):
    test = """
        import pytest


        @pytest.mark.parametrize("n", range(60))
        def test_n(n):
            assert n < 0
    """
    repo = activate(make_repo(SHOP))
    repo.write({"tests/test_many.py": test})

    assert "and 49 more" in repo.run().finding(location="tests/test_many.py:6")["citation"]
    assert repo.read(".validate/results/pytest.log").count("Traceback (most recent call last)") == 9
