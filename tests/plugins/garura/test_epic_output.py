"""An epic's folder is shared with the other steps, and lies in the way of the project's tools."""

from tests.plugins.garura.product import ISSUE, quick

TIDY = """\
  - check_id: tidy
    command: '[ -z "$(git ls-files --others)" ]'
"""


def test_no_check_sees_the_files_of_this_round_or_the_last(make_product):
    product = make_product(quick(checks=TIDY))
    product.write({"state.txt": "broken\n"})
    assert {found["id"] for found in product.run("--yes").findings}.isdisjoint({"tidy", "tree"})
    product.send_back()
    product.write({"state.txt": "fine\n"})
    assert product.run("--yes").exit == 0
    assert product.records == ["verdict-round-1.json", "verdict-round-2.json"]


def test_the_plan_can_be_read_at_the_checkpoint(make_product):
    product = make_product(quick(checks=TIDY))
    assert product.run().exit == 3
    assert product.load("context/plan/checks.yaml")["checks"]
    assert product.names("context/plan/proposals/gap-*.md")


def test_another_steps_files_in_the_context_are_kept_or_refused(make_product):
    theirs = {f"{ISSUE}/context/results/load.csv": "1,2\n", f"{ISSUE}/context/report.md": "Notes\n"}
    product = make_product(quick() | theirs)
    ran = product.run("--yes")
    assert ran.exit == 2 and "context/report.md: is not validate's own" in ran.stderr
    product.write({f"{ISSUE}/context/report.md": None})
    product.repo.commit()
    assert product.run("--yes").exit == 0
    assert product.repo.read(f"{ISSUE}/context/results/load.csv") == "1,2\n"
