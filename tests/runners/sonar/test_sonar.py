import os
import socket

import pytest

from tests.core.commands import check, config
from tests.runners.lint.checks import cited, lens, lens_of, only, planned
from tests.runners.lint.loopback import serving
from tests.runners.sonar.stand_ins import KEY, SCANNER, TOKEN, Sonar, condition, issue
from validate_core.api import Wording, installed_measures
from validate_runners.sonar.settings import parse_properties

PROPERTIES = "sonar-project.properties"
FAILED = {
    "status": "ERROR",
    "conditions": [condition("new_security_rating", "GT", "1", "3", "ERROR")],
}


@pytest.fixture
def sonar():
    server = Sonar()
    with serving(server) as server.url:
        yield server


@pytest.fixture
def project(make_repo, sonar, tmp_path):
    scanner = tmp_path / "bin/sonar-scanner"
    scanner.parent.mkdir()
    scanner.write_text(SCANNER)
    scanner.chmod(0o755)

    def make(files=None, folder="."):
        settings = f"sonar.projectKey={KEY}\nsonar.host.url={sonar.url}/\n"
        own = {f"{folder}/{PROPERTIES}": settings, f"{folder}/app.txt": "old\n"}
        repo = make_repo({**own, ".gitignore": "target/\n", **(files or {})})
        repo.write({f"{folder}/app.txt": "old\nnew\n"})
        repo.env = {name: value for name, value in repo.env.items() if "SONAR" not in name}
        repo.env |= {
            "SONAR_TOKEN": TOKEN,
            "PATH": f"{scanner.parent}{os.pathsep}{repo.env['PATH']}",
        }
        return repo

    return make


def test_it_waits_for_this_analysis_and_reports_its_measures(project, sonar):
    sonar.states = ["PENDING", "IN_PROGRESS", "SUCCESS"]
    sonar.issues = [issue(1), issue(2)]
    repo = project(lens("Sonar", "quality gate passes"))
    ran = repo.run()
    assert ran.exit == 0, ran
    assert cited(ran.notes) == {("app.txt:2", "text:S1")}
    measures = repo.result("sonar")["measures"]
    assert {name: value for name, value in measures.items() if name != "duration_s"} == {
        "sonar_gate": "OK",
        "sonar_coverage": 71.5,
        "sonar_new_bugs": 0,
        "sonar_new_violations": 2,
        "sonar_new_duplicated_lines_density": 0.5,
        "sonar_issues": 2,
    }
    assert "INFO token ***" in repo.read(".validate/results/sonar.log")
    sonar.gate = FAILED
    assert repo.run().exit == 1


def test_bars_on_its_own_metrics_get_them_with_what_lies_behind_them(project, sonar):
    sonar.metrics = {"bugs": "1", "reliability_rating": "3.0", "sqale_debt_ratio": "0.4"}
    sonar.metrics |= {"security_hotspots_reviewed": "50.0", "new_security_hotspots": "0"}
    sonar.issues = [issue(1, kind="BUG"), issue(1, ".gitignore")]
    sonar.hotspots = [{"ruleKey": "S2", "message": "Look.", "component": f"{KEY}:app.txt"}]
    bars = lens_of(
        ("Sonar", "no bugs, coverage ≥ 70%"),
        ("Hotspots", "all reviewed"),
        ("New hotspots", "100% reviewed"),
        ("Technical debt ratio", "under 5%"),
        ("Reliability", "`sonar_reliability_rating` ≤ 1"),
        ("Code smells", "at most 10"),
    )
    repo = project(bars)
    kinds = {
        each["id"]: each["kind"] for each in repo.run().findings if each["id"] != "reliability"
    }
    assert kinds == {
        "sonar": "gate-failed",
        "hotspots": "gate-failed",
        "code-smells": "gate-unmeasured",
    }
    result = repo.result("sonar")
    assert result["measures"]["sonar_reliability_rating"] == 3
    assert {(s["measure"], s["place"]["path"], s["name"]) for s in result["samples"]} == {
        ("sonar_bugs", "app.txt", "text:S1: Mend it."),
        ("sonar_sqale_debt_ratio", ".gitignore", "text:S1: Mend it."),
        ("sonar_reliability_rating", "app.txt", "text:S1: Mend it."),
        ("sonar_security_hotspots_reviewed", "app.txt", "S2: Look."),
    }
    assert "security_rating" not in str(sonar.asked)


@pytest.mark.parametrize(
    ("words", "measures"),
    [
        ("reliability rating", ["sonar_reliability_rating"]),
        ("maintainability new better", ["sonar_new_maintainability_rating"]),
        ("security review rating", ["sonar_security_review_rating"]),
        ("sonar coverage", []),
    ],
)
def test_a_letter_asks_for_a_rating(words, measures):
    select = installed_measures()["sonar_sqale_rating"].topic.select
    assert select(Wording(frozenset(words.split()), "number", "grade")) == measures


def test_no_other_check_is_given_the_token(project):
    other = check("other", 'test -z "$SONAR_TOKEN"')
    repo = project({"validate.yaml": config(other, detect=True)})
    ran = repo.run()
    assert (ran.exit, repo.result("other")["status"]) == (0, "pass"), ran
    assert "INFO token ***" in repo.read(".validate/results/sonar.log")
    repo.env["SONAR_TOKEN"] += "-renewed"
    assert repo.validate("status").exit == 0


