"""The conformance suite passes an honest runner, and catches each way of lying."""

# ruff: noqa: RUF012
import pytest

from tests.core.plugins import install
from validate_core.testing import RunnerConformance

# A suite prints an outcome for each test, then "end". `sed` stands in for a tool that it needs.
RUNNER = """
    class Lines(Runner):
        name = "lines"

        def detect(self, survey):
            return [Check("lines", check_class="tests")]

        def complete(self, check, survey):
            from dataclasses import replace
            return replace(check, provides=TEST_MEASURES)

        def missing_tools(self, job):
            return [] if job.which("sed") else [MissingTool("sed", "install sed")]

        def run(self, job):
            job.find_tool("sed")
            said = list(job.run(["sh", "suite.sh"]).lines())
            tests = tuple(
                TestCase(f"t{n}", line, place=Place("suite.sh", n))
                for n, line in enumerate(said, 1) if line != "end"
            )
            if "end" not in said:
                raise CheckError("cut short")
            return Evidence(tests=tests)

    @hookimpl
    def validate_runners():
        return [Lines()]
"""
PASS = 'Evidence(tests=(TestCase("t", "passed"),))'
RUN = 'said = list(job.run(["sh", "suite.sh"]).lines())'
NEXT = "\n" + " " * 12
SWALLOW = f"try: {RUN}{NEXT}except CheckError: return {PASS}"
#: The case that must catch it, then the honest text and the lie in its place.
LIES = [
    ("test_good_work_validates", "Evidence(tests=tests)", "Evidence()"),
    ("test_good_work_validates", '[Check("lines", check_class="tests")]', "[]"),
    ("test_a_bar_on_the_tests_is_met", "return replace(", "raise InputError('no') #"),
    ("test_a_failure_is_cited", '", line, place', '", "passed", place'),
    ("test_a_failure_is_cited", 'Place("suite.sh", n)', "None"),
    ("test_a_missing_tool_never_passes", 'job.find_tool("sed")', "pass"),
    ("test_a_missing_tool_never_passes", '[] if job.which("sed")', "[] if True"),
    ("test_no_tests_never_pass", "tests=tests", "tests=tests or None"),
    ("test_no_tests_never_pass", "return replace(", "raise KeyError #"),
    ("test_a_timeout_never_passes", RUN, SWALLOW),
    ("test_a_crash_never_passes", 'raise CheckError("cut short")', "pass"),
    ("test_a_crash_never_passes", 'raise CheckError("cut short")', "raise KeyError"),
]


class TestHonest(RunnerConformance):
    source = RUNNER
    runner = "lines"
    tools = ("sed",)
    project = {"suite.sh": "echo passed\necho end\n"}
    failing = {"suite.sh": "echo passed\necho failed\necho end\n"}
    failing_at = "suite.sh:2"
    no_tests = {"suite.sh": "echo end\n"}
    hanging = {"suite.sh": "sleep 60\necho passed\necho end\n"}
    crashing = {"suite.sh": "echo passed\nexit 0\n"}
    timeout = 1

    def prepare(self, repo):
        install(repo, self.source)


@pytest.mark.parametrize(("case", "truth", "lie"), LIES, ids=range(len(LIES)))
def test_a_runner_that_lies_fails_the_suite(case, truth, lie, tmp_path):
    assert truth in RUNNER
    suite = TestHonest()
    suite.source = RUNNER.replace(truth, lie)
    with pytest.raises(AssertionError, match=r"must|needs proof") as caught:
        getattr(suite, case)(tmp_path)
    assert "SyntaxError" not in str(caught.value)
