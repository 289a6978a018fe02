"""Which projects have tests, and what runs them."""

from __future__ import annotations

import fnmatch
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from validate_core.api import (
    COVERAGE_MEASURES,
    TEST_MEASURES,
    Check,
    CheckError,
    Job,
    MissingTool,
    PlanContext,
    Tree,
    check_id_for,
    join_path,
    lazy_imports,
)
from validate_runners.common.commands import words_of
from validate_runners.common.own_checks import reader
from validate_runners.python import environment, environment_state
from validate_runners.python.packages import used_folders
from validate_runners.python.projects import (
    has_manifest,
    is_aside,
    named_like_test,
    own_files,
    owner,
)
from validate_runners.python.tool_settings import has_coverage_floor, pytest_settings

with lazy_imports():
    from validate_runners.python import own_suite

BRANCH_MEASURES = frozenset(("branch_coverage_pct", "diff_branch_coverage_pct"))
CLASSES = ("tests", "coverage")
PYTEST_FILES = ("test_*.py", "*_test.py")
_HOLDS_TESTS = re.compile(
    r"^[ \t]*(async[ \t]+)?def[ \t]+(test|load_tests)|^[ \t]*class[ \t]+(Test|\w+\(.*Test)"
    r"|^[ \t]*scenarios\(|^test\w*[ \t]*=",
    re.M,
)
_NEEDS_PYTEST = re.compile(
    r"^\s*(import|from)\s+pytest\b|^(async\s+)?def\s+test|^class\s+Test\w*(\((object)?\))?:", re.M
)


def detect(context: PlanContext, folders: Sequence[str]) -> Iterator[Check]:
    """Yield a check for each of the project `folders` that has tests."""
    for folder in folders:
        if reason := _reason(context, folder, folders):
            tool = "django" if uses_django_runner(context.tree, folder) else "pytest"
            guess = Check(
                check_id_for(tool, folder),
                runner="python",
                check_class="tests",
                cwd=folder,
                tool=tool,
                reason=reason,
                provides=(*TEST_MEASURES, *(n for n in COVERAGE_MEASURES if n in context.wanted)),
                folders=used_folders(context.tree, folder),
            )
            is_plain = suits_unittest(context.tree, folder)
            if is_plain or reader.steps(context.tree):
                guess = own_suite.as_the_project_runs_it(guess, context, suits_unittest=is_plain)
            yield guess


def complete(check: Check, context: PlanContext) -> Check:
    tool = "django" if uses_django_runner(context.tree, check.cwd) else "pytest"
    if check.command:
        tool = next(iter(check.tool_bins), "pytest" if "pytest" in check.command else "python")
    if check.check_class == "coverage":
        return replace(check, tool=tool, provides=COVERAGE_MEASURES)
    asked = (name for name in COVERAGE_MEASURES if name in context.wanted)
    return replace(check, tool=tool, provides=(*TEST_MEASURES, *asked))


def cache_key(job: Job) -> str | None:
    """Return the environment's part of the key. A `command` is cached only with `inputs`."""
    if job.check.command and not job.check.inputs:
        return None
    # A scratch copy reads its own copy of the environment.
    is_observed = not (job.check.command or job.settings.is_copy)
    parts = [environment_state.environment_key(job, is_observed=is_observed)]
    if job.check.command:
        path = environment.activated(job)["PATH"]
        words = words_of(job.check)
        programs = (job.which(word, search_path=path) for word in words)
        parts += [f"{program} {os.stat(program).st_mtime_ns}" for program in programs if program]
        parts += [job.settings.tree.entries[p] for word in words if (p := job.places.path(word))]
    return "\n".join(parts)


def shardable_files(check: Check, tree: Tree) -> list[str]:
    """Return the test files, or none if the shards would not add up to the whole run's result."""
    is_ours = check.tool in ("pytest", "unittest") and not check.command
    if not is_ours or not BRANCH_MEASURES.isdisjoint(check.provides):
        return []
    return [] if has_coverage_floor(tree, check.cwd) else list(test_sources(tree, check.cwd))


