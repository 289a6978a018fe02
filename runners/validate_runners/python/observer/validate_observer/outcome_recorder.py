"""Records how a test itself ended, beneath all the hooks that could report otherwise."""

from __future__ import annotations

import contextlib
import dis
import inspect
import sys
import threading
import unittest
from types import CodeType, FrameType
from typing import Any, Iterator

import pytest

from .event_log import EventLog, describe
from .plan import is_project_file

#: The hooks that stand between a test and its report, likeliest first.
DECIDING_HOOKS = (
    "pytest_runtest_makereport",
    "pytest_runtest_call",
    "pytest_pyfunc_call",
    "pytest_runtest_logreport",
    "pytest_runtest_protocol",
    "pytest_runtestloop",
    "pytest_collection_modifyitems",
    "pytest_itemcollected",
    "pytest_runtest_setup",
)
#: Only these can report a test without starting it.
RUNNING_HOOKS = ("pytest_runtest_protocol", "pytest_runtestloop")
CLOSING_HOOKS = ("pytest_sessionfinish", "pytest_cmdline_main", "pytest_unconfigure")
_NOT_FAILURES = (pytest.skip.Exception, pytest.xfail.Exception, unittest.SkipTest)
_NORMAL_EXITS = ("RETURN", "YIELD", "RESUME")


class OutcomeRecorder:
    """The runs of one test."""

    def __init__(self, item: Any, event_log: EventLog, code: CodeType | None) -> None:
        self.item = item
        self._event_log = event_log
        self._code = code
        self.runs = 0
        self.retried = False
        #: By phase, the exception that pytest made its report from.
        self.reported: dict[str, dict[str, Any] | None] = {}
        #: The exception that the last run really ended in.
        self.raised: dict[str, Any] | None = None
        self.entered = True
        #: The repository's code that stands between pytest and the test function.
        self.interceptors: list[tuple[str, str, int]] = []

    def note(self, phase: str, excinfo: Any) -> None:
        failed = excinfo is not None and not isinstance(excinfo.value, _NOT_FAILURES)
        self.reported[phase] = describe(excinfo.value) if failed else None

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        item = self.item
        self.retried |= bool(self.raised or self.reported.pop("call", None))
        self.raised = None
        self.runs += 1
        replaced = vars(item).get("runtest")
        runtest = item.runtest
        self.interceptors = self._find_interceptors() if self._code else []
        is_intercepted = self._code is not None and (
            replaced is not None or bool(self.interceptors)
        )

        def observed() -> Any:
            __tracebackhide__ = True
            try:
                with self._threads(), self._body() if is_intercepted else contextlib.nullcontext():
                    return runtest()
            except BaseException as error:
                self.raised = None if isinstance(error, _NOT_FAILURES) else describe(error)
                raise

        item.runtest = observed
        try:
            yield
        finally:
            vars(item).pop("runtest", None)
            if replaced is not None:
                item.runtest = replaced

    def _find_interceptors(self) -> list[tuple[str, str, int]]:
        callers = (getattr(self.item, "obj", None), self.item.runtest)
        codes = (getattr(caller, "__code__", None) for caller in callers)
        swapped = [
            code for code in codes if code and code is not self._code and _is_project_code(code)
        ]
        found = [(code.co_name, code.co_filename, code.co_firstlineno) for code in swapped]
        return found + own_hooks(self.item.config, ["pytest_pyfunc_call"])

    @contextlib.contextmanager
    def _threads(self) -> Iterator[None]:
        previous = threading.excepthook

        def excepthook(arguments: Any) -> None:
            if isinstance(arguments.exc_value, (AssertionError, pytest.fail.Exception)):
                self._event_log.add(
                    "thread", test=self.item.nodeid, **describe(arguments.exc_value)
                )
            previous(arguments)

        threading.excepthook = excepthook
        try:
            yield
        finally:
            if threading.excepthook is excepthook:
                threading.excepthook = previous

    @contextlib.contextmanager
    def _body(self) -> Iterator[None]:
        """Profile the call to see how the function ends. Slow, so only for diverted tests."""

        def profile(frame: FrameType, event: str, _: object) -> None:
            code = frame.f_code
            if event != "return" or code is not self._code:
                return
            self.entered = True
            self.raised = None
            if not dis.opname[code.co_code[frame.f_lasti]].startswith(_NORMAL_EXITS):
                self.raised = {
                    "message": "the test ended in an exception",
                    "frames": [(code.co_filename, frame.f_lineno)],
                }

        if sys.getprofile() is not None:
            yield
            return
        self.entered = False
        sys.setprofile(profile)
        threading.setprofile(profile)
        try:
            yield
        finally:
            sys.setprofile(None)
            threading.setprofile(None)


def code_of(item: Any) -> CodeType | None:
    """Return the code that pytest would call for a test function."""
    function = item.obj if isinstance(item, pytest.Function) else None
    return getattr(function, "__code__", None)


def definition_of(item: Any) -> tuple[str, str] | None:
    """Return the file and the name that a test was defined under, also if it is inherited."""
    # Safe: this only names where a test was written; its result is recorded either way.
    with contextlib.suppress(AttributeError, ValueError):
        function = inspect.unwrap(item.obj)
        return function.__code__.co_filename, function.__qualname__
    return None


def own_hooks(config: Any, names: Any) -> list[tuple[str, str, int]]:
    """Return the repository's implementations of these hooks, each with its file and line."""
    found = []
    for name in names:
        for hook in getattr(config.hook, name).get_hookimpls():
            code = getattr(hook.function, "__code__", None)
            if code and _is_project_code(code):
                found.append((name, code.co_filename, code.co_firstlineno))
    return found


def _is_project_code(code: CodeType) -> bool:
    return is_project_file(code.co_filename) and "/validate_observer/" not in code.co_filename
