"""Small reports of our own, in the shapes that each tool's versions write."""

import json

import pytest

from tests.plugins.readers.reading import evidence_of, read
from tests.support import PROJECT
from validate_core.api import InputError, code_spans, parse_markdown
from validate_core.records.measures import measures_of
from validate_plugins.readers import validate_readers

OK = '<testcase classname="a" name="ok"/>'
NOT_RUNNABLE = '<UnitTestResult testName="a" outcome="NotRunnable"/>'
TRX = (
    '<TestRun xmlns="http://microsoft.com/schemas/VisualStudio/TeamTest/2010">'
    "<Results>{}</Results>{}</TestRun>"
)
TRX_OK = '<UnitTestResult testName="ok" outcome="Passed"/>'
TRX_BAD = '<UnitTestResult testName="bad" outcome="Failed"/>'
NUNIT_OK = '<test-case name="ok" result="Passed"/>'
XUNIT_OK = '<test name="ok" result="Pass"/>'
RESULT = {
    "ruleId": "R1",
    "message": {"text": "bad"},
    "locations": [
        {"physicalLocation": {"artifactLocation": {"uri": "a%20b.py"}, "region": {"startLine": 3}}}
    ],
}


def sarif(**run):
    runs = [{"tool": {"driver": {"name": "tool"}}, "results": [], **run}]
    return json.dumps({"version": "2.1.0", "runs": runs})


def suite(inside, attributes=""):
    return f'<testsuite name="s" {attributes}>{inside}</testsuite>'


def crashed(outcome, text):
    info = f'<RunInfos><RunInfo outcome="Error"><Text>{text}</Text></RunInfo></RunInfos>'
    return f'<ResultSummary outcome="{outcome}">{info}</ResultSummary>'


PIT = (
    '<mutation detected="{}"><sourceFile>A</sourceFile><mutatedClass>p.A$B</mutatedClass>'
    "<lineNumber>{}</lineNumber></mutation>"
)


def cargo_mutant(summary, line):
    mutant = {"file": "p/A", "span": {"start": {"line": line}}}
    return {"scenario": {"Mutant": mutant}, "summary": summary}


SAMPLES = {
    "tap": "1..2\nok 1 - a\nnot ok 2 - b",
    "lines": "./a b.py:3: R1 bad",
    "junit": suite(OK + '<testcase name="b"><failure message="1 != 2"/></testcase>'),
    "trx": TRX.format(TRX_OK + TRX_BAD, '<ResultSummary outcome="Failed"/>'),
    "nunit": f'<test-run>{NUNIT_OK}<test-case name="b" result="Failed"/></test-run>',
    "xunit": f'<assemblies><assembly>{XUNIT_OK}<test result="Fail"/></assembly></assemblies>',
    "cobertura": '<coverage><packages><package><classes><class filename="a.py"><lines>'
    '<line number="1" hits="2"/><line number="2" hits="0"/>'
    "</lines></class></classes></package></packages></coverage>",
    "clover": '<coverage><project><file name="a.js"><line num="1" type="stmt" count="2"/>'
    '<line num="2" type="stmt" count="0"/></file></project></coverage>',
    "jacoco": '<!DOCTYPE report PUBLIC "-//JACOCO//DTD Report 1.1//EN" "report.dtd"><report>'
    '<package name="p"><sourcefile name="A.java"><line nr="1" ci="2"/><line nr="2" mi="1"/>'
    "</sourcefile></package></report>",
    "opencover": '<CoverageSession><Module><File uid="1" fullPath="A.cs"/><Method>'
    '<FileRef uid="1"/><SequencePoint sl="1" vc="2"/><SequencePoint sl="2" vc="0"/>'
    "</Method></Module></CoverageSession>",
    "istanbul": '{"a.js": {"statementMap": {"0": {"start": {"line": 1}},'
    '"1": {"start": {"line": 2}}}, "s": {"0": 2, "1": 0}}}',
    "lcov": "TN:\nSF:a.js\nDA:1,2\nDA:2,0\nend_of_record",
    "gotest": '{"Action":"output","Package":"m","Test":"A","Output":"--- PASS: A (0s)\\n"}\n'
    '{"Action":"pass","Package":"m","Test":"A"}\n'
    '{"Action":"output","Package":"m","Test":"B","Output":"--- FAIL: B (0s)\\n"}\n'
    '{"Action":"fail","Package":"m","Test":"B"}\n{"Action":"fail","Package":"m"}',
    "gocover": "mode: set\nm/a.go:1.1,1.9 1 1\nm/a.go:2.1,2.9 1 0",
    "sarif": sarif(results=[RESULT]),
    "checkstyle": '<checkstyle><file name="a b.py"><error line="3" source="R1" message="bad"/>'
    "</file></checkstyle>",
    "pmd": '<pmd><file name="a b.py"><violation beginline="3" rule="R1">bad</violation>'
    "</file></pmd>",
    "spotbugs": '<BugCollection><BugInstance type="R1"><LongMessage>bad</LongMessage>'
    '<SourceLine sourcepath="a b.py" start="3"/></BugInstance></BugCollection>',
    "eslint": '[{"filePath": "a b.py", '
    '"messages": [{"ruleId": "R1", "message": "bad", "line": 3}]}]',
    "stryker": '{"schemaVersion": "1", "thresholds": {}, "files": {"p/A": {"mutants": ['
    '{"status": "Timeout", "location": {"start": {"line": 1}}}, {"status": "CompileError"},'
    '{"status": "NoCoverage", "location": {"start": {"line": 2}}}]}}}',
    "pitest": f"<mutations>{PIT.format('true', 1)}{PIT.format('false', 2)}</mutations>",
    "cargo-mutants": json.dumps(
        {
            "total_mutants": 3,
            "outcomes": [
                {"scenario": "Baseline", "summary": "Success"},
                *map(cargo_mutant, ("CaughtMutant", "MissedMutant", "Unviable"), (1, 2, 3)),
            ],
        }
    ),
}

