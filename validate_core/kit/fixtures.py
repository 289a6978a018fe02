"""Import `make_repo` from `validate_core.testing` into a test module to use it."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from pathlib import Path

import pytest

from validate_core.kit.repo import Files, Repo


@pytest.fixture
def make_repo(tmp_path: Path) -> Callable[..., Repo]:
    """Return a function `make_repo(files, branch="work")`, which builds a new `Repo`."""
    numbers = itertools.count(1)

    def make(files: Files, branch: str = "work") -> Repo:
        return Repo(tmp_path / f"repo{next(numbers)}", files, branch)

    return make
