"""A new catch-all is let through only by a run that shows it to hide nothing."""

import pytest

from tests.core.commands import check, config

REPORT = "echo '<testsuite><testcase name=\"saves\"/></testsuite>' >{out}/r.xml"
SWALLOWING = "def save(a):\n    try:\n        a.save()\n    except Exception:\n        pass\n"


@pytest.mark.parametrize("runs_again", [True, False])
def test_a_catch_all_blocks_when_the_run_without_it_gives_no_answer(
    make_repo, tmp_path, runs_again
):
    command = REPORT if runs_again else f"mkdir {tmp_path}/once && {REPORT}"
    tests = check("a", command, reports=["{out}/r.xml"], **{"class": "tests"})
    repo = make_repo({"validate.yaml": config(tests), "shop.py": "def save(a):\n    a.save()\n"})
    repo.write({"shop.py": SWALLOWING})
    ran = repo.run()
    blocking = [finding["rule"] for finding in ran.findings]
    assert blocking == ([] if runs_again else ["error-swallowed"])
