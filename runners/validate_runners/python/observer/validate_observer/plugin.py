"""The pytest plugin. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import os
import sys
from typing import Any, Generator

import pytest

from . import function_tracer, imports
from .event_log import EventLog, describe
from .function_tracer_hooks import FunctionTracerHooks
from .outcome_recorder import (
    CLOSING_HOOKS,
    DECIDING_HOOKS,
    RUNNING_HOOKS,
    OutcomeRecorder,
    code_of,
    definition_of,
    own_hooks,
)
from .plan import PLAN, SESSION_VARIABLE, begin_session
from .selection import Selector, file_of

Wrapper = Generator[None, Any, None]
_RECORDED_WARNINGS = ("PytestReturnNotNone", "PytestUnhandled")
_RECORDED_MESSAGES = ("was never awaited", "return a value")

if PLAN:
    imports.move_first()

#: pytest parses a whole file for each frame that it shows, which takes minutes over many failures.
_MOST_FORMATTED_FAILURES = 50


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: Any, args: list[str]) -> Wrapper:
    if not PLAN or SESSION_VARIABLE not in os.environ:
        yield
        return
    event_log = EventLog(os.environ[SESSION_VARIABLE])
    os.environ[SESSION_VARIABLE] = event_log.session
    early_config.pluginmanager.register(Observer(early_config, event_log), "validate-observer")
    early_config.pluginmanager.register(Selector(), "validate-narrower")
    if function_tracer.tracer:
        early_config.pluginmanager.register(
            FunctionTracerHooks(function_tracer.tracer, event_log), "validate-reach"
        )
    if PLAN["in_one_process"] and getattr(early_config.known_args_namespace, "numprocesses", 0):
        args.append("-n0")
    _override_options(early_config, early_config.known_args_namespace)
    if PLAN["own_command"] and not {"", os.getcwd()} & set(sys.path):
        sys.path.insert(0, os.getcwd())
    outcome = yield
    if outcome.excinfo:
        path = getattr(outcome.excinfo[1], "path", None)
        event_log.add("broken", file=path, **describe(outcome.excinfo[1]))


def _override_options(config: Any, options: Any) -> None:
    """Keep the run from reading an earlier one's state, and from writing into the work tree."""
    # With `-o`, a project that turns the cache off would be told of an unknown setting.
    config._inicache["cache_dir"] = PLAN["pytest_cache"]
    if PLAN["coverage"] and PLAN["coverage"]["branch"]:
        options.cov_branch = True
    if PLAN["only"] or PLAN["selection"]:
        options.cov_fail_under = 0
    if PLAN["own_command"]:
        options.xmlpath = None
        reports = getattr(options, "cov_report", None)
        if isinstance(reports, dict):
            options.cov_report = {kind: to for kind, to in reports.items() if "term" in kind}