NEVER_CLEAN = {
    "an error under a suite": suite('<error message="ImportError: shop"/>'),
    "an error under the root": f"<testsuites>{suite(OK)}<error>boom</error></testsuites>",
    "unlisted failures": suite(OK, 'failures="1"'),
    "unlisted errors at the root": f'<testsuites errors="2">{suite(OK)}</testsuites>',
    "a failure as a status": suite('<testcase name="a" status="failed"/>'),
    "a failure beside a skip": suite('<testcase name="a"><skipped/><failure/></testcase>'),
    "only failed reruns": suite('<testcase name="a"><rerunFailure message="x"/></testcase>'),
    "a prefixed failure": suite('<testcase xmlns:j="u" name="a"><j:failure/></testcase>'),
    "a wrapped failure": suite('<testcase name="a"><failures><failure/></failures></testcase>'),
    "trx crash": TRX.format(TRX_OK, crashed("Failed", "Test host process crashed")),
    "trx abort": TRX.format(TRX_OK, '<ResultSummary outcome="Aborted"/>'),
    "trx unlisted": TRX.format(TRX_OK, '<ResultSummary><Counters failed="1"/></ResultSummary>'),
    "trx timeout": TRX.format('<UnitTestResult testName="a" outcome="Timeout"/>', ""),
    "trx unfinished": TRX.format('<UnitTestResult testName="a" outcome="InProgress"/>', ""),
    "nunit teardown": f'<test-run><test-suite result="Failed" site="TearDown">{NUNIT_OK}'
    "</test-suite></test-run>",
    "nunit unloadable": '<test-run><test-suite result="Skipped" label="Invalid"/></test-run>',
    "nunit unlisted": f'<test-run failed="1">{NUNIT_OK}</test-run>',
    "trx, an invalid test": TRX.format(NOT_RUNNABLE, '<ResultSummary outcome="Failed"/>'),
    "nunit 2": '<test-results><test-case executed="False" result="NotRunnable"/></test-results>',
    "xunit cleanup": f"<assembly>{XUNIT_OK}<errors><error><failure/></error></errors></assembly>",
    "xunit unlisted": f'<assembly failed="1">{XUNIT_OK}</assembly>',
    "sarif failed": sarif(invocations=[{"executionSuccessful": False}]),
    "sarif error": sarif(invocations=[{"toolExecutionNotifications": [{"level": "error"}]}]),
    "sarif with no results": sarif(results=None),
    "sarif with no run": '{"version": "2.1.0", "runs": []}',
    "sarif with results elsewhere": sarif(
        externalPropertyFileReferences={"results": [{"location": {"uri": "more.json"}}]}
    ),
    "pmd error": '<pmd><error filename="A.java" msg="ParseException"/></pmd>',
    "pmd bad rule": '<pmd><configerror rule="R" msg="no classes"/></pmd>',
    "checkstyle crash": '<checkstyle><file name="A"><exception>x</exception></file></checkstyle>',
    "spotbugs error": '<BugCollection><Errors errors="1"/></BugCollection>',
    "spotbugs unlisted": '<BugCollection><FindBugsSummary total_bugs="2"/></BugCollection>',
    "eslint unlisted": '[{"filePath": "a.js", "messages": [], "errorCount": 1}]',
}

