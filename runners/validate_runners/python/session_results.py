"""Turns a session's events into test results, and into reasons not to trust the run."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace

from validate_core.api import Evidence, Fault, Job, Location, TestCase
from validate_runners.python import source_tests
from validate_runners.python.launch import absolute
from validate_runners.python.sessions import Event, ObservedSession
from validate_runners.python.suite_command import SuiteCommand

_SUSPECT = "suspect-pattern"


class SessionResults:
    def __init__(self, job: Job, suite: SuiteCommand, session: ObservedSession) -> None:
        self._job = job
        self._suite = suite
        self._session = session
        self._root = absolute(job, ".")
        self._results = session.by_test("result")
        self._has_floor = bool(session.first("floor").get("floor"))
        self._in_threads = session.by_test("thread")
        #: By the tool's own id: the file that was collected, and where the test is written.
        self._collected = {
            row[0]: row[1:] for event in session.all("collected") for row in event["tests"]
        }

    def evidence(self, exit_code: int, tail: str) -> Evidence:
        ran = dict.fromkeys(n for n in (*self._collected, *self._results) if n in self._results)
        tests = (*self._unloadable(), *map(self._test, ran), *self._skipped_files())
        finish = self._session.first("finish")
        status = max((event["status"] for event in self._session.all("finish")), default=0)
        failed = any(test.failed for test in tests)
        faults = [*self._rewrites(), *self._below_floor()]
        if finish and status and not exit_code and failed:
            faults += self._reset_status(finish, status)
        foreign_imports = tuple(self._foreign_imports())
        return Evidence(
            exit=exit_code or (status if status != 5 else 0),
            tests=tests,
            faults=tuple(dict.fromkeys(faults)),
            errors=foreign_imports or tuple(self._missing_results(failed, exit_code, tail)),
            cause="environment" if foreign_imports else "code",
        )

    def identify(self, name: str) -> TestCase:
        """Return the test that the tool calls `name`, without a result."""
        head, _, inner = name.partition("::")
        file, written_in, line = self._collected.get(name, (head, head, None))
        path = self.path(file)
        # The id must be the same in every copy, also where a parameter is a path.
        portable = inner.replace(self._root, ".")
        bare, bracket, parameters = portable.partition("[")
        group, _, function = bare.rpartition("::")
        is_here = line is not None and self.path(written_in) == path
        return TestCase(
            id=f"{path}::{portable}" if portable else path,
            outcome="error",
            name=function + bracket + parameters,
            suite=group,
            place=Location(path, line + 1 if is_here else None),
            reproduce=self._suite.reproduce(
                path, inner if inner == portable else bare, has_floor=self._has_floor
            ),
        )

    def path(self, file: str) -> str:
        """Return the tree's path for a file as the observer names it."""
        if file.startswith(self._root + "/"):
            return os.path.normpath(file[len(self._root) + 1 :])
        return self._job.places.path(file) or file

    def _test(self, name: str) -> TestCase:
        results = self._results[name]
        seconds = round(sum(result.get("seconds", 0) for result in results), 4)
        test = replace(self.identify(name), duration_s=seconds)
        for result in results:
            if result["outcome"] == "failed":
                in_fixture = result["phase"] in ("setup", "teardown")
                return _with_failure(
                    test if in_fixture else replace(test, outcome="failed"), result
                )
            if _is_hidden(result):
                never = {"message": "it was reported as passed, but never ran"}
                return _with_failure(replace(test, outcome="failed"), result["hidden"] or never)
        for failure in self._in_threads.get(name, ()):
            message = {**failure, "message": f"in a thread: {failure['message']}"}
            return _with_failure(replace(test, outcome="failed"), message)
        endings = [r for r in results if r["outcome"] != "rerun" and not r.get("part")]
        last = (endings or results)[-1]
        if last["outcome"] in ("skipped", "expected-failure"):
            return replace(test, outcome=last["outcome"], message=last.get("message", ""))
        if last["outcome"] != "passed" or last["phase"] != "call":
            return replace(test, message=f"it ended as `{last['outcome']}`, and never passed")
        earlier = [result for result in results if result["outcome"] == "rerun"]
        test = replace(test, outcome="passed", flaky=bool(earlier or last.get("retried")))
        return _with_failure(test, earlier[0]) if earlier else test

    def _unloadable(self) -> Iterator[TestCase]:
        """Yield an error for each file that could not be imported."""
        for file, event in {e["file"]: e for e in self._session.all("broken")}.items():
            test = self.identify(file or (event.get("frames") or [[self._job.check.cwd]])[-1][0])
            if test.id.endswith("conftest.py"):
                test = replace(test, reproduce=None)
            yield _with_failure(test, event)

    def _skipped_files(self) -> Iterator[TestCase]:
        """Yield a skipped test for each test in a file that skips itself."""
        for file, event in {e["file"]: e for e in self._session.all("unloaded")}.items():
            whole = replace(self.identify(file), outcome="skipped", message=event["message"])
            written = source_tests.tests_in(self._job.settings.tree.read_source(whole.id))
            for each in written:
                place = Location(whole.id, each.lines.start)
                group, _, name = each.name.rpartition("::")
                yield replace(
                    whole, id=f"{whole.id}::{each.name}", name=name, suite=group, place=place
                )
            if not written:
                yield whole

    def _rewrites(self) -> Iterator[Fault]:
        """Yield a fault if one of the project's hooks reported a failed or unrun test as passed."""
        hidden = [r for r in self._session.all("result") if _is_hidden(r) and r["hooks"]]
        for result in hidden[:1]:
            hook, file, line = result["hooks"][0]
            did = "failed" if result["hidden"] else "never ran"
            test = self.identify(result["test"]).id
            message = f"{test} {did}, but was reported as {result['outcome']}; see `{hook}`"
            yield Fault(message, Location(file, line), "outcome-rewritten", _SUSPECT)

    def _reset_status(self, finish: Event, status: int) -> Iterator[Fault]:
        if not self._job.check.command:
            place = next((Location(file, line) for _, file, line in finish["hooks"]), None)
            message = f"tests failed, but the exit status was changed from {status} to 0"
            yield Fault(message, place, "exit-status-rewritten", _SUSPECT)

    def _below_floor(self) -> Iterator[Fault]:
        """Yield a fault if coverage is under the project's floor, which pytest-cov rounds up to."""
        floor = self._session.first("floor")
        if floor.get("floor") and floor["total"] < floor["floor"] - 1e-9:
            total = int(floor["total"] * 1000) / 1000
            message = (
                f"coverage is {total:g}%, under the project's own floor of {floor['floor']:g}%"
            )
            yield Fault(message, rule="cov-fail-under")

    def _foreign_imports(self) -> Iterator[Fault]:
        found = {n: f for event in self._session.all("strays") for n, f in event["modules"].items()}
        for name, file in sorted(found.items())[:5]:
            yield Fault(f"the tests imported `{name}` from {file}, not from the files under test")

    def _missing_results(self, failed: bool, exit_code: int, tail: str) -> Iterator[Fault]:
        """Yield an error if the run ended before every collected test had a result."""
        session = self._session
        missing = [name for name in self._collected if name not in self._results]
        stopped = session.first("stopped")
        finished = bool(session.first("finish"))
        if any(event["optimized"] for event in session.all("start")):
            yield Fault("Python ran with -O, which switches assertions off")
        if failed and (finished or not self._collected):
            # Safe: `-x` and a broken conftest.py leave tests unrun, and have their own finding.
            return
        if finished and not missing and not stopped:
            return
        begun = [e["test"] for e in session.all("begin") if e["test"] in missing]
        place = next((Location(*frame) for frame in stopped.get("frames", ())), None)
        message = f"{len(missing)} of {len(self._collected)} collected tests have no result"
        if not missing:
            message = f"the run ended early, with exit {exit_code}"
        elif begun:
            message += f": the run ended in {self.identify(begun[0]).id}, with exit {exit_code}"
        else:
            message += f", starting with {self.identify(missing[0]).id}"
        place = place or next((self.identify(name).place for name in (*begun, *missing)), None)
        yield Fault(f"{message}\n{stopped.get('message') or tail}", place)


def _is_hidden(result: Event) -> bool:
    """Return whether a report hides a failure. Skipping on an error, not an assertion, is fine."""
    hidden = result.get("hidden")
    if hidden and result["outcome"] != "passed":
        return bool(hidden.get("assertion"))
    return bool(hidden or result.get("unrun"))


def _with_failure(test: TestCase, failure: Event) -> TestCase:
    frames: Sequence[tuple[str, int]] = failure.get("frames", ())
    return replace(
        test,
        message=failure.get("message", ""),
        detail=failure.get("detail", ""),
        frames=tuple(Location(path, line) for path, line in frames),
    )
