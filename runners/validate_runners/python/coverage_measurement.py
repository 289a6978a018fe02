"""Line and branch coverage, measured only when it is asked for."""

from __future__ import annotations

import json
import os
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from validate_core.api import (
    COVERAGE_MEASURES,
    CheckError,
    Evidence,
    Fault,
    FileCoverage,
    Job,
    Tree,
    folder_of,
    join_path,
)
from validate_runners.python import environment, suites, vendored_coverage
from validate_runners.python.launch import LAUNCHER, absolute
from validate_runners.python.packages import TOOLING
from validate_runners.python.projects import is_aside, own_files, python_projects, upwards
from validate_runners.python.sessions import ObservedSession
from validate_runners.python.tool_settings import coverage_settings

_VENDORED = re.compile(r"(^|/)(_?vendor(ed)?|third[_-]?party)/", re.IGNORECASE)


class CoverageMeasurement:
    """The coverage of one run. It does nothing unless the check or a bar asks for coverage."""

    def __init__(self, job: Job) -> None:
        check, wanted = job.check, job.settings.wanted
        is_asked = check.check_class == "tests" and not wanted.isdisjoint(COVERAGE_MEASURES)
        self._job = job
        self._is_on = is_asked or check.check_class == "coverage"
        self._branch = not wanted.isdisjoint(suites.BRANCH_MEASURES)
        self._folder = job.out.with_name("coverage")
        self._settings = coverage_settings(job.settings.tree, check.cwd) if self._is_on else None
        self._extra_folders: list[str] = []
        self._fault: Fault | None = None
        # A file's time may lag the clock by a tick.
        self._began = time.time() - 0.05

    def options(self) -> dict[str, Any] | None:
        """Return the observer's coverage options, or None if nothing is to be measured."""
        if not self._is_on:
            return None
        try:
            self._extra_folders = vendored_coverage.extra_import_folders(self._job)
        except CheckError as error:
            self._fault = Fault(str(error))
            return None
        self._folder.mkdir(exist_ok=True)
        return {
            "data": str(self._folder / "data"),
            "side": self._extra_folders,
            "settings": self._settings and absolute(self._job, self._settings),
            "branch": self._branch,
        }

    def add_to(self, evidence: Evidence, sessions: Sequence[ObservedSession]) -> Evidence:
        """Return `evidence` with our coverage in place of a report's, which may have gaps."""
        if evidence.errors:
            return evidence
        measured = self._report(sessions)
        if measured.coverage is None:
            return evidence + measured if evidence.coverage is None else evidence
        return replace(evidence, coverage=None) + measured

    def _report(self, sessions: Sequence[ObservedSession]) -> Evidence:
        """Return the coverage of every source file, also of those that no test imported."""
        if not self._is_on:
            return Evidence()
        answer = {} if self._fault else self._analyse(sessions)
        if not answer.get("measured"):
            fault = self._fault or Fault("coverage.py recorded nothing")
            if self._job.check.check_class == "coverage":
                return Evidence(errors=(fault,), cause="environment")
            # Safe: the check then reports no coverage, so the bar that asked for it is unmeasured.
            return Evidence(notes=(fault,))
        files = tuple(
            FileCoverage(
                os.path.relpath(path, absolute(self._job, ".")),
                frozenset(lines["covered"]),
                frozenset(lines["missed"]),
                tuple((line, taken, total) for line, taken, total in lines["branches"]),
                counts_branches=answer["branch"],
            )
            for path, lines in answer["files"].items()
        )
        return Evidence(coverage=files, coverage_complete=True)

    def _analyse(self, sessions: Sequence[ObservedSession]) -> Any:
        """Combine the data files in the project's interpreter, and return its JSON answer."""
        job = self._job
        project_runs = [event for session in sessions for event in session.all("coverage")]
        settings = next((event["settings"] for event in project_runs if event["settings"]), None)
        home = folder_of(self._settings) if self._settings and not project_runs else job.check.cwd
        request = {
            "side": self._extra_folders,
            "settings": settings or (self._settings and absolute(job, self._settings)) or False,
            "data": [str(self._folder / "data"), *{event["data"] for event in project_runs}],
            "source": [source for event in project_runs for source in event["source"] or ()],
            "began": self._began,
            "branch": self._branch,
            "files": [
                absolute(job, path) for path in _product_files(job.settings.tree, job.check.cwd)
            ],
        }
        request_file, answer_file = self._folder / "request.json", self._folder / "answer.json"
        request_file.write_text(json.dumps(request))
        command: list[str | Path] = [
            environment.interpreter(job),
            LAUNCHER,
            "coverage_report",
            request_file,
            answer_file,
        ]
        done = job.ask(command, cwd=job.settings.root / home, env={"VALIDATE_PYTHON_PLAN": None})
        if done.exit:
            message = os.fsdecode(done.stderr).strip().rpartition("\n")[2]
            self._fault = Fault(f"coverage.py could not report: {message}")
            return {}
        return json.loads(answer_file.read_bytes())


def _product_files(tree: Tree, own: str) -> Iterator[str]:
    """Yield the product files of `own`, and of the projects that have no tests to count theirs."""
    untested = (f for f in python_projects(tree) if f != own and not suites.has_suite(tree, f))
    for folder in (own, *untested):
        yield from (path for path in own_files(tree, folder) if _is_product(tree, path, folder))


def _is_product(tree: Tree, path: str, project: str) -> bool:
    if tree.is_test(path) or path.rpartition("/")[2] in TOOLING or _VENDORED.search(path):
        return False
    # `shop/templates/` is part of the package; `docs/` beside it is not.
    if not is_aside(path, project):
        return True
    markers = (join_path(folder, "__init__.py") for folder in upwards(folder_of(path)))
    return any(marker in tree and not is_aside(marker, project) for marker in markers)
