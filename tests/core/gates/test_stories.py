"""Lenses in a real repository, through the command line."""

import json

import pytest

from tests.core.gates.judging import GATES, METRICS

JUNIT = """<testsuite name="pytest">
<testcase classname="tests.test_pay" name="test_admin"/>
<testcase classname="tests.test_pay" name="test_staff"><skipped message="later"/></testcase>
</testsuite>"""


def config(*checks):
    return json.dumps({"detect": False, "checks": checks})


def reporting(check_id, source, **more):
    return {
        "check_id": check_id,
        "command": f"cp {source} {{out}}/report",
        "reports": ["{out}/report"],
    } | more


def lcov(*hits):
    entries = "".join(f"DA:{line},{hit}\n" for line, hit in enumerate(hits, 1))
    return f"SF:shop.c\n{entries}end_of_record\n"


BENCH = {"check_id": "bench", "command": 'cat measured.txt >> "$VALIDATE_MEASURES"'}
OK = {"check_id": "ok", "command": "true"}


def kinds(ran):
    return {finding["id"]: finding["kind"] for finding in ran.findings}


def gates_of(repo):
    return {gate["id"]: gate for gate in json.loads(repo.read(".validate/gates-map.json"))["gates"]}


def test_green_checks_do_not_validate_a_missed_or_unmeasured_target(make_repo):
    rows = "| P95 latency | 400 ms | 200 ms | bench |\n| Throughput | | ≥ 1,000 rps | |\n"
    files = {"validate.yaml": config(BENCH), "measure.md": METRICS + rows + "| Leaks | | zero | |"}
    repo = make_repo(files)
    repo.write({"measured.txt": "p95 latency=0.21 s\nthroughput=999\n"})
    ran = repo.run()
    assert (ran.exit, ran.json["checks"]["passed"]) == (1, 1)
    assert kinds(ran) == {
        "p95-latency": "benchmark-above-ceiling",
        "throughput": "benchmark-below-floor",
        "leaks": "benchmark-unmeasured",
    }
    assert "210 ms" in ran.finding(id="p95-latency")["citation"]
    assert ran.finding(id="leaks")["location"] == "measure.md:7"

    repo.write({"measured.txt": "P95_LATENCY=0.2 s\nthroughput=1,000\nleaks=0\n"})
    assert repo.run().exit == 0
    assert {gate["status"] for gate in gates_of(repo).values()} == {"met"}


def test_the_advice_for_an_unbound_row_binds_it(make_repo):
    row = "| Security | only admins see salaries | scan |\n"
    repo = make_repo({"validate.yaml": config(OK | {"class": "scan"}), "quality.md": GATES + row})
    advice = repo.run().finding(kind="gate-unmeasured")["advice"].splitlines()
    lines = "\n".join(line[2:] for line in advice if line.startswith("  "))
    repo.git("checkout", "-q", "main")
    repo.commit({"validate.yaml": lines.replace("<a command", "exit 0 #")})
    assert repo.run().exit == 0


def test_coverage_of_two_checks_is_joined_and_never_rounded(make_repo):
    checks = [reporting(name, f"{name}.info", **{"class": "coverage"}) for name in ("a", "b")]
    repo = make_repo(
        {
            "validate.yaml": config(*checks),
            "quality.md": GATES + "| Coverage | ≥ 66.67% | |\n",
            "shop.c": "a();\nb();\nc();\n",
            "a.info": lcov(1, 0, 0),
            "b.info": lcov(0, 1, 0),
        }
    )
    citation = repo.run().finding(kind="gate-failed")["citation"]
    assert "66.66% (2 of 3 lines)" in citation
    assert "shop.c:3" in citation

    repo.write({"b.info": lcov(0, 1, 1)})
    assert repo.run().exit == 0
    assert kinds(repo.run("--only", "b", "--no-cache"))["coverage"] == "gate-unmeasured"