SKIPPED = [
    suite('<testcase name="a"><skipped/></testcase>'),
    suite('<testcase name="a" status="disabled"/>'),
    suite('<testcase name="a" status="notrun" result="suppressed"/>'),
    suite('<testcase name="a"><skipped type="pytest.xfail"/></testcase>'),
    suite('<testcase name="a"><skipped type="todo"/></testcase>'),
    TRX.format('<UnitTestResult testName="a" outcome="NotExecuted"/>', ""),
    TRX.format(NOT_RUNNABLE, '<ResultSummary outcome="Completed"/>'),
    '<test-run><test-case result="Skipped" label="Explicit"/></test-run>',
    '<test-results><test-case executed="False"/></test-results>',
    '<assembly><test result="NotRun"/></assembly>',
]

UNREADABLE = {
    "empty": ("", "is empty"),
    "blank": (b"\xef\xbb\xbf \n", "is empty"),
    "binary": (bytes(range(256)), "known format"),
    "a log": ("3 passed in 0.1s", "known format"),
    "a web page": ("<html><body>502</body></html>", "known format"),
    "other json": ('{"results": [], "errors": ["boom"]}', "known format"),
    "json with other runs": ('{"runs": [{"id": 1, "results": []}]}', "sarif|known format"),
    "two reports": (suite(OK) + "\n" + suite(OK), "report:2: not valid XML"),
    "an entity": (f'<!DOCTYPE t [<!ENTITY a "b">]>{suite("&a;")}', "entities"),
    "an outer entity": (f'<!DOCTYPE t [<!ENTITY a SYSTEM "x.txt">]>{suite("&a;")}', "entities"),
    "a utf-16 entity": (f'<!DOCTYPE t [<!ENTITY a "b">]>{suite("")}'.encode("utf-16"), "entities"),
    "deep xml": ("<testsuite>" * 101 + "</testsuite>" * 101, "nested deeper"),
    "deep json": ("[" * 100_000, "nested|not valid JSON"),
    "an unknown encoding": ('<?xml version="1.0" encoding="nope"?><testsuite/>', "encoding"),
    "hits that are no number": (SAMPLES["cobertura"].replace('"2"/', '"NaN"/'), "`hits` of line 1"),
    "a bad lcov count": (SAMPLES["lcov"].replace("2,0", "2,x"), "report:4: "),
    "lcov cut and joined": ("SF:a\nDA:1,1\n" + SAMPLES["lcov"], "report:4: .*end_of_record"),
    "no go profile": ("mode: production\n", "known format"),
    "results that are no list": (sarif(results="none"), "must be a list"),
    "an eslint file that is none": ('[{"filePath": "a", "messages": []}, {}]', "messages"),
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("name", SAMPLES)
def test_each_format_is_told_from_its_content(tmp_path, name, encoding):
    path = tmp_path / "report.txt"
    path.write_bytes(f"\n{SAMPLES[name]}\n".replace("\n", "\r\n").encode(encoding))
    found, evidence = read(path)
    assert (found, evidence.errors, evidence.faults) == (name, (), ())
    if evidence.tests is not None:
        assert [test.outcome for test in evidence.tests] == ["passed", "failed"]
    elif evidence.coverage is not None:
        assert [(file.covered, file.missed) for file in evidence.coverage] == [({1}, {2})]
    elif evidence.samples is not None:
        assert [(str(s.place), s.value) for s in evidence.samples] == [("p/A:1", 1), ("p/A:2", 0)]
    else:
        cited = [(item.rule, item.message, str(item.place)) for item in evidence.diagnostics]
        assert cited == [("R1", "bad", "a b.py:3")]


# Text has no end mark, and test_text_reports.py holds TAP to its plan.
@pytest.mark.parametrize("name", [name for name in SAMPLES if name not in ("tap", "lines")])
def test_a_report_that_is_cut_short_is_refused(tmp_path, name):
    text = SAMPLES[name]
    for end in range(len(text)):
        # A Go profile has no end mark, and an LCOV file may hold only its test's name.
        if (name == "gocover" and "\n" in text[end - 1 : end + 1]) or text[:end].strip() == "TN:":
            continue
        with pytest.raises(InputError, match=r"^report(?!.*reader failed)"):
            evidence_of(tmp_path, text[:end])


@pytest.mark.parametrize("name", NEVER_CLEAN)
def test_trouble_is_never_clean(tmp_path, name):
    evidence = evidence_of(tmp_path, NEVER_CLEAN[name])
    said = [*evidence.errors, *evidence.faults, *(t for t in evidence.tests or () if t.failed)]
    assert said
    assert all(item.message for item in said)


@pytest.mark.parametrize("report", SKIPPED)
def test_a_case_that_did_not_run_is_skipped(tmp_path, report):
    evidence = evidence_of(tmp_path, report)
    measures = measures_of(evidence)
    assert (measures["tests_total"], measures["tests_skipped"], evidence.errors) == (1, 1, ())


@pytest.mark.parametrize("name", UNREADABLE)
def test_an_unreadable_report_says_why(tmp_path, name):
    content, cause = UNREADABLE[name]
    with pytest.raises(InputError, match=cause):
        evidence_of(tmp_path, content)


@pytest.mark.parametrize(
    ("declared", "written"),
    [
        ("ISO-8859-1", "latin-1"),
        ("windows-1252", "cp1252"),
        ("utf-16", "utf-8"),
        ("UTF-8", "utf-16"),
    ],
)
def test_text_survives_its_encoding(tmp_path, declared, written):
    case = '<testcase name="größe"><failure message="\x1b[31m1 &lt; 2&#27;[0m"/></testcase>'
    report = f'<?xml version="1.0" encoding="{declared}"?>{suite(case)}'
    (test,) = evidence_of(tmp_path, report.encode(written)).tests
    assert (test.name, test.message) == ("größe", "1 < 2")


def test_output_that_quotes_an_entity_is_only_text(tmp_path):
    report = suite(OK + '<system-out><![CDATA[<!ENTITY a "b">]]></system-out>')
    assert len(evidence_of(tmp_path, report).tests) == 1


@pytest.mark.parametrize(
    "report",
    [
        suite('<testcase name="a"><flakyFailure message="x"/></testcase>', 'failures="1"'),
        suite(OK * 3, 'tests="1"'),
    ],
)
def test_a_pass_on_a_later_try_is_flaky(tmp_path, report):
    evidence = evidence_of(tmp_path, report)
    measures = measures_of(evidence)
    assert (measures["tests_flaky"], measures["tests_failed"], evidence.errors) == (1, 0, ())


@pytest.mark.parametrize(
    ("report", "taken", "total"),
    [
        ("SF:a\nDA:1,1,hash\nBRDA:1,0,0,3\nBRDA:1,0,1,-\nend_of_record", 1, 2),
        ("SF:a\nFNL:0,1,2\nDA:1,1e+06\nBRDA:1,e0,f(a,b),0\nBRDA:1,0,jump,1\nend_of_record", 1, 2),
        (
            "SF:a\nDA:1,0\nBRDA:1,0,0,0\nend_of_record\nSF:a\nDA:1,1\nBRDA:1,0,0,1\nend_of_record",
            1,
            1,
        ),
        (SAMPLES["jacoco"].replace('ci="2"', 'ci="2" cb="1" mb="3"'), 1, 4),
        (SAMPLES["cobertura"].replace('"2"/', '"2" condition-coverage="50% (1/2)"/'), 1, 2),
        (
            SAMPLES["clover"].replace('"stmt" count="2"', '"cond" truecount="4" falsecount="0"'),
            1,
            2,
        ),
    ],
)
def test_branches_are_counted(tmp_path, report, taken, total):
    measures = measures_of(evidence_of(tmp_path, report))
    counts = [measures[name] for name in ("lines_covered", "branches_covered", "branches_total")]
    assert counts == [1, taken, total]


def test_go_counts_statements_and_joins_repeated_blocks(tmp_path):
    profile = "mode: set\na.go:1.1,9.2 1 0\na.go:10.1,10.9 3 0\nmode: set\na.go:10.1,10.9 3 1\n"
    measures = measures_of(evidence_of(tmp_path, profile))
    assert (measures["coverage_pct"], measures["lines_covered"]) == (75, 1)


def test_sarif_takes_levels_from_rules_and_leaves_out_what_is_suppressed(tmp_path):
    rules = [{"id": "R1", "defaultConfiguration": {"level": "error"}}]
    results = [
        RESULT,
        RESULT | {"level": "note"},
        RESULT | {"kind": "pass"},
        RESULT | {"suppressions": [{"kind": "inSource"}]},
        RESULT | {"suppressions": [{"status": "rejected"}]},
        {"ruleIndex": 0, "message": {"text": "{0} is bad", "arguments": ["x"]}},
    ]
    found = evidence_of(tmp_path, sarif(tool={"driver": {"rules": rules}}, results=results))
    assert [d.severity for d in found.diagnostics] == ["error", "note", "note", "error", "error"]
    assert (found.diagnostics[-1].rule, found.diagnostics[-1].message) == ("R1", "x is bad")


@pytest.mark.parametrize(
    ("trace", "message", "frame"),
    [
        (
            "def test():\n>   assert f()\nE   assert 1 == 2\n\nt/a.py:7: AssertionError",
            "assert 1 == 2",
            "t/a.py:7",
        ),
        (
            'Traceback:\n  File "a.py", line 2, in t\n  File "b.py", line 7, in f\nKeyError: 1',
            "KeyError: 1",
            "b.py:7",
        ),
        (
            "AssertionError: no\n\tat app//com.shop.CartTest.adds(CartTest.java:7)",
            "AssertionError: no",
            "com/shop/CartTest.java:7",
        ),
        (
            "Error: no\n    at Object.f (/w/my app/a.test.js:7:3)",
            "Error: no",
            "/w/my app/a.test.js:7",
        ),
        ("Error: no\n    at file:///w/a.mjs:7:3", "Error: no", "/w/a.mjs:7"),
        ("Error: no\n ❯ src/a.test.ts:7:3", "Error: no", "src/a.test.ts:7"),
        ("no\n   at Shop.T.Adds() in C:\\w\\T.cs:line 7", "no", "C:\\w\\T.cs:7"),
        (
            "=== RUN   TestA\n    a_test.go:7: got 1\n--- FAIL: TestA",
            "a_test.go:7: got 1",
            "s/a_test.go:7",
        ),
        (
            "thread 'a' panicked at src/lib.rs:7:5:\nassertion failed",
            "assertion failed",
            "src/lib.rs:7",
        ),
    ],
)
def test_a_failure_is_cited_from_its_trace(tmp_path, trace, message, frame):
    report = suite(f'<testcase name="a"><failure><![CDATA[{trace}]]></failure></testcase>')
    (test,) = evidence_of(tmp_path, report).tests
    assert (test.message, str(test.frames[0])) == (message, frame)


def test_every_format_has_a_sample_and_a_row_in_the_docs():
    page = parse_markdown((PROJECT / "docs/formats.md").read_text("utf-8"), "formats.md")
    listed = {code_spans(row.cells[0])[0] for row in page.subsections[0].tables()[0].rows()}
    assert listed == set(SAMPLES) == {reader.name for reader in validate_readers()}


def test_the_command_prints_json_or_exits_2(make_repo):
    repo = make_repo({"good": SAMPLES["sarif"], "cut": SAMPLES["junit"][:-3]})
    good, cut = repo.validate("read", "good"), repo.validate("read", "cut")
    assert (good.exit, good.json["format"], good.json["measures"]["findings_total"]) == (
        0,
        "sarif",
        1,
    )
    assert good.finding(rule="R1")["location"] == "a b.py:3"
    assert (cut.exit, cut.stdout, "cut:1: not valid XML" in cut.stderr) == (2, "", True)
