"""TAP and `path:line: message` text."""

import random
import sys

import pytest

from tests.plugins.readers.reading import evidence_of
from tests.runners.lint.checks import cited, only
from validate_core.api import InputError, Location
from validate_core.testing import require_tools

NODE_TESTS = """\
import assert from "node:assert";
import { describe, test } from "node:test";

describe("cart", () => {
  test("adds # up", () => {});
  test("rounds", () => {
    assert.equal(Math.round(1.2), 2);
  });
  test("later", { todo: true }, () => assert.fail());
  test.skip("never");
});
"""
LOGS = [
    "ok\n",
    "ok  \texample.com/shop\t0.01s\n",
    "ok 3 files checked\n",
    "12:30:45: started\n",
    "2026-01-02 12:30:45: started\n",
    "INFO app.py:12: started\n",
    "listening on localhost:8080: ready\n",
    "Found 0 errors\n",
]


def outcomes(evidence):
    return {test.id: test.outcome for test in evidence.tests}


def test_a_real_tap_report_is_cited_at_its_assertion(make_repo):
    require_tools("node")
    command = "node --test --test-reporter=tap a.test.mjs > {out}/a"
    repo = make_repo(only("command", "tests", command=command, reports=["{out}/a"]))
    repo.write({"a.test.mjs": NODE_TESTS})
    assert "1 == 2" in repo.run().finding(location="a.test.mjs:7")["citation"]
    assert {test["id"]: test["outcome"] for test in repo.result("it")["tests"]} == {
        "cart > adds # up": "passed",
        "cart > rounds": "failed",
        "cart > later": "skipped",
        "cart > never": "skipped",
    }


@pytest.mark.parametrize(
    ("said", "place"),
    [
        ("#   Failed test 'a'\n#   at t/a.t line 5.\n", Location("t/a.t", 5)),
        ("# (in test file a.bats, line 3)\n", Location("a.bats", 3)),
        ("  ---\n  at:\n    file: a.js\n    line: 4\n  ok: 1\n  ...\n", Location("a.js", 4)),
    ],
)
def test_a_failure_is_placed_from_what_follows_it(tmp_path, said, place):
    (test,) = evidence_of(tmp_path, f"1..1\nnot ok 1 - a\n{said}").tests
    assert test.frames == (place,)


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("ok 1\nok 2\n", "no plan"),
        ("TAP version 14\n", "no plan"),
        ("1..3\nok 1\nok 2\n", "plans 3 tests"),
        ("1..2\nok 1\nok 1\n", "no result for test 2"),
        ("1..1\nok 1\n1..1\n", "2 plans"),
        ("ok 1\n1..2\nok 2\n", "among its results"),
        ("1..2\nok 1\nBail out! no database\n", "no database"),
        ("1..1\n    1..2\n    ok 1\nok 1 - outer\n", "subtest `outer` plans 2"),
    ],
)
def test_tap_that_falls_short_of_its_plan_is_an_error(tmp_path, text, error):
    assert error in evidence_of(tmp_path, text).errors[0].message


def test_streams_in_a_row_and_buffered_subtests(tmp_path):
    first = "TAP version 13\nok 1 - a {\n    not ok 1 - b\n    1..1\n}\n1..1\n"
    evidence = evidence_of(tmp_path, f"{first}TAP version 14\n1..1\nok - c\n")
    assert (outcomes(evidence), evidence.errors) == ({"a > b": "failed", "c": "passed"}, ())


def random_tap(rng, expected, parents=()):
    count, lines = rng.randint(1, 4), []
    for number in range(1, count + 1):
        name = f"{rng.choice(['a', 'ok', 'é # skip', '1..2'])} {number}"
        names, written = (*parents, name), name.replace("#", "\\#")
        if len(parents) < 3 and rng.random() < 0.3:
            inner = random_tap(rng, expected, names)
            lines += [f"# Subtest: {written}", *(f"    {line}" for line in inner)]
            lines.append(f"ok {number} - {written}")
            continue
        start, end, outcome = rng.choice(
            [
                ("ok", "", "passed"),
                ("not ok", "", "failed"),
                ("ok", " # SKIP why", "skipped"),
                ("not ok", " # todo", "skipped"),
            ]
        )
        expected[" > ".join(names)] = outcome
        lines.append(f"{start} {number} - {written}{end}")
        lines += rng.choice(
            [[], ["noise"], ["  ---", "  x: |", "    not ok 1", "    1..9", "  ..."]]
        )
    return [f"1..{count}", *lines] if rng.random() < 0.5 else [*lines, f"1..{count}"]


