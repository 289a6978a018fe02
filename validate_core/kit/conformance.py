"""What every runner must get right, as pytest tests to inherit."""

from __future__ import annotations

import json
import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, ClassVar

import yaml

from validate_core.kit.repo import TRACEBACK, Files, Ran, Repo, validate_command
from validate_core.kit.skipping import require_tools
from validate_core.plan.planner import BROKEN_PLUGIN

_CHECK = "conformance"
#: The exit code of a run that a service kept from a verdict.
_OUTAGE = 3
#: Each case that a runner can leave out, and the attribute that it then sets to None.
_OPTIONAL_CASES = {
    "test_no_tests_never_pass": "no_tests",
    "test_a_timeout_never_passes": "hanging",
    "test_a_crash_never_passes": "crashing",
    "test_a_missing_tool_never_passes": "tools",
}


class RunnerConformance:
    """Subclass it as `Test…` and fill in the samples. Each is laid over `project`.

    Every case is judged by the runner's own result, so that a finding from another check or
    from the guard can't cover for it. An attribute that is None leaves its case out.
    """

    #: The runner's name, and the programs that it can't do without.
    runner: ClassVar[str]
    tools: ClassVar[tuple[str, ...] | None]
    #: A small project whose check passes.
    project: ClassVar[Files]
    #: Makes the check fail, and the `path:line` that must be cited.
    failing: ClassVar[Files]
    failing_at: ClassVar[str | None]
    #: Leaves the project with no test, or with nothing else for the check to examine.
    no_tests: ClassVar[Files | None]
    #: A test sleeps for a minute.
    hanging: ClassVar[Files | None]
    #: One test passes, and the next ends the process with exit code 0.
    crashing: ClassVar[Files | None]
    #: The seconds that the hanging test gets.
    timeout: ClassVar[float] = 3
    #: Further keys for the declared check, such as `cwd`, `options` or another `class`.
    declared: ClassVar[Mapping[str, object]] = {}
    #: False for a runner that only runs declared checks.
    detects: ClassVar[bool] = True

    def __init_subclass__(cls) -> None:
        # pytest doesn't collect a case that is None, where a skip would look like a missing tool.
        for case, attribute in _OPTIONAL_CASES.items():
            if getattr(cls, attribute, ()) is None:
                setattr(cls, case, None)
        if not cls._runs_tests():
            cls.test_a_bar_on_the_tests_is_met = None  # type: ignore[assignment]

    def prepare(self, repo: Repo) -> None:
        """Set `repo.env` or install packages. It is called with each new repository."""

    def test_good_work_validates(self, tmp_path: Path) -> None:
        repo = self._repo(tmp_path)
        checks = self._detected(repo) if self.detects else [_CHECK]
        ran = repo.run() if self.detects else self._run_declared(repo)
        _expect(ran.exit == 0, "good work must validate", ran)
        results = [repo.result(check) for check in checks]
        _expect(all(each["status"] == "pass" for each in results), "its checks must pass", ran)
        if self._runs_tests():
            passed = sum(each["measures"].get("tests_passed", 0) for each in results)
            _expect(passed > 0, "a pass needs proof: give the tests in Evidence.tests", ran)

    def test_a_bar_on_the_tests_is_met(self, tmp_path: Path) -> None:
        lens = "## Gates\n\n| Dimension | Bar | How checked |\n|-|-|-|\n| Tests | all pass | |\n"
        ran = self._run_declared(self._repo(tmp_path, {"quality.md": lens}))
        _expect(ran.exit == 0, "a declared check must run, and meet a bar on the tests", ran)

    def test_a_failure_is_cited(self, tmp_path: Path) -> None:
        repo = self._repo(tmp_path)
        repo.write(self.failing)
        ran = self._run_declared(repo)
        _expect(_status(repo) == "fail", "a failure must give the status `fail`", ran)
        if self.failing_at is not None:
            locations = [found["location"] for found in ran.findings if found["id"] == _CHECK]
            _expect(self.failing_at in locations, f"a finding must cite {self.failing_at}", ran)

    def test_a_missing_tool_never_passes(self, tmp_path: Path) -> None:
        repo, tools = self._repo_without_tools(tmp_path), self.tools or ()
        ran = self._run_declared(repo)
        _expect(_status(repo) == "error", "a missing tool must give the status `error`", ran)
        citations = " ".join(found["citation"] for found in ran.findings)
        _expect(any(tool in citations for tool in tools), "the finding must name the tool", ran)
        self._ask_doctor(repo)

    def _ask_doctor(self, repo: Repo) -> None:
        doctor = repo.validate("doctor", "--manifest", self._manifest(repo))
        _expect(doctor.exit == 1, "`missing_tools` must tell `validate doctor`", doctor)

    def test_no_tests_never_pass(self, tmp_path: Path) -> None:
        self._never_passes(self._repo(tmp_path, self.no_tests), "a project with no tests")

    def test_a_timeout_never_passes(self, tmp_path: Path) -> None:
        repo = self._repo(tmp_path, self.hanging)
        self._never_passes(repo, "a test that outlasts the timeout", timeout=self.timeout)

    def test_a_crash_never_passes(self, tmp_path: Path) -> None:
        self._never_passes(self._repo(tmp_path, self.crashing), "a run that ends early")

    @classmethod
    def _runs_tests(cls) -> bool:
        return cls.declared.get("class", "tests") == "tests"

    def _repo(self, folder: Path, overlay: Files | None = None) -> Repo:
        require_tools(*self.tools or ())
        merged = {**self.project, **(overlay or {})}
        files = {name: content for name, content in merged.items() if content is not None}
        repo = Repo(folder / "repo", files)
        self.prepare(repo)
        return repo

    def _repo_without_tools(self, folder: Path) -> Repo:
        repo = self._repo(folder)
        repo.env["PATH"] = _path_without(self.tools or (), repo.env["PATH"], folder / "path")
        return repo

    def _detected(self, repo: Repo) -> list[str]:
        plan = repo.validate("plan", "--json")
        checks: list[dict[str, Any]] = [] if plan.exit else plan.json["checks"]
        ours = [check["check_id"] for check in checks if check["runner"] == self.runner]
        _expect(bool(ours), f"the runner `{self.runner}` must be installed, and detect it", plan)
        return ours

    def _manifest(self, repo: Repo, **keys: object) -> str:
        check = {"check_id": _CHECK, "runner": self.runner, "class": "tests"}
        path = repo.root.with_name("manifest.yaml")
        path.write_text(json.dumps({"checks": [{**check, **self.declared, **keys}]}))
        return str(path)

    def _run_declared(self, repo: Repo, **keys: object) -> Ran:
        """Run the declared check, and fail the case if the runner raised an exception.

        The host turns an exception into an error, which would satisfy most cases by accident.
        """
        manifest = self._manifest(repo, **keys)
        ran = repo.command(
            *validate_command(), "run", "--json", "--verbose", "--manifest", manifest
        )
        _expect(ran.exit in (0, 1, _OUTAGE), "the run must reach a verdict, or an outage", ran)
        _expect(BROKEN_PLUGIN not in _planned_runners(repo), "the runner must load and plan", ran)
        # `--verbose` logs an exception on one line, with its line breaks escaped.
        has_raised = f"\n{TRACEBACK}" in "\n" + ran.stderr.replace("\\n", "\n")
        _expect(not has_raised, "the runner must raise nothing but CheckError", ran)
        return ran

    def _never_passes(self, repo: Repo, what: str, **keys: object) -> None:
        ran = self._run_declared(repo, **keys)
        _expect(_status(repo) != "pass" and ran.exit != 0, f"{what} must not pass", ran)


def _planned_runners(repo: Repo) -> list[str]:
    plan = yaml.safe_load(repo.read(".validate/plan/checks.yaml"))
    return [check["runner"] for check in plan["checks"]]


def _status(repo: Repo) -> str:
    return str(repo.result(_CHECK)["status"])


def _expect(holds: bool, rule: str, ran: Ran) -> None:
    __tracebackhide__ = True
    if not holds:
        raise AssertionError(f"{rule}\n{ran!r}")


def _path_without(tools: Collection[str], search_path: str, links: Path) -> str:
    """Return the PATH, with each folder that holds a tool replaced by links to its other files."""
    folders = []
    for number, folder in enumerate(map(Path, search_path.split(os.pathsep))):
        if any((folder / tool).exists() for tool in tools):
            programs = [path for path in folder.absolute().iterdir() if path.name not in tools]
            folder = links / str(number)
            folder.mkdir(parents=True)
            for program in programs:
                (folder / program.name).symlink_to(program)
        folders.append(str(folder))
    return os.pathsep.join(folders)
