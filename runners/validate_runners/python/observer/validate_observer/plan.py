"""The runner's options for this run. They are stored with `marshal`, which needs no import."""

from __future__ import annotations

import marshal
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

#: Set while no test session is under way, so that the sessions which tests start go unrecorded.
SESSION_VARIABLE = "VALIDATE_PYTHON_VACANT"
#: Failures that come this soon after the first are worth the wait.
GRACE_SECONDS = 0.5
_PLUGIN = "validate_observer.plugin"


def _load() -> dict[str, Any]:
    try:
        with open(os.environ["VALIDATE_PYTHON_PLAN"], "rb") as file:
            return dict(marshal.load(file))
    except (KeyError, OSError):
        # Safe: with no plan no session is recorded, and that is an error.
        return {}


PLAN = _load()


def selection_order() -> dict[str, int]:
    """Return the selected files and test functions, each with the number of its group."""
    return {key: position for position, keys in enumerate(PLAN["selection"]) for key in keys}


def enable_plugin() -> None:
    """Make a pytest in this process load the observer."""
    os.environ["PYTEST_PLUGINS"] = ",".join([*_other_plugins(), _PLUGIN])


def begin_session() -> None:
    """Hide the observer's plugin from the processes that tests start, which may not find it."""
    os.environ.pop(SESSION_VARIABLE, None)
    others = _other_plugins()
    os.environ.pop("PYTEST_PLUGINS", None)
    if others:
        os.environ["PYTEST_PLUGINS"] = ",".join(others)


def _other_plugins() -> list[str]:
    return [
        name
        for name in os.environ.get("PYTEST_PLUGINS", "").split(",")
        if name not in ("", _PLUGIN)
    ]


def is_under(path: str, folder: str) -> bool:
    return (path + os.sep).startswith(folder.rstrip(os.sep) + os.sep)


def is_installed(path: str) -> bool:
    return "/site-packages/" in path + "/" or "/dist-packages/" in path + "/"


def is_project_file(path: str) -> bool:
    """Return whether the file is the repository's own, and not an installed one."""
    return is_under(path, PLAN["root"]) and not is_installed(path[len(PLAN["root"]) :])
