"""What every runner of tests must get right, as pytest tests to inherit."""

from __future__ import annotations

import json
import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, ClassVar

from validate_core.testing import Files, Ran, Repo, require_tools

_CHECK = "conformance"


class RunnerConformance:
    """Subclass it as `Test…` and fill in the samples. Each is laid over `project`.

    Every case is judged by the runner's own result, so that a finding from another check or
    from the guard can't cover for it.
    """

    #: The runner's name, and the programs that it can't do without.
    runner: ClassVar[str]
    tools: ClassVar[tuple[str, ...]]
    #: A small project that the runner detects, whose tests pass.
    project: ClassVar[Files]
    #: Makes a test fail, and the `path:line` that must be cited.
    failing: ClassVar[Files]
    failing_at: ClassVar[str]
    #: Leaves the project with no test.
    no_tests: ClassVar[Files]
    #: A test sleeps for a minute.
    hanging: ClassVar[Files]
    #: One test passes, and the next ends the process with exit code 0.
    crashing: ClassVar[Files]
    #: The seconds that the hanging test gets.
    timeout: ClassVar[float] = 3
    #: Further keys for the declared check, such as `cwd` or `options`.
    declared: ClassVar[Mapping[str, object]] = {}

    def prepare(self, repo: Repo) -> None:
        """Called with each new repository, to set `repo.env` or to install packages."""

    def test_good_work_validates(self, tmp_path: Path) -> None:
        repo = self._repo(tmp_path, {})
        checks = self._detected(repo)
        ran = repo.run()
        _expect(ran.exit == 0, "good work must validate", ran)
        passed = sum(repo.result(check)["measures"].get("tests_passed", 0) for check in checks)
        _expect(passed > 0, "a pass needs proof: give the tests in Evidence.tests", ran)

    def test_a_bar_on_the_tests_is_met(self, tmp_path: Path) -> None:
        lens = "## Gates\n\n| Dimension | Bar | How checked |\n|-|-|-|\n| Tests | all pass | |\n"
        ran = self._run_declared(self._repo(tmp_path, {"quality.md": lens}))
        _expect(ran.exit == 0, "a declared check must run, and meet a bar on the tests", ran)

    def test_a_failure_is_cited(self, tmp_path: Path) -> None:
        repo = self._repo(tmp_path, {})
        repo.write(self.failing)
        ran = self._run_declared(repo)
        _expect(_status(repo, ran) == "fail", "a failed test must give the status `fail`", ran)
        places = [found["location"] for found in ran.findings if found["id"] == _CHECK]
        _expect(self.failing_at in places, f"a finding must cite {self.failing_at}", ran)

    def test_a_missing_tool_never_passes(self, tmp_path: Path) -> None:
        repo = self._repo(tmp_path, {})
        repo.env["PATH"] = _path_without(self.tools, repo.env["PATH"], tmp_path / "path")
        ran = self._run_declared(repo)
        _expect(_status(repo, ran) == "error", "a missing tool must give the status `error`", ran)
        said = " ".join(found["citation"] for found in ran.findings)
        _expect(any(tool in said for tool in self.tools), "the finding must name the tool", ran)
        doctor = repo.validate("doctor", "--manifest", self._manifest(repo))
        _expect(doctor.exit == 1, "`missing_tools` must tell `validate doctor`", doctor)

    def test_no_tests_never_pass(self, tmp_path: Path) -> None:
        self._never_passes(self._repo(tmp_path, self.no_tests), "a project with no tests")

    def test_a_timeout_never_passes(self, tmp_path: Path) -> None:
        repo = self._repo(tmp_path, self.hanging)
        self._never_passes(repo, "a test that outlasts the timeout", timeout=self.timeout)

    def test_a_crash_never_passes(self, tmp_path: Path) -> None:
        self._never_passes(self._repo(tmp_path, self.crashing), "a run that ends early")

    def _repo(self, folder: Path, overlay: Files) -> Repo:
        require_tools(*self.tools)
        files = {
            name: text for name, text in {**self.project, **overlay}.items() if text is not None
        }
        repo = Repo(folder / "repo", files)
        self.prepare(repo)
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
        return repo.run("--manifest", self._manifest(repo, **keys))

    def _never_passes(self, repo: Repo, what: str, **keys: object) -> None:
        ran = self._run_declared(repo, **keys)
        _expect(_status(repo, ran) != "pass" and ran.exit == 1, f"{what} must not pass", ran)


def _status(repo: Repo, ran: Ran) -> str:
    _expect(ran.exit in (0, 1), "the run must reach a verdict", ran)
    result = repo.result(_CHECK)
    # The host turns an exception into an error, which would satisfy most cases by accident.
    raised = result["summary"].startswith(("the runner `", "no runner `"))
    _expect(not raised, "the runner must load, and raise nothing but CheckError", ran)
    return str(result["status"])


def _expect(holds: bool, rule: str, ran: Ran) -> None:
    __tracebackhide__ = True
    if not holds:
        raise AssertionError(f"{rule}\n{ran!r}")


def _path_without(tools: Collection[str], search_path: str, links: Path) -> str:
    """A folder that holds one of `tools` gives way to one with links to its other programs."""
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