def test_a_skipped_or_absent_test_is_not_evidence(make_repo):
    rows = "".join(
        f"| {name} | pay is private | `tests/test_pay.py::test_{name}` |\n"
        for name in ("admin", "staff", "guest")
    )
    repo = make_repo(
        {
            "validate.yaml": config(reporting("unit", "junit.xml", **{"class": "tests"})),
            "quality.md": GATES + rows + "| Tests | all pass | CI |\n",
            "tests/test_pay.py": "",
            "junit.xml": JUNIT,
        }
    )
    assert kinds(repo.run()) == {"staff": "gate-unmeasured", "guest": "gate-unmeasured"}


def test_old_findings_break_only_an_absolute_bar(make_repo):
    report = '<checkstyle><file name="a.c"><error line="1" source="R"/></file></checkstyle>'
    rows = "| Lint | 0 errors | |\n| New lint | no new errors | |\n"
    check = reporting("style", "lint.xml", **{"class": "lint"})
    files = {"validate.yaml": config(check), "quality.md": GATES + rows, "lint.xml": report}
    repo = make_repo(files | {"a.c": "a();\n"})
    repo.write({"notes.txt": "x"})
    ran = repo.run()
    assert kinds(ran) == {"lint": "gate-failed"}
    assert "a.c:1" in ran.finding(id="lint")["citation"]


def test_a_command_in_a_row_runs_with_no_config(make_repo):
    row = "| Docs | no stale notes | run `! cat notes.txt \\| grep TODO` |\n"
    repo = make_repo({"quality.md": GATES + row, "notes.txt": "fine\n"})
    assert repo.run().exit == 0
    repo.write({"notes.txt": "TODO\n"})
    ran = repo.run()
    assert (ran.exit, gates_of(repo)["docs"]["status"]) == (1, "failed")


def test_cards_bind_prose_and_a_human_card_is_only_listed(make_repo):
    cards = """
        content:
          gates:
            - id: speed
              dimension: Speed
              command: cat measured.txt >> "$VALIDATE_MEASURES"
              measure: p95
              threshold: "<= 200"
            - {id: tone, dimension: Tone, owner: human, review: Read it aloud}
    """
    rows = "| Speed | feels instant | a load test |\n| Tone | friendly | |\n"
    repo = make_repo({"quality.md": GATES + rows, "quality-gates.yaml": cards})
    repo.write({"measured.txt": "p95=201\n"})
    assert kinds(repo.run()) == {"speed": "gate-failed"}
    repo.write({"measured.txt": "p95=200\n"})
    ran = repo.run()
    assert (ran.exit, [note["id"] for note in ran.notes]) == (0, ["guard", "tone"])


def test_a_manual_gate_waits_for_a_sign_off_that_an_edit_ends(make_repo):
    row = "| Copy | reads well | Manual review |\n"
    repo = make_repo({"validate.yaml": config(OK), "quality.md": GATES + row})
    repo.write({"copy.txt": "Hello"})
    ran = repo.run()
    assert ran.exit == 3
    mark = ran.finding(id="copy")["fingerprint"]
    assert repo.validate("accept", mark, "--reason", "I read it").exit == 0
    assert repo.run().exit == 0
    repo.write({"copy.txt": "Go away"})
    assert repo.run().exit == 3


def test_the_plan_says_how_each_bar_was_understood(make_repo):
    rows = "| Load | 3 s | 2 s | `bench` |\n| Size | | 5 MB | `bench` |\n"
    lens = (METRICS + rows).replace("\n", "\r\n").encode("utf-16")
    repo = make_repo({"validate.yaml": config(BENCH), "MEASURE.md": lens})
    load, size = map(json.dumps, repo.validate("plan", "--json").json["bars"])
    assert "must be \\u2264 2 s" in load
    assert "ambiguous" in size


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"quality.md": "# Quality\n\n- tests pass\n"}, "quality.md:1: no table"),
        ({"measure.md": METRICS + "| A | 1 | 2 | x |\n\n| B | 1 | 2 | x |\n"}, "measure.md:7: "),
        ({"quality.md": GATES, "quality-gates.yaml": "gates: ["}, "quality-gates.yaml:"),
    ],
)
def test_a_bad_lens_gives_no_verdict(make_repo, files, said):
    ran = make_repo({"validate.yaml": config(OK)} | files).run()
    assert (ran.exit, ran.json["verdict"]) == (2, None)
    assert said in ran.json["errors"][0]
