"""C and C++, where no plugin brings a runner for them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from validate_core.api import (
    BuildOutput,
    Commands,
    Language,
    ProjectLayout,
    TestFiles,
    TestOutput,
    join_path,
    lazy_imports,
)

if TYPE_CHECKING:
    from validate_core.api import Job, Tree

with lazy_imports():
    from validate_core.api import programs

_BUILDS = r"--build\b|(^|[\s;&|(])(g?make|ninja|meson|bazel|cc|gcc|g\+\+|clang\S*)\b"
_CTEST_FOLDER = r"--test-dir[ =](\S+)|\bcd (\S+) *&& *ctest\b"
_PROGRAM_BY_PATH = r"(?:^|[;&|(])\s*([\w.-]*/[\w./-]+)"


class C(Language):
    is_fallback = True
    name = "c"
    title = "C and C++"
    suffixes = (".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx", ".cu", ".m", ".mm")
    is_native = True
    is_extension_language = True
    layout = ProjectLayout(
        manifests=("CMakeLists.txt", "meson.build", "configure.ac"),
        build_files=("CMakeLists.txt", "meson.build"),
    )
    test_files = TestFiles(
        path=(
            r"(^|/)(t|tests?|specs?|__tests__)/"
            r"|(^|/|[_-])(unit)?tests?([_-][^/]*)?\.\w+$|Tests?\.\w+$"
        ),
        source=(
            r"\b(TEST(_[A-Z]+)*|BOOST_\w*TEST_CASE|START_TEST|RUN_TEST"
            r"|SCENARIO|XCTAssert\w*|main) ?\("
        ),
    )
    commands = Commands(
        test="make test",
        runs_tests=(
            r"\bctest\b|\b(meson|ninja|xcodebuild|pio|ceedling)\b.* test\b|--target (test|check)\b"
        ),
        other_programs=r"cc|gcc|g\+\+|clang.*",
    )
    test_output = TestOutput(
        passed=r"tests passed, \d+ tests failed|^\[  PASSED  \] [1-9]|^All tests passed \(",
        no_tests=r"^No tests were found|^\[  PASSED  \] 0 ",
        failed=r"tests passed, [1-9]\d* tests failed|^ *\d+ FAILED TESTS?$",
    )

    def prebuilt_outputs(self, job: Job, sources: tuple[str, ...]) -> Iterator[BuildOutput]:
        command, cwd = job.check.command or "", job.check.cwd
        tree, origin = job.settings.tree, job.settings.origin
        if re.search(_BUILDS, command):
            return
        for groups in re.findall(_CTEST_FOLDER, command):
            folder = join_path(cwd, "".join(groups))
            # Only the objects tell when it was built: ctest writes its logs into the same folder.
            objects = (origin / folder).glob("**/CMakeFiles/*.dir")
            if paths := tuple(os.path.relpath(each, origin) for each in objects):
                yield BuildOutput(paths, sources, f"cmake --build {folder}", required=True)
        for program in re.findall(_PROGRAM_BY_PATH, command):
            path = join_path(cwd, program)
            is_ignored = not path.startswith(("/", "..")) and path not in tree
            # The name must say "test", since a tool such as an interpreter is native too.
            if is_ignored and "test" in path.lower() and programs.is_native(origin / path):
                yield BuildOutput((path,), sources, required=True)

    def binary_markers(self, tree: Tree, source: str) -> Iterator[str]:
        name = source.rpartition("/")[2]
        yield f"\0{name}\0"
        if ".h" not in name:
            return
        # Without debugging data, a header shows only through the files that include it.
        for other in tree.under(".", *self.suffixes):
            if re.search(rf'include *["<](.*/)?{re.escape(name)}', tree.read_source(other)):
                yield "\0" + other.rpartition("/")[2] + "\0"
