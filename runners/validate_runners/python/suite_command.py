"""The runner's own command for a suite, and the one that repeats a single test."""

from __future__ import annotations

import functools
import os
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from validate_core.api import CheckError, Job, Tree, is_within, join_path
from validate_runners.common.own_checks.model import typed_variables
from validate_runners.python import environment, suites
from validate_runners.python.launch import LAUNCHER, absolute
from validate_runners.python.packages import source_roots
from validate_runners.python.projects import python_projects
from validate_runners.python.tool_settings import has_coverage_floor, pytest_settings

# Long tracebacks take pytest longer to write than most tests take to run.
_PYTEST_OPTIONS = ("--continue-on-collection-errors", "--tb=short")
#: A variable, another folder or environment, or an option that changes how tests are loaded.
_SETS_UP = re.compile(
    r"(^|[\s;&(])([A-Z_][A-Z_0-9]*=|(cd|source|export|tox|nox|hatch|make|bash|sh) |\./\S+\.sh\b)"
    r"|\s(-[cot]|-p(?! *no:))\b"
    r"|\s--(ds|settings|rootdir|import-mode|doctest-\w+|config-file|override-ini)\b"
)


@dataclass(frozen=True)
class SuiteCommand:
    """How one project's tests are started."""

    job: Job
    #: "pytest", "unittest" or "django"
    framework: str
    #: The folder to start in, and the arguments that a person would give there.
    folder: str
    arguments: tuple[str, ...] = ()

    @property
    def cwd(self) -> Path:
        return self.job.settings.root / self.folder

    def command(self, scratch: Path) -> list[str | Path]:
        """Return the arguments that start the tests. A list of files may go into `scratch`."""
        python = environment.interpreter(self.job)
        if self.framework == "django":
            return [python, "manage.py", *self.arguments]
        if self.framework == "unittest":
            paths = (absolute(self.job, join_path(self.folder, name)) for name in self.arguments)
            (scratch / "files").write_bytes(b"\0".join(map(os.fsencode, paths)))
            return [python, LAUNCHER, "unittest_runner", scratch / "files"]
        return [python, LAUNCHER, "pytest", *_PYTEST_OPTIONS, *self.arguments]

    def options(self) -> dict[str, Any]:
        """Return the observer's options for this command."""
        ignored = [*_inner_suites(self.job), *self.job.settings.other_shards]
        return {
            "watch_unittest": self.framework != "pytest",
            "ignored": [absolute(self.job, path) for path in ignored],
            "only": [absolute(self.job, path) for path in self.job.settings.only_tests],
            "only_names": list(self.job.settings.only_names),
        }

    def display(self, arguments: Sequence[str] | None = None) -> str:
        """Return the command as a person would type it in `folder`, with any other `arguments`."""
        words = shlex.join(self.arguments if arguments is None else arguments)
        return f"{self._display_prefix} {words}".strip()

    @functools.cached_property
    def _display_prefix(self) -> str:
        job = self.job
        roots = source_roots(job.settings.tree, job.check.cwd)
        inner = [os.path.relpath(root, self.folder) for root in roots if root != self.folder]
        path = f"PYTHONPATH={shlex.quote(os.pathsep.join(inner))} " if inner else ""
        start = "manage.py" if self.framework == "django" else f"-m {self.framework}"
        path += typed_variables(job.check.options.get("env", ""), self.folder)
        return f"{path}{environment.display_interpreter(job, self.folder)} {start}"

    def reproduce(self, path: str, name: str, *, has_floor: bool = False) -> str | None:
        """Return the command, from the root, that runs one test or, with no `name`, a file.

        Return None if the check's own command sets up more than ours would.
        """
        if self._is_set_up_by_command:
            return None
        file = os.path.relpath(path, self.folder)
        if self.framework != "pytest" and name.startswith(("DocTestCase::", "DocFileCase::")):
            return self.job.from_root(self.display(), self.cwd)
        if self.framework == "pytest":
            if file.startswith("-"):
                file = f"./{file}"
            target = [f"{file}::{name}" if name else file]
            # One test can't reach the coverage that the project asks of the whole suite.
            if has_floor or self._states_floor:
                target.append("--cov-fail-under=0")
        else:
            parts = [*file.removesuffix(".py").split("/"), *filter(None, name.split("::"))]
            target = [".".join(parts)]
            if self.framework == "django":
                target.insert(0, "test")
        return self.job.from_root(self.display(target), self.cwd)

    @functools.cached_property
    def _states_floor(self) -> bool:
        return has_coverage_floor(self.job.settings.tree, self.folder)

    @functools.cached_property
    def _is_set_up_by_command(self) -> bool:
        check = self.job.check
        line = f"{check.command or ''} {check.options.get('args', '')}"
        is_script = check.command and check.origin and "manage.py" not in check.command
        return bool(_SETS_UP.search(line) or is_script)


