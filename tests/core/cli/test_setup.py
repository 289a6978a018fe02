"""`validate init`, `doctor` and `plan`."""

from tests.core.commands import check, config

PROJECT = {"app.py": "def one():\n    return 1\n", "test_app.py": "def test_one():\n    pass\n"}


def test_init_writes_starters_whose_bars_are_all_bound_and_met(make_repo):
    repo = make_repo(PROJECT)
    assert repo.validate("init").exit == 0
    bars = repo.validate("plan", "--json").json["bars"]
    assert {"tests", "lint"} <= {bar["id"] for bar in bars}
    assert all(bar["checks"] for bar in bars)
    assert repo.run().exit == 0


def test_init_measures_the_project_and_writes_only_what_it_meets(make_repo):
    files = {
        "app.py": "def one():\n    return 1\n\n\ndef two():\n    return 2\n",
        "test_app.py": "import app\n\n\ndef test_one():\n    assert app.one() == 1\n",
    }
    repo = make_repo(files)
    assert repo.validate("init").exit == 0
    rows = repo.read("quality.md").partition("<!--")[0]
    assert "| Coverage | at least 70% |" in rows
    assert "| Changed lines | at least 80% covered |" in rows
    assert "| Complexity | at most 10 per function |" in rows
    assert repo.run().exit == 0
    repo.write({"app.py": files["app.py"].replace("return 2", "return 1 + 1")})
    assert repo.run().finding(id="changed-lines")["kind"] == "gate-failed"


def test_init_on_an_unknown_stack_plans_but_does_not_validate(make_repo):
    repo = make_repo({"README": "words\n"})
    repo.validate("init")
    assert repo.validate("plan").exit == 0
    assert "Put the command" in repo.run().finding(kind="check-failed")["citation"]


def test_init_overwrites_nothing(make_repo):
    own = config(check("a"))
    repo = make_repo({"validate.yml": own})
    assert "kept validate.yml" in repo.validate("init").stdout
    assert repo.git("status", "--porcelain").split() == ["??", "measure.md", "??", "quality.md"]


def test_doctor_says_what_is_missing_and_installs_nothing(make_repo):
    lacking = check("b", "frob", tool_bins=["frob"], install="touch installed")
    repo = make_repo({"validate.yaml": config(check("a"), lacking)})
    ran = repo.validate("doctor")
    assert ran.exit == 1
    assert "frob: touch installed" in ran.stdout
    assert not (repo.root / "installed").exists()
    repo.write({"validate.yaml": config(check("a"))})
    assert repo.validate("doctor").exit == 0


def test_plan_gives_each_checks_reason_and_runs_none(make_repo):
    declared = config(check("a", "touch ran"), detect=True)
    repo = make_repo({**PROJECT, "validate.yaml": declared})
    checks = repo.validate("plan", "--json").json["checks"]
    assert {"command", "pytest"} <= {each["tool"] for each in checks}
    assert all(each["reason"] for each in checks)
    assert repo.git("status", "--porcelain", "--ignored") == ""


def test_the_help_cuts_no_summary_short(make_repo):
    commands = make_repo({}).validate("--help").stdout.partition("Commands:")[2]
    assert "doctor" in commands
    assert "..." not in commands


def test_a_plan_asks_for_a_value_only_where_the_bar_needs_one(make_repo):
    rows = ("No cent is lost or invented", "sessions expire in under 30 minutes", "p95 < 200 ms")
    table = "".join(f"| Row {n} | {row} | `a` |\n" for n, row in enumerate(rows))
    lens = f"## Gates\n\n| Dimension | Bar | How checked |\n|---|---|---|\n{table}"
    repo = make_repo({"validate.yaml": config(check("a")), "quality.md": lens})
    assert [bar["explanation"] for bar in repo.validate("plan", "--json").json["bars"]] == [
        "check `a` must pass",
        "check `a` must pass; a value, if one is reported, must be < 30 min",
        "check `a` must pass; the value reported must be < 200 ms",
    ]
