"""`python -m tests.benchmarks.growth` prints the table of docs/limits.md."""

import argparse
import json
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tests.benchmarks.speed.timing import VALIDATE, passing
from tests.core.commands import check, config
from validate_core.testing import Repo

_IN_2_GB = ("bash", "-c", 'ulimit -v 2097152 && exec "$@"', "-", VALIDATE)
_MB = 1_000_000
_LINE = "Ünïcode 🙂 and a line of output that a test printed as it ran, as tests do\n"


def _report(work, head, rows, foot, kind):
    with (work / "report").open("w") as report:
        report.write(head)
        report.writelines(rows)
        report.write(foot)
    keys = {"class": kind, "reports": ["{out}/report"]}
    return {"validate.yaml": config(check("a", f"ln {work}/report {{out}}/report", **keys))}


def _sarif(work, results):
    head = '{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "t"}}, "results": ['
    rows = (("," if n else "") + json.dumps(result) for n, result in enumerate(results))
    return _report(work, head, rows, "]}]}", "lint")


def log(work, size):
    """1 GB of log"""
    command = f"yes 'a line of output' | head -c {size * 100 * _MB}; false"
    return {"validate.yaml": config(check("a", command))}, 1


def passing_tests(work, size):
    """500,000 tests that pass"""
    case = '<testcase classname="suite.Case{}" name="test_{}" time="0.01"/>\n'
    rows = (case.format(n // 100, n) for n in range(size * 50_000))
    return _report(work, "<testsuite>", rows, "</testsuite>", "tests"), 0


def failing_tests(work, size):
    """100,000 tests that fail"""
    case = '<testcase classname="Case" name="t{0}"><failure message="{0} is odd"/></testcase>\n'
    rows = map(case.format, range(size * 10_000))
    return _report(work, "<testsuite>", rows, "</testsuite>", "tests"), 1


def findings(work, size):
    """100,000 findings of a linter"""

    def result(number):
        place = {"artifactLocation": {"uri": f"src/f{number // 1000}.txt"}}
        place["region"] = {"startLine": number % 1000 + 1}
        said = {"ruleId": f"R{number % 50}", "level": "error", "message": {"text": f"no {number}"}}
        return {**said, "locations": [{"physicalLocation": place}]}

    files = _sarif(work, map(result, range(size * 10_000)))
    keys = json.loads(files["validate.yaml"])["checks"][0]
    keys["command"] = f"[ -d src ] && {keys['command']} || echo '[]' >{{out}}/report"
    source = "".join(f"line {number}\n" for number in range(1000))
    sources = {f"src/f{number}.txt": source for number in range(size * 10)}
    return {"validate.yaml": config(keys), **sources}, 1


def xml_report(work, size):
    """490 MB of JUnit XML"""
    output = _LINE * (_MB // 10 // len(_LINE.encode()))
    case = '<testcase name="t{}"><system-out>{}</system-out></testcase>'
    rows = (case.format(n, output) for n in range(size * 490))
    return _report(work, "<testsuite>", rows, "</testsuite>", "tests"), 0


def json_report(work, size):
    """490 MB of SARIF"""
    snippet = _LINE * (_MB // 10 // len(json.dumps(_LINE)))
    result = {"ruleId": "R", "level": "note", "message": {"text": "a note"}}
    return _sarif(work, ({**result, "properties": {"code": snippet}},) * size * 490), 0


def coverage(work, size):
    """5,000,000 lines of coverage"""
    lines = "".join(f"DA:{number},{number % 3}\n" for number in range(1, 1001))
    rows = (f"SF:src/f{n}.js\n{lines}end_of_record\n" for n in range(size * 500))
    return _report(work, "", rows, "", "coverage"), 0


def checks(work, size):
    """2,000 checks"""
    return {"validate.yaml": config(*(check(f"c{n}") for n in range(size * 200)))}, 0


def large_config(work, size):
    """9.9 MB of `validate.yaml`"""
    inputs = "".join(f"      - some/folder/{n:07}/**\n" for n in range(size * 31_900))
    start = "checks:\n  - check_id: a\n    command: 'true'\n    gates:\n"
    return {"validate.yaml": start + inputs}, 0


def large_lens(work, size):
    """9.9 MB of `quality.md`, with 10,000 bars"""
    rows = "".join(f"| Row {n:05} | passes | `a` |\n" for n in range(size * 1000))
    prose = "A paragraph of *prose* around the table, as people write it.\n\n" * (size * 15_500)
    lens = f"{prose}## Gates\n\n| Dimension | Bar | How checked |\n|---|---|---|\n{rows}"
    return {"validate.yaml": config(check("a")), "quality.md": lens}, 0


def _edited(path, text_of):
    """A file that the base has in its first version, and the change in its second."""
    tests = check("a", **{"class": "tests"})
    return {"validate.yaml": config(tests), path: (text_of(1), text_of(2))}, 0


def regenerated_module(work, size):
    """A module of 20,000 lines, generated anew"""
    function = (
        "def f{0}(a):\n    b = 'm{0}'\n    if a > {0}:\n        return b\n    return a + {1}\n"
    )
    return _edited("made.py", lambda v: "".join(function.format(n, v) for n in range(size * 400)))


def edited_tests(work, size):
    """A file of 2,000 tests, each renamed and edited"""
    test = "def test_{0}_v{1}():\n    total = add({0}, 1)\n    assert total == {0} + {1}\n"
    return _edited("test_a.py", lambda v: "".join(test.format(n, v) for n in range(size * 200)))


def minified_script(work, size):
    """4,000 modules of minified JavaScript on one line, built anew"""
    module = '{0}:function(e,t){{t.a=e.map(n=>"string"==typeof n?n+{1}:/a/.test(n))}},'

    def bundle(version):
        return "run({" + "".join(module.format(n, version) for n in range(size * 400)) + "});"

    return _edited("app.js", bundle)


CASES = {
    case.__name__: case
    for case in (
        *(log, passing_tests, failing_tests, findings, xml_report, json_report, coverage),
        *(checks, large_config, large_lens),
        *(regenerated_module, edited_tests, minified_script),
    )
}


def measure(case, size):
    with tempfile.TemporaryDirectory() as work:
        files, exit_code = case(Path(work), size)
        base = {path: both[0] for path, both in files.items() if isinstance(both, tuple)}
        repo = Repo(Path(work, "repo"), {"validate.yaml": files.pop("validate.yaml"), **base})
        repo.write({path: text[1] if path in base else text for path, text in files.items()})
        repo.env["A_TOKEN"] = "so-that-masking-is-measured"
        timing = passing(repo, *_IN_2_GB, "run", exit=exit_code)()
        verdict = json.loads(repo.read(".validate/verdict.json"))
        if verdict["errors"] or verdict["checks"]["errored"]:
            raise SystemExit(f"{case.__name__}: {verdict['errors'] or verdict['findings'][0]}")
        return timing


def _cell(timing, by_processor):
    seconds = timing.processor_seconds if by_processor else timing.seconds
    return f"{seconds:.1f} s, {timing.peak_mb:,.0f} MB"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--processor", action="store_true", help="processor time, not wall time")
    given = parser.parse_args()
    print("| Input | A tenth of it | All of it |\n|---|---|---|")
    for case in map(CASES.get, given.cases or CASES):
        # A child's peak memory counts its parent's, so each starts from a fresh one.
        with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
            small, large = pool.map(measure, [case] * 2, (1, 10))
        both = " | ".join(_cell(timing, given.processor) for timing in (small, large))
        print(f"| {case.__doc__} | {both} |", flush=True)