def suite_command_for(job: Job) -> SuiteCommand:
    """Return the command for the check. Raise CheckError if its framework is not installed."""
    tree, now, folder = job.settings.tree, job.settings.change.tree, job.check.cwd
    if job.check.tool == "django":
        _require(job, "django")
        return SuiteCommand(job, "django", folder, ("test", "--noinput"))
    sources = list(suites.test_sources(tree, folder))
    if _is_for_unittest(job, sources):
        # A doctest lies in the product's module, and any file may be the one that loads it.
        only = job.settings.only_tests if set(job.settings.only_tests) <= set(sources) else ()
        wanted = [path for path in sources if path in (only or sources)]
        wanted = [path for path in wanted if path not in job.settings.other_shards]
        return SuiteCommand(
            job, "unittest", folder, tuple(os.path.relpath(p, folder) for p in wanted)
        )
    _require(job, "pytest")
    own, start = shlex.split(job.check.options.get("args", "")), job.check.options.get("start")
    if own or start:
        folder = start or folder
        # A copy of the base may lack a folder that the change adds.
        present = (w for w in own if _exists(tree, folder, w) or not _exists(now, folder, w))
        return SuiteCommand(job, "pytest", folder, (*_extra_file_options(job, sources), *present))
    return _workspace_command(job, sources) or SuiteCommand(
        job, "pytest", folder, _extra_file_options(job, sources)
    )


def _exists(tree: Tree, folder: str, word: str) -> bool:
    path = join_path(folder, word)
    return path in tree or bool(tree.under(path))


def _is_for_unittest(job: Job, sources: Sequence[str]) -> bool:
    tree = job.settings.tree
    if job.check.tool == "unittest":
        return True
    if job.check.options.get("framework") == "pytest":
        return False
    if not environment.has_module(job, "pytest"):
        return not job.check.install and suites.suits_unittest(tree, job.check.cwd)
    # pytest ignores `load_tests`, and so the tests that it adds.
    loads = any("\ndef load_tests(" in tree.read_source(path) for path in sources)
    return loads and suites.suits_unittest(tree, job.check.cwd)


def _require(job: Job, module: str) -> None:
    if environment.has_module(job, module):
        return
    if not (job.install(environment.activated(job)) and environment.has_module(job, module)):
        python, install = (
            environment.display_interpreter(job, "."),
            environment.install_command(job, module),
        )
        raise CheckError(
            f"{module} is not installed for {python}; run `{install}`, "
            "or name the project's interpreter as `python` in validate.yaml"
        )


def _workspace_command(job: Job, sources: Sequence[str]) -> SuiteCommand | None:
    """Return a command that starts at the workspace whose `testpaths` lists these tests."""
    folder = job.check.cwd
    settings = pytest_settings(job.settings.tree, folder)
    if not settings or settings.folder == folder:
        return None
    listed = {place if is_within(place, folder) else folder for place in settings.listing(sources)}
    arguments = tuple(os.path.relpath(place, settings.folder) for place in sorted(listed))
    return SuiteCommand(job, "pytest", settings.folder, arguments) if listed else None


def _extra_file_options(job: Job, sources: Sequence[str]) -> tuple[str, ...]:
    """Return the options that make pytest collect files that it would miss, such as `tests.py`."""
    tree = job.settings.tree
    settings = pytest_settings(tree, job.check.cwd)
    if settings and (settings.words("python_files") or settings.words("testpaths")):
        return ()
    missed = [path for path in sources if not suites.fits(path, suites.PYTEST_FILES)]
    if len(missed) < len(sources):
        missed = [path for path in missed if "TestCase" in tree.read_source(path)]
    patterns = " ".join([*suites.PYTEST_FILES, *map(shlex.quote, missed)])
    return ("-o", f"python_files={patterns}") if missed else ()


def _inner_suites(job: Job) -> list[str]:
    """Return the projects inside this one whose tests another check runs."""
    check, tree = job.check, job.settings.tree
    in_config = (check.declared_at or "").lower().startswith("validate.y")
    if check.declared_at and not (in_config and job.settings.config.detect):
        return []
    inner = (f for f in python_projects(tree) if f != check.cwd and is_within(f, check.cwd))
    return [folder for folder in inner if suites.has_suite(tree, folder)]
