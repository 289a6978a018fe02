"""Compiled tests that a declared command starts without building them, as `ctest` does."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from validate_core.change.tree import join_path
from validate_core.jobs.job import Job
from validate_core.plan.languages import C
from validate_core.plan.projects import Projects
from validate_core.records.build import BuildOutput

_BUILDS = re.compile(r"--build\b|(^|[\s;&|(])(g?make|ninja|meson|bazel|cc|gcc|g\+\+|clang\S*)\b")
_CTEST_FOLDER = re.compile(r"--test-dir[ =](\S+)|\bcd (\S+) *&& *ctest\b")
_PROGRAM = re.compile(r"(?:^|[;&|(])\s*([\w.-]*/[\w./-]+)")
#: How a Linux and a macOS program begin.
_MAGIC = (b"\x7fELF", b"\xcf\xfa\xed\xfe")


def prebuilt_tests(job: Job, changed: Collection[str]) -> Iterator[BuildOutput]:
    check, tree, origin = job.check, job.settings.tree, job.settings.origin
    edited = sorted(path for path in changed if path.endswith(C.suffixes))
    if not (edited and check.command) or check.needs or _BUILDS.search(check.command):
        return
    projects = Projects(tree, C)
    sources = tuple(path for path in edited if not projects.is_aside(path))
    for named in _CTEST_FOLDER.findall(check.command):
        folder = join_path(check.cwd, "".join(named))
        # Only the objects tell when it was built: ctest writes its logs into the same folder.
        objects = (origin / folder).glob("**/CMakeFiles/*.dir")
        if paths := tuple(os.path.relpath(each, origin) for each in objects):
            yield BuildOutput(paths, sources, f"cmake --build {folder}", required=True)
    for named in _PROGRAM.findall(check.command):
        path = join_path(check.cwd, named)
        is_ignored = not path.startswith(("/", "..")) and path not in tree
        # A tool, such as an environment's Python, is compiled too.
        if is_ignored and "test" in path.lower() and is_compiled(origin / path):
            yield BuildOutput((path,), sources, required=True)


def is_compiled(file: Path) -> bool:
    if not (file.is_file() and os.access(file, os.R_OK)):
        return False
    with file.open("rb") as program:
        return program.read(4) in _MAGIC
