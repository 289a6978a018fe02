"""Records unittest and Django's runner, and loads the tests of projects without pytest."""

from __future__ import annotations

import importlib
import inspect
import os
import sys
import unittest
from time import monotonic
from typing import Any, Iterator

from . import function_tracer, imports
from .event_log import EventLog, describe
from .plan import GRACE_SECONDS, PLAN, SESSION_VARIABLE, begin_session, selection_order

_OUTCOMES = {
    "addSuccess": "passed",
    "addFailure": "failed",
    "addError": "failed",
    "addSkip": "skipped",
    "addExpectedFailure": "expected-failure",
    "addUnexpectedSuccess": "failed",
}


def watch() -> None:
    """Record whatever a `TextTestRunner` runs."""
    run = unittest.TextTestRunner.run

    def recorded(runner: Any, suite: Any) -> Any:
        if SESSION_VARIABLE not in os.environ:
            return run(runner, suite)
        begin_session()
        recorder = _ResultRecorder(suite)
        make_result = runner._makeResult
        runner._makeResult = lambda: recorder.listen(make_result())
        try:
            result = run(runner, suite)
        finally:
            os.environ[SESSION_VARIABLE] = ""
            del runner._makeResult
        if function_tracer.tracer:
            recorder.event_log.add("reach", **function_tracer.tracer.result())
        recorder.event_log.add("finish", status=int(not result.wasSuccessful()), hooks=[])
        return result

    unittest.TextTestRunner.run = recorded  # type: ignore[method-assign, assignment]


class _ResultRecorder:
    def __init__(self, suite: Any) -> None:
        self.event_log = EventLog()
        self.event_log.add_coverage()
        self._began = monotonic()
        self._first_failure: float | None = None
        cases = list(_cases(suite))
        self._waiting = {case.id(): _name_of(case) for case in cases}
        self.event_log.add(
            "collected",
            tests=[(_name_of(case), _file_of(case), *_place_of(case)) for case in cases],
            visited=[_file_of(case) for case in cases if not _doctest_of(case)],
            defined=[(_place_of(case)[0], _qualified(case)) for case in cases],
            unittest=True,
        )
        self.event_log.add("strays", modules=imports.foreign_modules())

    def listen(self, result: Any) -> Any:
        self._result = result
        for method in ("startTest", "stopTest", "addSubTest", *_OUTCOMES):
            setattr(result, method, self._wrapped(method, getattr(result, method)))
        return result

    def _wrapped(self, method: str, original: Any) -> Any:
        def wrapped(case: Any, *arguments: Any) -> Any:
            if method == "startTest":
                self._begin(case)
            elif method == "stopTest":
                self._end()
            elif method != "addSubTest":
                self._record(case, _OUTCOMES[method], *arguments)
            elif arguments[1] is not None:
                self._record(case, "failed", arguments[1])
            return original(case, *arguments)

        return wrapped

    def _begin(self, case: Any) -> None:
        self.event_log.add("begin", test=_name_of(case))
        self._began = monotonic()
        if function_tracer.tracer:
            function_tracer.tracer.switch(_name_of(case))

    def _end(self) -> None:
        if function_tracer.tracer:
            function_tracer.tracer.switch(function_tracer.SHARED)
        if self._first_failure and monotonic() - self._first_failure > GRACE_SECONDS:
            self._result.stop()

    def _record(self, case: Any, outcome: str, why: Any = None) -> None:
        details = describe(why[1]) if isinstance(why, tuple) else {"message": why or ""}
        if outcome == "failed" and why is None:
            details["message"] = "it passed, but is marked as an expected failure"
        if type(case).__name__ == "_FailedTest":
            details = _load_error(case) or details
        if outcome == "failed" and PLAN["stop_early"]:
            self._first_failure = self._first_failure or monotonic()
        details["seconds"] = monotonic() - self._began
        self._began = monotonic()
        for name in self._affected_tests(getattr(case, "test_case", case)):
            self.event_log.add("result", test=name, phase="call", outcome=outcome, **details)

    def _affected_tests(self, case: Any) -> list[str]:
        """Return the tests that a result is for. That of `setUpClass` is for the whole class."""
        if isinstance(case, unittest.TestCase):
            return [_name_of(case)]
        group = case.id().partition("(")[2].rstrip(")") + "."
        return [name for key, name in self._waiting.items() if key.startswith(group)] or [case.id()]