def missing_tools(job: Job) -> Iterator[MissingTool]:
    check = job.check
    try:
        path = environment.activated(job)["PATH"]
    except CheckError:
        yield MissingTool("python3", "python3 -m venv .venv")
        return
    if check.tool_bins and not job.which(*check.tool_bins, search_path=path):
        yield MissingTool(check.tool_bins[0], _install_command(job, check.tool_bins[0]))
    elif check.tool in ("pytest", "django") and not environment.has_module(job, check.tool):
        can_do_without = check.tool == "pytest" and not check.command
        if not (can_do_without and suits_unittest(job.settings.tree, check.cwd)):
            yield MissingTool(check.tool, _install_command(job, check.tool))


def test_sources(tree: Tree, folder: str) -> Iterator[str]:
    """Yield the project's files that hold tests. `tests.py` or `test_utils.py` may hold none."""
    settings = pytest_settings(tree, folder)
    patterns = settings.words("python_files") if settings else []
    renamed = settings and (settings.words("python_functions") or settings.words("python_classes"))
    files = own_files(tree, folder)
    # A requirements file doesn't bring back the benchmarks that the `testpaths` above leave out.
    is_governed = settings and settings.folder != folder and not has_manifest(tree, folder)
    if settings and is_governed and settings.words("testpaths") and not settings.listing(files):
        return
    for path in files:
        is_named = named_like_test(path) or fits(path, patterns)
        if is_named or (not settings and fits(path, ["test*.py"])):
            text = tree.read_source(path)
            holds = _HOLDS_TESTS.search(text) and (is_named or "TestCase" in text)
            if (holds or renamed) and not is_aside(path, folder):
                yield path


def fits(path: str, patterns: Sequence[str]) -> bool:
    """Return whether the file matches one of pytest's `python_files` patterns."""
    name = path.rpartition("/")[2]
    for pattern in patterns:
        if "/" in pattern:
            if fnmatch.fnmatch(f"/{path}", f"*/{pattern}"):
                return True
        elif fnmatch.fnmatch(name, pattern):
            return True
    return False


def has_suite(tree: Tree, folder: str) -> bool:
    return bool(next(test_sources(tree, folder), None) or _doctest_settings(tree, folder))


def suits_unittest(tree: Tree, folder: str) -> bool:
    """Return whether unittest would run all that pytest would."""
    if pytest_settings(tree, folder) or any(
        path.endswith("conftest.py") for path in own_files(tree, folder)
    ):
        return False
    return not any(_NEEDS_PYTEST.search(tree.read_source(p)) for p in test_sources(tree, folder))


def uses_django_runner(tree: Tree, folder: str) -> bool:
    is_django = "django" in tree.read_source(join_path(folder, "manage.py"))
    return is_django and suits_unittest(tree, folder)


def _reason(context: PlanContext, folder: str, folders: Sequence[str]) -> str | None:
    """Return why the project gets a check for its tests, or None if it gets none."""
    if first := next(test_sources(context.tree, folder), None):
        return f"it has tests, such as {first}"
    if settings := _doctest_settings(context.tree, folder):
        return f"{settings} asks for doctests"
    for file in context.change.files:
        old = file.old_path or ""
        moved_on = file.status == "renamed" and owner(file.path, folders) not in (folder, None)
        was_ours = named_like_test(old) and owner(old, folders) == folder and not moved_on
        if was_ours and old in test_sources(context.change.base_tree, folder):
            return f"it had tests at the base, such as {old}"
    return None


def _doctest_settings(tree: Tree, folder: str) -> str | None:
    """Return the project's settings file if it asks for doctests and there are some."""
    settings = pytest_settings(tree, folder)
    if not settings or settings.folder != folder:
        return None
    asked = any(
        w.startswith(("--doctest-modules", "--doctest-glob")) for w in settings.words("addopts")
    )
    texts = (tree.read_source(path) for path in tree.under(folder, ".py", ".rst", ".md", ".txt"))
    return settings.path if asked and any(">>> " in text for text in texts) else None


def _install_command(job: Job, package: str) -> str:
    return job.check.install or environment.install_command(job, package)
