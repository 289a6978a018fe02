"""Tells the function tracer which test is running."""

from __future__ import annotations

from typing import Any, Generator

import pytest

from .event_log import EventLog
from .function_tracer import SHARED, FunctionTracer
from .selection import key_of

Wrapper = Generator[None, Any, None]


class FunctionTracerHooks:
    def __init__(self, tracer: FunctionTracer, event_log: EventLog) -> None:
        self._tracer = tracer
        self._event_log = event_log

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: Any) -> Wrapper:
        self._tracer.switch(key_of(item))
        yield
        self._tracer.switch(SHARED)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Wrapper:
        owner = self._tracer.owner
        is_shared = fixturedef.scope != "function"
        if is_shared:
            self._tracer.switch(SHARED)
        yield
        if is_shared:
            self._tracer.switch(owner)

    def pytest_sessionfinish(self) -> None:
        self._event_log.add("reach", **self._tracer.result())