def test_a_failed_gate_cites_its_condition_and_the_changes_issues_on_any_page(project, sonar):
    sonar.be_old()
    sonar.gate, sonar.issues = FAILED, [*[issue(1)] * 700, issue(2), *[issue(1)] * 10_000]
    ran = project(folder="api").run()
    assert "is C, worse than A" in ran.finding(rule="new_security_rating")["citation"]
    assert ran.finding(rule="text:S1")["location"] == "api/app.txt:2"
    assert "only 10000 of its 10701" in str(ran.notes)


def test_an_issue_that_failed_the_gate_from_an_untouched_line_is_cited(project, sonar):
    sonar.gate, sonar.issues = FAILED, [issue(1, is_new=True), issue(1, ".gitignore")]
    assert project().run().finding(rule="text:S1")["location"] == "app.txt:1"


def test_a_small_change_is_held_to_the_conditions_that_sonar_waives(project, sonar):
    waived = condition("new_coverage", "LT", "80", "0.0", "OK")
    sonar.gate = {"status": "OK", "ignoredConditions": True, "conditions": [waived]}
    assert "0.0, below 80" in project().run().finding(rule="new_coverage")["citation"]
    assert project(only("sonar", "scan", options={"small_changes": "waive"})).run().exit == 0


def test_the_gate_stands_where_its_details_cannot_be_read(project, sonar):
    sonar.instead = {"issues/search": (403, {}), "measures/component": (200, {})}
    ran = project().run()
    assert ran.exit == 0 and str(ran.notes).count("could not be read") == 2


@pytest.mark.parametrize(
    ("path", "answer", "exit_code", "said"),
    [
        ("ce/task", (503, b""), 3, "HTTP 503"),
        ("ce/task", (200, b"<html>Back soon"), 3, "not with JSON"),
        ("ce/task", (401, b""), 1, "SONAR_TOKEN"),
        ("ce/task", (200, {"task": {"status": "FAILED", "errorMessage": "Full"}}), 1, "Full"),
        ("ce/task", (200, {"task": {"status": "CANCELED"}}), 1, "CANCELED"),
        ("qualitygates/project_status", (200, {}), 3, "projectStatus"),
        ("qualitygates/project_status", (200, {"projectStatus": {"status": "NONE"}}), 1, "NONE"),
        ("issues/search", (503, b""), 3, "HTTP 503"),
    ],
)
def test_no_answer_is_never_a_pass(project, sonar, path, answer, exit_code, said):
    sonar.instead[path] = answer
    ran = project().run()
    assert ran.exit == exit_code
    assert said in ran.finding(kind="check-errored")["citation"]


def test_a_queue_that_never_moves_is_the_services_fault(project, sonar):
    sonar.states = ["PENDING"]
    ran = project(only("sonar", "scan", timeout=4)).run()
    assert ran.exit == 3 and "had not processed" in ran.json["errors"][0]


def test_a_scanner_that_fails_is_an_outage_only_if_the_server_is_down(project):
    repo = project()
    repo.env["SCAN_EXIT"] = "1"
    assert "nothing was sent" in repo.run().finding(owner="environment")["citation"]
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        repo.env["SONAR_HOST_URL"] = f"http://127.0.0.1:{closed.getsockname()[1]}"
        assert repo.run().exit == 3


def test_a_command_of_the_projects_must_upload_in_this_run(project):
    repo = project(only("sonar", "scan", command="sonar-scanner"))
    assert repo.run().exit == 0
    repo.env["SCAN_EXIT"] = "0"
    assert (repo.root / "target/sonar/report-task.txt").exists()
    assert "uploaded no analysis" in repo.run().finding(kind="check-errored")["citation"]


def test_the_token_goes_only_to_the_configured_host(project, sonar):
    other = Sonar()
    with serving(other) as elsewhere:
        repo = project()
        repo.env["RECEIPT_URL"] = elsewhere
        assert repo.run().exit == 0
        sonar.instead["ce/task"] = (302, b"", ("Location", f"{elsewhere}/api/ce/task?id=task-2"))
        assert "redirect" in repo.run().finding(kind="check-errored")["citation"]
        for key in ("sonar.host.url", "sonar.scanner.apiBaseUrl"):
            repo.write({PROPERTIES: f"sonar.host.url={sonar.url}\n{key}={elsewhere}\n"})
            assert "this change" in repo.run().finding(kind="check-errored")["citation"]
    assert not other.asked


def test_modules_and_fixtures_are_no_projects_of_their_own(make_repo):
    repo = make_repo({f"{f}/{PROPERTIES}": "" for f in ("a", "a/module", "b", "tests/sample")})
    assert set(planned(repo, "sonar")) == {"sonar.a", "sonar.b"}


def test_properties_are_read_as_java_reads_them():
    text = "# a=1\\\r\n b : x\\:y\r\nc=1,\\\r\n  2\n! d\ne \\u00e9\nf=C\\:\\\\\ng"
    assert parse_properties(text) == {"b": "x:y", "c": "1,2", "e": "é", "f": "C:\\", "g": ""}
