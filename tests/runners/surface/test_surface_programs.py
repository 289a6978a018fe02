import pytest


def surface(kind, target="", checks=""):
    return {
        "validate.yaml": f"detect: false\n{checks}surface:\n  type: {kind}\n  target: {target}\n"
    }


def test_a_command_line_must_succeed(make_repo):
    repo = make_repo(surface("cli", "python tool.py | cat") | {"tool.py": "print('3 orders')\n"})
    assert repo.run().exit == 0
    assert repo.result("surface")["surface_check"] == "cli"

    repo.write({"tool.py": "orders = []\nprint(orders[0])\n"})
    finding = repo.run().finding(kind="surface-failed")

    assert finding["location"] == "tool.py:2"
    assert "IndexError" in finding["citation"]


@pytest.mark.parametrize("target", ["", "no-such-program --help"])
def test_a_command_that_cannot_run_leaves_the_surface_unmeasured(make_repo, target):
    ran = make_repo(surface("cli", target)).run()

    assert (ran.exit, [found["kind"] for found in ran.findings]) == (1, ["surface-unmeasured"])


@pytest.mark.parametrize(
    ("kind", "finding"), [("mobile", "surface-unknown-type"), ("library", "surface-unmeasured")]
)
def test_a_surface_with_no_probe_is_never_waived(make_repo, kind, finding):
    ran = make_repo(surface(kind, checks="checks: [{check_id: ok, command: 'true'}]\n")).run()

    assert (ran.exit, [found["kind"] for found in ran.findings]) == (1, [finding])


def test_a_library_is_measured_by_one_check_of_its_tests(make_repo):
    checks = """checks:
  - {check_id: docs, class: tests, command: 'true', cwd: docs}
  - {check_id: unit, class: tests, command: 'true'}
"""
    plan = make_repo(surface("library", checks=checks)).validate("plan", "--json").json

    assert [check["surface_check"] for check in plan["checks"]] == [None, "library"]


def test_a_declared_check_sets_the_surface_checks_options(make_repo):
    checks = "checks: [{check_id: try-it, runner: surface, timeout: 0.3}]\n"

    ran = make_repo(surface("cli", "sleep 600", checks)).run()

    assert ran.json["checks"]["total"] == 1
    assert "timed out" in ran.finding(id="try-it", kind="surface-unmeasured")["citation"]


def test_a_misspelt_mode_is_refused_at_its_check(make_repo):
    checks = "checks: [{check_id: a, runner: surface, options: {path: /, mode: devtool}}]\n"

    ran = make_repo(surface("web_dashboard", checks=checks)).run()

    assert ran.exit == 2
    assert ran.json["errors"][0].startswith("validate.yaml:2: `devtool` is no mode")


TALLY = """
    import argparse
    parser = argparse.ArgumentParser()
    parser.add_argument("action", choices=["split", "export"])
    parser.parse_args()
    print("MONTHLY TOTAL: 900")
    open("shares.csv", "w").write("300")
"""


def test_a_command_line_must_show_what_it_promises(make_repo):
    kept = "Monthly totals report, split, tally export, shares.csv, the share of each person"
    config = surface("cli", "python tally.py split")["validate.yaml"] + "  must_open: "
    files = {"tally.py": TALLY, ".gitignore": "*.csv\n"}
    repo = make_repo(files | {"validate.yaml": f"{config}[{kept}]\n"})
    ran = repo.run()
    assert (ran.exit, len(ran.notes)) == (0, 2), ran

    repo.write({"validate.yaml": f"{config}[{kept}, Yearly totals, refund]\n"})
    ran = repo.run()

    assert [(found["kind"], found["location"]) for found in ran.findings] == [
        ("surface-failed", "validate.yaml:2")
    ] * 2
    assert 'does not show "Yearly totals"\nMONTHLY TOTAL' in ran.findings[0]["citation"]
    assert '"refund", nor does its `--help`' in ran.findings[1]["citation"]
