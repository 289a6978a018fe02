"""ruff: the project's own with its settings, else ours with the rules that find real errors."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from validate_core.api import LINT_MEASURES, Check, Evidence, Job, MissingTool, PlanContext
from validate_runners.common import scope

NAME = "ruff"
PROVIDES = LINT_MEASURES
SUFFIXES = (".py", ".pyi", ".pyw", ".ipynb")


def detect(context: PlanContext, folders: Sequence[str]) -> Iterator[Check]:
    """One check for all of `folders`, so that debt that moves between projects is still known."""
    if not any(map(is_python, context.tree.under(".", ".py", ".pyi", ".pyw"))):
        return
    if scope.touches(context.change, is_python):
        reason = "Python files changed"
    elif folders or context.whole:
        reason = "the repository has Python files"
    elif not (reason := scope.asked_for(context, PROVIDES) or ""):
        return
    yield Check(
        NAME, runner="lint", check_class="lint", tool=NAME, reason=reason, provides=PROVIDES
    )


def run(job: Job) -> Evidence:
    from validate_runners.tools.definitions import ruff_run

    return ruff_run.run(job)


def cache_key(job: Job) -> str | None:
    from validate_runners.tools.definitions import ruff_run

    return ruff_run.cache_key(job)


def missing_tools(job: Job) -> Iterator[MissingTool]:
    from validate_runners.tools.definitions import ruff_run

    if not ruff_run.default_program(job):
        yield MissingTool(NAME, "pip install ruff")


def is_python(path: str) -> bool:
    """A file under a name such as `{{ project }}` is a template for Python."""
    return path.endswith(SUFFIXES) and "{{" not in path
