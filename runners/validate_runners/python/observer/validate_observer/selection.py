"""Runs a part of the suite. Hooks do it, as file arguments would change what pytest loads."""

from __future__ import annotations

from pathlib import Path
from time import monotonic
from typing import Any

import pytest

from .plan import GRACE_SECONDS, PLAN, selection_order


class Selector:
    """Deselects what another check or shard runs, and what was not asked for."""

    def __init__(self) -> None:
        self._order = selection_order()
        files = {*PLAN["only"], *(key.partition("::")[0] for key in self._order)}
        self._wanted = {str(path) for file in files for path in (file, *Path(file).parents)}
        self._ignored = set(PLAN["ignored"])
        self._session: Any = None
        self._first_failure: float | None = None

    def _ignores(self, path: str) -> bool | None:
        if self._ignored and not self._ignored.isdisjoint(map(str, (path, *Path(path).parents))):
            return True
        unwanted = self._wanted and path not in self._wanted and not path.endswith("__init__.py")
        return True if unwanted else None

    def _by_path(self, collection_path: Path) -> bool | None:
        return self._ignores(str(collection_path))

    def _by_legacy_path(self, path: object) -> bool | None:
        return self._ignores(str(path))

    pytest_ignore_collect = pytest.hookimpl(tryfirst=True)(
        _by_path if hasattr(pytest, "version_tuple") else _by_legacy_path
    )

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, session: Any, items: list[Any]) -> None:
        self._session = session
        names = set(PLAN["only_names"])
        named = [item for item in items if item.name.partition("[")[0] in names]
        # If a name is spelled in a way that we don't know, all run.
        if names and names == {item.name.partition("[")[0] for item in named}:
            items[:] = named
        if self._order:
            items[:] = sorted(
                (item for item in items if self._position(item) >= 0), key=self._position
            )

    def pytest_runtest_logreport(self, report: Any) -> None:
        if not (PLAN["stop_early"] and self._session):
            return
        if report.failed and self._first_failure is None:
            self._first_failure = monotonic()
        if self._first_failure and monotonic() - self._first_failure > GRACE_SECONDS:
            self._session.shouldfail = "stopping early: a test failed"

    def _position(self, item: Any) -> int:
        return self._order.get(key_of(item), self._order.get(file_of(item), -1))


def file_of(node: Any) -> str:
    return str(getattr(node, "path", None) or node.fspath)


def key_of(item: Any) -> str:
    """Return a key that is the same for all parameters and xdist groups of a test function."""
    name = item.nodeid.partition("::")[2].partition("[")[0].partition("@")[0]
    return f"{file_of(item)}::{name}"