def _load_error(case: Any) -> dict[str, Any] | None:
    """Describe an import error. unittest keeps only its text, so the module is imported again."""
    try:
        importlib.import_module(case._testMethodName)
    except Exception as error:
        return describe(error)
    return None


def _cases(suite: Any) -> Iterator[Any]:
    if isinstance(suite, unittest.TestCase):
        yield suite
    else:
        for member in suite:
            yield from _cases(member)


def _doctest_of(case: Any) -> Any:
    return getattr(case, "_dt_test", None)


def _file_of(case: Any) -> str:
    if _doctest_of(case) and _doctest_of(case).filename:
        return str(os.path.abspath(_doctest_of(case).filename))
    module = sys.modules.get(type(case).__module__)
    return os.path.abspath(getattr(module, "__file__", None) or type(case).__module__)


def _name_of(case: Any) -> str:
    method = case._testMethodName
    own = case.id() if method == "runTest" else method
    return f"{_file_of(case)}::{type(case).__name__}::{own}"


def _function_of(case: Any) -> Any:
    return inspect.unwrap(getattr(case, case._testMethodName))


def _qualified(case: Any) -> str:
    return getattr(_function_of(case), "__qualname__", "")


def _place_of(case: Any) -> tuple[str, int | None]:
    if _doctest_of(case):
        return _file_of(case), _doctest_of(case).lineno
    code = getattr(_function_of(case), "__code__", None)
    return (code.co_filename, code.co_firstlineno - 1) if code else (_file_of(case), None)


def _module_name(path: str) -> str:
    """Return the file's name within its outermost package, whose folder is put on the path."""
    folder, name = os.path.split(os.path.abspath(path)[: -len(".py")])
    while os.path.exists(os.path.join(folder, "__init__.py")):
        folder, package = os.path.split(folder)
        name = f"{package}.{name}"
    if folder not in sys.path:
        sys.path.insert(1, folder)
    loaded = getattr(sys.modules.get(name), "__file__", None)
    if loaded and os.path.abspath(loaded) != os.path.abspath(path):
        return os.path.relpath(path)[: -len(".py")].replace(os.sep, ".")
    return name


def _in_order(suite: Any, selected: dict[str, int]) -> unittest.TestSuite:
    def position(case: Any) -> int:
        return selected.get(_name_of(case), selected.get(_file_of(case), -1))

    return unittest.TestSuite(sorted((c for c in _cases(suite) if position(c) >= 0), key=position))


def main(listing: str) -> None:
    """Run the files named in `listing`. Discovery would miss folders without `__init__.py`."""
    event_log = EventLog()
    suite = unittest.TestSuite()
    broken = False
    with open(listing, "rb") as file:
        paths = [os.fsdecode(path) for path in file.read().split(b"\0") if path]
    selected = selection_order()
    homes = {key.partition("::")[0] for key in selected}
    # A doctest is at home in the product's module, and any file may be the one that loads it.
    for path in sorted(homes) if homes and homes.issubset(paths) else paths:
        try:
            module = importlib.import_module(_module_name(path))
            suite.addTest(unittest.defaultTestLoader.loadTestsFromModule(module))
        except unittest.SkipTest as skip:
            event_log.add("unloaded", file=path, **describe(skip))
        except (Exception, SystemExit) as error:
            event_log.add("broken", file=path, **describe(error))
            broken = True
    event_log.add("finish", status=int(broken), hooks=[])
    if selected:
        suite = _in_order(suite, selected)
    sys.exit(not unittest.TextTestRunner().run(suite).wasSuccessful() or broken)
