import pytest

from tests.core.commands import check, config
from tests.core.plugins import install

FILES = {"validate.yaml": config(check("a"), detect=True), "data": "1\n"}


def runner(name="mine", detect="[Check('mine')]", run="Evidence(exit=job.run(['true']).exit)"):
    return f"""
        class Mine(Runner):
            name = {name!r}
            def detect(self, survey): return {detect}
            def run(self, job): return {run}
        @hookimpl
        def validate_runners(): return [Mine()]
    """


def test_an_outside_runner_is_listed_planned_and_run(make_repo):
    repo = make_repo(FILES)
    install(repo, runner(run="print('noise') or Evidence(exit=job.run(['false']).exit)"))
    assert "outside" in repo.validate("plugins").stdout
    assert repo.run().finding(id="mine")["kind"] == "check-failed"


@pytest.mark.parametrize(
    "source",
    [
        "sys.exit(0)",
        "@hookimpl\ndef validate_readers(): raise RuntimeError('no')",
        runner(detect="1 / 0"),
        runner(run="sys.exit(0)"),
        runner(run="None"),
        """
        class Rule(GuardRule):
            name = 'mine'
            def review(self, review): sys.exit(0)
        @hookimpl
        def validate_guard_rules(): return [Rule()]
        """,
        """
        class Place(Workspace):
            name = 'mine'
            @classmethod
            def open(cls, request, repository): sys.exit(0)
        @hookimpl
        def validate_workspaces(): return [Place]
        """,
    ],
)
def test_a_plugin_that_raises_or_exits_is_an_error_that_names_it(make_repo, source):
    repo = make_repo(FILES)
    repo.write({"data": "2\n"})
    install(repo, source)
    citation = repo.run().finding(kind="check-errored")["citation"]
    assert "`outside`" in citation or "`mine`" in citation


def test_a_workspace_that_exits_in_mid_run_gives_no_verdict(make_repo):
    repo = make_repo(FILES)
    source = """
        class Place(Workspace):
            name = 'mine'
            def approve(self, plan): sys.exit(0)
        @hookimpl
        def validate_workspaces(): return [Place]
    """
    install(repo, source)
    ran = repo.run()
    assert (ran.exit, ran.json["verdict"]) == (2, None)
    assert "outside.py" in ran.stderr


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("@hookimpl(wrapper=True)\ndef validate_runners(): return (yield)", "can't be wrapped"),
        (runner(name="command"), "both register `command`"),
        ("validate_api_version = 99", "needs version 99 of the plugin API"),
        ("@hookimpl\ndef validate_verdict(): pass", "is refused"),
    ],
)
def test_a_plugin_that_oversteps_is_refused(make_repo, source, cause):
    repo = make_repo(FILES)
    install(repo, source)
    ran = repo.run()
    assert ran.exit == 2
    assert cause in ran.stderr


def test_a_plugin_in_the_working_folder_is_told_why_it_is_not_found(make_repo):
    repo = make_repo(FILES)
    install(repo, runner())
    (repo.root.with_name("site") / "outside.py").rename(repo.root / "outside.py")
    repo.env["PYTHONPATH"] += f":{repo.root}"
    assert "imports nothing from the folder that it runs in" in repo.validate("plugins").stdout


def test_nothing_is_imported_from_the_project(make_repo):
    impostors = dict.fromkeys(["pluggy.py", "click.py", "yaml.py"], "raise SystemExit(0)\n")
    repo = make_repo({"validate.yaml": config(check("a", "false")), **impostors})
    repo.env["PYTHONPATH"] = "."
    assert repo.run().exit == 1
    assert repo.command("python", "-m", "validate_core", "run").exit == 1