def test_any_tap_is_read_whole_and_no_cut_of_it_is_clean(tmp_path):
    rng = random.Random(14)
    for _ in range(150):
        expected = {}
        lines = ["TAP version 14", *random_tap(rng, expected)]
        evidence = evidence_of(tmp_path, rng.choice(["\n", "\r\n"]).join(lines))
        assert (outcomes(evidence), evidence.errors) == (expected, ())
        cut = evidence_of(tmp_path, "\n".join(lines[: rng.randrange(1, len(lines))]))
        assert cut.errors or outcomes(cut) == expected


def test_any_findings_are_read_back_from_their_lines(tmp_path):
    rng = random.Random(14)
    for _ in range(150):
        expected, lines = [], []
        for _ in range(rng.randint(1, 6)):
            path = rng.choice(["a.py", "src/é.c", "./my file.js", "Dockerfile", "C:\\a\\b.cs"])
            line, column = rng.randint(1, 9999), rng.choice(["", ":7"])
            message = rng.choice(["too long", "see b.py:3: here", "expected ':'"])
            written, rule, severity = rng.choice(
                [
                    (message, "finding", "error"),
                    (f"E501 {message}", "E501", "error"),
                    (f"warning: {message} [-Wall]", "-Wall", "warning"),
                    (f"note: {message}", "finding", "note"),
                ]
            )
            expected.append((Location(path.removeprefix("./"), line), rule, message, severity))
            lines += [f"{path}:{line}{column}: {written}", *rng.choice([[], ["  x = 1", "  ^"]])]
        evidence = evidence_of(tmp_path, "\n".join([*lines, "Found 3 errors."]))
        assert [(d.place, d.rule, d.message, d.severity) for d in evidence.diagnostics] == expected
        assert not evidence.notes


def test_garbled_text_is_read_or_refused_and_never_clean_by_accident(tmp_path):
    rng = random.Random(14)
    parts = ["ok", "not ok", " 1", "1..", "2", "\n", "    ", "#", "---", "a.py", ":", "}", " x"]
    for _ in range(600):
        try:
            evidence = evidence_of(tmp_path, "".join(rng.choices(parts, k=rng.randint(1, 30))))
        except InputError as error:
            assert "reader failed" not in str(error)
        else:
            assert evidence.tests or evidence.diagnostics or evidence.errors


@pytest.mark.parametrize("log", LOGS)
def test_a_log_is_no_report(tmp_path, log):
    with pytest.raises(InputError, match="not a report in a known format"):
        evidence_of(tmp_path, log)


@pytest.mark.parametrize("declared", [False, True], ids=["standard output", "file"])
def test_a_linters_text_blocks_only_on_what_is_new(make_repo, declared):
    command = f"{sys.executable} -m ruff check -n -q --select F --output-format concise ."
    check = {"command": command}
    if declared:
        check = {"command": command + " > {out}/a.txt", "reports": ["{out}/a.txt"]}
    repo = make_repo({**only("lint", "lint", **check), "app.py": "import os\n"})
    repo.write({"app.py": "import re\nimport os\n"})
    assert cited(repo.run().findings) == {("app.py:1", "F401")}
    repo.write({"app.py": "x = 1\n"})
    assert repo.run().exit == 0


def test_what_only_looks_like_a_report_neither_fails_a_command_nor_excuses_it(make_repo):
    finding = "echo 'app.py:1: too long'"
    commands = {
        "log": (finding, "pass"),
        "oks": ("echo 'ok 1 file'", "pass"),
        "old": (f"{finding}; exit 1", "pass"),
        "crash": (f"{finding}; echo Traceback >&2; exit 1", "fail"),
        "more": (f"{finding}; echo 'the build broke'; exit 1", "fail"),
        "elsewhere": ("echo 'example.com:443: refused'; exit 1", "fail"),
        "tap": ("printf '1..1\\nnot ok 1\\n'", "fail"),
    }
    checks = "".join(
        f"  - check_id: {name}\n    runner: lint\n    command: |\n      {command}\n"
        for name, (command, _) in commands.items()
    )
    repo = make_repo({"validate.yaml": f"detect: false\nchecks:\n{checks}", "app.py": "x = 1\n"})
    repo.write({"app.py": "x = 1\ny = 2\n"})
    repo.run()
    statuses = {name: repo.result(name)["status"] for name in commands}
    assert statuses == {name: status for name, (_, status) in commands.items()}