class Observer:
    """Records a session. Each xdist worker records its own tests, and the controller the end."""

    def __init__(self, config: Any, event_log: EventLog) -> None:
        self._config = config
        self._event_log = event_log
        self._runs_tests = False
        self._defined: set[tuple[str, str] | None] = set()
        self._visited: set[str] = set()
        self._code: dict[int, Any] = {}
        self._recorders: dict[str, OutcomeRecorder] = {}

    @pytest.hookimpl(tryfirst=True)
    def pytest_configure(self, config: Any) -> None:
        _override_options(config, config.option)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_collection(self) -> Wrapper:
        self._runs_tests = not self._config.pluginmanager.hasplugin("dsession")
        if self._runs_tests:
            begin_session()
        self._event_log.add_coverage()
        yield

    def pytest_collectstart(self, collector: Any) -> None:
        if isinstance(collector, pytest.Module) and "Doctest" not in type(collector).__name__:
            self._visited.add(file_of(collector))

    def pytest_itemcollected(self, item: Any) -> None:
        self._code[id(item)] = code_of(item)
        name = item.nodeid.partition("::")[2].partition("[")[0].replace("::", ".")
        self._defined.update((definition_of(item), (file_of(item), name)))

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_make_collect_report(self, collector: Any) -> Wrapper:
        outcome = yield
        report = None if outcome.excinfo else outcome.get_result()
        if report is None or report.passed:
            return
        excinfo = getattr(getattr(report, "call", None), "excinfo", None)
        details = describe(excinfo.value) if excinfo else {"message": str(report.longrepr)}
        if report.skipped:
            details["message"] = _skip_reason(report)
        event = "unloaded" if report.skipped else "broken"
        self._event_log.add(event, file=file_of(collector), **details)

    def pytest_collection_finish(self, session: Any) -> None:
        root = str(getattr(self._config, "rootpath", None) or self._config.rootdir)
        tests = [
            (item.nodeid, file_of(item), os.path.join(root, item.location[0]), item.location[1])
            for item in session.items
        ]
        self._event_log.add(
            "collected",
            tests=tests,
            defined=list(filter(None, self._defined)),
            visited=list(self._visited),
            functions=self._config.getini("python_functions"),
            classes=self._config.getini("python_classes"),
        )
        self._event_log.add("strays", modules=imports.foreign_modules())

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        if self._runs_tests:
            self._event_log.add("begin", test=nodeid)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_call(self, item: Any) -> Wrapper:
        with self._recorder_for(item).running():
            yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: Any, call: Any) -> Wrapper:
        recorder = self._recorder_for(item)
        # A unittest case holds its exception back until an inner hook asks for it.
        held = next(iter(getattr(item, "_excinfo", None) or ()), None)
        if call.when == "setup" and recorder.reported.get("setup"):
            recorder.retried = True
        recorder.note(call.when, held or call.excinfo)
        if item.session.testsfailed > _MOST_FORMATTED_FAILURES:
            item.config.option.tbstyle = "native"
        yield

    @pytest.hookimpl(trylast=True)
    def pytest_runtest_logreport(self, report: Any) -> None:
        if not self._runs_tests and report.when in ("setup", "call", "teardown"):
            return
        recorder = self._recorders.get(report.nodeid)
        failure = recorder.reported.get(report.when) if recorder else None
        if report.passed and report.when != "call" and not failure:
            return
        fields = _outcome_of(report, failure)
        if report.outcome in ("passed", "skipped"):
            fields.update(self._contradictions(report, recorder, failure))
        if recorder and hasattr(report, "context"):
            recorder.reported.pop(report.when, None)
        self._event_log.add("result", retried=bool(recorder and recorder.retried), **fields)

    def _contradictions(
        self, report: Any, recorder: OutcomeRecorder | None, failure: Any
    ) -> dict[str, Any]:
        """Return the fields that contradict a report which shows no failure."""
        if recorder and hasattr(report, "wasxfail") and _expects_failure(recorder.item):
            return {}
        whole = report.when == "call" and not hasattr(report, "context")
        swallowed = recorder.raised if recorder and whole else None
        unrun = whole and report.passed and not (recorder and recorder.runs and recorder.entered)
        if not (failure or swallowed or unrun):
            return {}
        if recorder and (recorder.runs or failure):
            hooks = recorder.interceptors + own_hooks(self._config, DECIDING_HOOKS)
        else:
            hooks = own_hooks(self._config, RUNNING_HOOKS)
        # Installed plugins turn exceptions into passes, or run tests elsewhere, by design.
        if not failure and not hooks:
            return {}
        return {"hidden": failure or swallowed, "unrun": unrun, "hooks": hooks}

    def pytest_warning_recorded(self, warning_message: Any, nodeid: str) -> None:
        text = str(warning_message.message)
        named = warning_message.category.__name__.startswith(_RECORDED_WARNINGS)
        if self._runs_tests and (named or any(words in text for words in _RECORDED_MESSAGES)):
            category = warning_message.category.__name__
            self._event_log.add("warning", test=nodeid, category=category, message=text[:2000])

    def pytest_keyboard_interrupt(self, excinfo: Any) -> None:
        self._event_log.add("stopped", **describe(excinfo.value))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_sessionfinish(self, exitstatus: int) -> Wrapper:
        if not hasattr(self._config, "workerinput"):
            hooks = own_hooks(self._config, CLOSING_HOOKS + DECIDING_HOOKS)
            self._event_log.add("finish", status=int(exitstatus), hooks=hooks)
        self._event_log.add("strays", modules=imports.foreign_modules(), late=True)
        cov = self._config.pluginmanager.getplugin("_cov")
        if getattr(cov, "cov_total", None) is not None:
            self._event_log.add("floor", total=cov.cov_total, floor=cov.options.cov_fail_under)
        yield

    def pytest_unconfigure(self) -> None:
        os.environ[SESSION_VARIABLE] = ""

    def _recorder_for(self, item: Any) -> OutcomeRecorder:
        recorder = self._recorders.get(item.nodeid)
        if recorder is None or recorder.item is not item:
            recorder = OutcomeRecorder(item, self._event_log, self._code.get(id(item)))
            self._recorders[item.nodeid] = recorder
        return recorder


def _expects_failure(item: Any) -> bool:
    owners = (getattr(item, "obj", None), getattr(item, "cls", None))
    by_unittest = any(getattr(each, "__unittest_expecting_failure__", False) for each in owners)
    return by_unittest or item.get_closest_marker("xfail") is not None


def _skip_reason(report: Any) -> str:
    details = str(report.longrepr[2] if isinstance(report.longrepr, tuple) else report.longrepr)
    return details[len("Skipped: ") :] if details.startswith("Skipped: ") else details


def _outcome_of(report: Any, failure: dict[str, Any] | None) -> dict[str, Any]:
    fields = {
        "test": report.nodeid,
        "phase": report.when,
        "outcome": report.outcome,
        "part": hasattr(report, "context"),
        "seconds": getattr(report, "duration", 0),
    }
    if report.skipped and hasattr(report, "wasxfail"):
        return {**fields, "outcome": "expected-failure", "message": str(report.wasxfail)}
    if report.skipped:
        return {**fields, "message": _skip_reason(report)}
    return fields if report.passed else {**fields, **_failure_of(report, failure)}


def _failure_of(report: Any, failure: dict[str, Any] | None) -> dict[str, Any]:
    """Return a failure's fields. pytest's message is used for doctests and missing fixtures."""
    details = report.longrepr
    examples = getattr(details, "reprlocation_lines", None)
    if examples:
        where, lines = examples[0]
        here = [(os.path.abspath(str(where.path)), where.lineno)] if where.lineno else []
        start = next((n for n, line in enumerate(lines) if not line[:3].strip("?0123456789")), 0)
        text = "\n".join(lines[start:])[-2000:]
        frames = (failure or {}).get("frames", []) + here
        return {"message": f"a doctest example failed\n{text}", "frames": frames}
    if hasattr(details, "errorstring"):
        return {"message": details.errorstring.split("\n")[0]}
    return failure or {"message": str(getattr(details, "reprcrash", None) or details)[-2000:]}
