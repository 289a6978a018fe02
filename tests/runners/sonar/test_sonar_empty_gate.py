from tests.runners.sonar.stand_ins import issue
from tests.runners.sonar.test_sonar import project, sonar  # noqa: F401


def test_a_gate_that_judged_nothing_does_not_clear_the_changed_lines(project, sonar):  # noqa: F811
    sonar.gate, sonar.issues = {"status": "OK", "conditions": []}, [issue(1)]
    repo = project()
    assert repo.run().exit == 0

    sonar.issues.append(issue(2))
    found = repo.run().finding(kind="unchecked")
    assert found["location"] == "app.txt:2"
    assert repo.run("--accept", found["fingerprint"]).exit == 0

    sonar.instead = {"issues/search": (403, {})}
    assert "could not be read" in repo.run().finding(kind="unchecked")["citation"]
