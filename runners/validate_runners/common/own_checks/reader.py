"""All the commands with which a project checks itself, the most binding first."""

from __future__ import annotations

import functools
import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from validate_core.api import InputError, NotRun, Tree, folder_of, lazy_imports

with lazy_imports():
    from validate_runners.common.own_checks import expansion, model
    from validate_runners.common.own_checks.sources import github, gitlab, hooks, nox, scripts, tox

logger = logging.getLogger(__name__)

_CHECK_WORDS = (
    r"lint\w*|checks?|style|typ(es?|ing|ecks?)|typecheck\w*|tsc|tsd|mypy|pyright|flake8|pylint|ruff"
    r"|black|isort|(es|ox|style|markdown)lint|prettier|biome|xo|knip|format\w*|fmt|vet|clippy|qa"
    r"|spell\w*|codespell|bandit|static|quality|verify|validate|ci"
)
_TEST_WORDS = r"(unit|py)?tests?|unit|testenv|py\d*"
_CHECK_NAME = re.compile(rf"(^|[\W_])({_CHECK_WORDS}|{_TEST_WORDS})($|[\W_])", re.IGNORECASE)
_WRITING_NAME = re.compile(
    r"fix|write|watch|staged|update|upgrade|release|publish|deploy|clean|install|setup|report"
    r"|commit(?<!pre-commit)|docs?\b|bench|debug|dev\b|all-versions|docker",
    re.IGNORECASE,
)
_ASIDE = re.compile(
    r"(^|/)(\.[^/]+|_?vendor\w*|third.?party|node_modules|\w*fixtures?|test.?data|examples?"
    r"|samples?|demos?|docs?|templates?|tests?|[^/]*\{\{[^/]*)(/|$)"
)
_SOURCES = (
    *("tox.ini", "tox.toml", "noxfile.py", "package.json", "*akefile", "[jJ]ustfile"),
    *(".pre-commit-config.yaml", ".gitlab-ci.yml"),
)


class OwnChecks(NamedTuple):
    steps: Sequence[model.Step] = ()
    #: The hooks that only pre-commit can run.
    hooks: Sequence[model.Task] = ()
    #: The files that could not be read.
    unreadable: Sequence[NotRun] = ()


def is_named_for_checks(name: str) -> bool:
    return bool(_CHECK_NAME.search(name) and not _WRITING_NAME.search(name))


@functools.lru_cache(maxsize=4)
def has_sources(tree: Tree) -> bool:
    """Return whether there is a file to read, so that most of this need not be loaded if not."""
    shared = (tree.read_bytes(path) for path in tree.named("pyproject.toml", "setup.cfg"))
    is_found = tree.named(*_SOURCES) or tree.under(".github/workflows")
    return bool(is_found) or any(b"tox" in content for content in shared)


def steps(tree: Tree) -> Sequence[model.Step]:
    return read(tree).steps if has_sources(tree) else ()


@functools.lru_cache(maxsize=4)
def read(tree: Tree) -> OwnChecks:
    """Return the steps of the pull request's pipeline, then of hooks, then of the usual tasks."""
    unreadable: list[NotRun] = []

    def attempt(source: Callable[..., Iterable[model.Task]], *arguments: str) -> list[model.Task]:
        try:
            return list(source(tree, *arguments))
        except InputError as error:
            # Safe: the verdict says so, and the project's other files still count.
            place = f"{error.path}:{error.line or 1}"
            unreadable.append(NotRun(error.path or "", place, error.cause, lacks_program=True))
            return []

    pipeline = [task for path in github.files(tree) for task in attempt(github.tasks, path)]
    if gitlab.CONFIG in tree:
        pipeline += attempt(gitlab.tasks, gitlab.CONFIG)
    hook_tasks, named = attempt(hooks.tasks), list(named_tasks(tree))
    expander = expansion.Expander(tree, named)
    usual = [task for task in named if is_named_for_checks(task.name)]
    found = [step for task in (*pipeline, *hook_tasks, *usual) for step in expander.steps(task)]
    found = [step for step in found if tree.under(step.folder)]
    for step in found:
        logger.debug("%s", step.reason)
    return OwnChecks(found, hook_tasks, unreadable)


def named_tasks(tree: Tree) -> Iterator[model.Task]:
    manifests = tree.named("tox.ini", "tox.toml", "pyproject.toml", "setup.cfg", "noxfile.py")
    for folder in _own_folders(manifests):
        yield from tox.tasks(tree, folder)
        yield from nox.tasks(tree, folder)
    yield from scripts.package_scripts(tree)
    yield from scripts.targets(tree, ".", "make")
    yield from scripts.targets(tree, ".", "just")


def _own_folders(paths: Iterable[str]) -> list[str]:
    folders = set(map(folder_of, paths))
    return sorted(each for each in folders if each == "." or not _ASIDE.search(each))
