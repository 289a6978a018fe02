"""Tells the recorder which test is running."""

from __future__ import annotations

from typing import Any, Generator

import pytest

from .journal import Journal
from .narrowing import key_of
from .reach import SHARED, Recorder

Wrapper = Generator[None, Any, None]


class ReachHooks:
    def __init__(self, recorder: Recorder, journal: Journal) -> None:
        self._recorder = recorder
        self._journal = journal

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: Any) -> Wrapper:
        self._recorder.switch(key_of(item))
        yield
        self._recorder.switch(SHARED)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Wrapper:
        owner = self._recorder.owner
        is_shared = fixturedef.scope != "function"
        if is_shared:
            self._recorder.switch(SHARED)
        yield
        if is_shared:
            self._recorder.switch(owner)

    def pytest_sessionfinish(self) -> None:
        self._journal.add("reach", **self._recorder.result())
