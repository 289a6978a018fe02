"""The test kit: build a git repository from a dict, run the command, assert on its output.

Each name is loaded when it is first used, so `Repo` works where pytest is not installed.
"""

from validate_core.lazy import lazy_exports

with lazy_exports():
    from validate_core.kit.conformance import RunnerConformance
    from validate_core.kit.fixtures import make_repo
    from validate_core.kit.repo import Files, Ran, Repo, validate_command
    from validate_core.kit.skipping import require_tools, unavailable

__all__ = [
    "Files",
    "Ran",
    "Repo",
    "RunnerConformance",
    "make_repo",
    "require_tools",
    "unavailable",
    "validate_command",
]
