"""Reading Playwright Test's JSON report, which unlike its JUnit has flaky tests and lines."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator
from typing import Any

from validate_core.api import Evidence, Fault, Job, Location, TestCase, plain_text

_FRAME = re.compile(r"^\s+at (?:.* \()?(?:file://)?(/.+?):(\d+):\d+\)?$", re.M)
_EXCERPT = re.compile(r"^[ >]+(\d+ )?\|.*\n?|^\s+at .*\n?", re.M)
_MOST_SCREENSHOTS = 10
_Data = dict[str, Any]


def read(job: Job, report: _Data) -> Evidence:
    root = report["config"]["rootDir"]
    tests, not_run, failed = [], [], []
    for suite in report["suites"]:
        for titles, spec, test in _tests_in(suite, ()):
            tests.append(_case(job, root, titles, spec, test))
            if test["status"] == "skipped" and test["expectedStatus"] != "skipped":
                not_run.append(tests[-1])
            elif test["status"] == "unexpected":
                failed.append(test)
    errors = [Fault(_message(error), next(_frames(error), None)) for error in report["errors"]]
    # After a failure, a serial group or `maxFailures` leaves tests out with good reason.
    if not_run and not errors and not any(test.failed for test in tests):
        errors.append(Fault(f"{not_run[0].id} did not run", not_run[0].place))
    _keep_screenshots(job, failed)
    return Evidence(tests=tuple(tests), errors=tuple(errors))


def _tests_in(
    suite: _Data, titles: tuple[str, ...]
) -> Iterator[tuple[tuple[str, ...], _Data, _Data]]:
    """Yield each test with its spec and the titles of its suites, the first being its file."""
    titles = (*titles, suite["title"])
    for spec in suite["specs"]:
        yield from ((titles, spec, test) for test in spec["tests"])
    for inner in suite.get("suites", ()):
        yield from _tests_in(inner, titles)


def _case(job: Job, root: str, titles: tuple[str, ...], spec: _Data, test: _Data) -> TestCase:
    results, project = test["results"], test.get("projectName")
    errors = [error for result in results for error in result.get("errors") or ()]
    file = os.path.join(root, spec["file"])
    path = job.places.path(os.path.join(root, titles[0])) or titles[0]
    name = "::".join((path, *titles[1:], spec["title"]))
    skip_reasons = [note.get("description", "") for note in test.get("annotations", ())]
    command = ["npx", "playwright", "test", f"{os.path.relpath(file, job.cwd)}:{spec['line']}"]
    if project:
        name += f"[{project}]"
        command.append(f"--project={project}")
    message = _message(errors[0]) if errors else "".join(skip_reasons[:1])
    if test["status"] == "unexpected" and test["expectedStatus"] == "failed" and not errors:
        message = "it is marked `test.fail`, but passed"
    return TestCase(
        id=name,
        outcome=_outcome(test),
        name=spec["title"],
        suite="::".join(titles[1:]),
        place=Location(file, spec["line"]),
        message=message,
        detail="\n".join(plain_text(error.get("message", "")) for error in errors),
        frames=tuple(dict.fromkeys(frame for error in errors[:2] for frame in _frames(error))),
        flaky=test["status"] == "flaky",
        duration_s=sum(result["duration"] for result in results) / 1000,
        reproduce=job.from_root(shlex.join(command)),
    )


def _outcome(test: _Data) -> Any:
    if test["status"] in ("expected", "flaky"):
        return "expected-failure" if test["expectedStatus"] == "failed" else "passed"
    return "skipped" if test["status"] == "skipped" else "failed"


def _message(error: _Data) -> str:
    text = _EXCERPT.sub("", plain_text(error.get("message") or error.get("value") or "an error"))
    return "\n".join([line for line in text.split("\n") if line.strip()][:12])


def _frames(error: _Data) -> Iterator[Location]:
    if location := error.get("location"):
        yield Location(location["file"], location["line"] or None)
    text = plain_text(error.get("stack") or error.get("message", ""))
    yield from (Location(path, int(line)) for path, line in _FRAME.findall(text))


def _keep_screenshots(job: Job, failed: list[_Data]) -> None:
    last = [test["results"][-1] for test in failed if test["results"]]
    files = [each.get("path", "") for result in last for each in result.get("attachments", ())]
    images = [file for file in files if file.endswith(".png") and file.startswith(str(job.out))]
    for number, file in enumerate(images[:_MOST_SCREENSHOTS], 1):
        # Every test's folder has a `test-failed-1.png`.
        kept = job.out / f"{number}-{os.path.basename(os.path.dirname(file))[:80]}.png"
        if os.path.isfile(file):
            os.replace(file, kept)
            job.keep(kept)
