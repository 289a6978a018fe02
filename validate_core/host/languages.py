"""What a plugin says about a programming language. See docs/api/languages.md."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from validate_core.change.tree import Tree
    from validate_core.jobs.job import Job
    from validate_core.records.evidence import Evidence

#: The regular expression that matches nothing.
NEVER = "(?!)"


class Language:
    """Subclass it, and return an instance from the hook `validate_languages`.

    Regular expressions are strings, so that only those of a changed language are ever compiled.
    """

    name: str
    #: Its name in messages, where that is not `name`.
    title: str = ""
    #: The endings of its source files.
    suffixes: tuple[str, ...] = ()
    #: By suffix, a function that returns the tree-sitter grammar. It is called on first use.
    grammars: Mapping[str, Callable[[], object]] = {}
    #: Another plugin may register the same name, and inherits all that it does not define.
    is_fallback: bool = False

    #: The runners that run only its tests.
    runners: tuple[str, ...] = ()
    #: The words that a version number follows in a bar, in lower case.
    version_names: tuple[str, ...] = ()

    # Projects.

    #: Globs for the names of the files that make a folder a project.
    manifests: tuple[str, ...] = ()
    #: The same, but only for a folder that has both code and tests.
    weak_manifests: tuple[str, ...] = ()
    #: The names of files that decide what is compiled. A change to one needs the tests too.
    build_files: tuple[str, ...] = ()

    # Test files.

    #: A code span in a bar may name a test file if it has one of these endings.
    test_suffixes: tuple[str, ...] = ()
    #: Matches in the path of a file that may hold tests, and in the source of one that does.
    test_path: str = NEVER
    test_source: str = NEVER
    #: Matches in a script that tests without a framework. It counts only in a test's usual place.
    plain_test_source: str = NEVER
    #: Each folder's tests are for the code beside them, and a command chooses among folders.
    tests_by_folder: bool = False

    # Test commands.

    #: The usual command for its tests, which messages suggest.
    test_command: str = ""
    #: Matches in a command that runs its tests.
    runs_tests: str = NEVER
    #: Matches the whole name of a program that runs a script written in it.
    interpreters: str = NEVER
    #: Match in a line that a test command prints if tests passed, if none ran, and if some failed.
    output_passed: str = NEVER
    output_no_tests: str = NEVER
    output_failed: str = NEVER

    @property
    def node_types(self) -> Mapping[str, str]:
        """By role, the types of its grammar's nodes. See docs/api/syntax.md."""
        return {}

    def projects(self, tree: Tree) -> Sequence[str]:
        """Return the folders of the projects that its tools should check."""
        manifests = tree.named(*self.manifests) if self.manifests else ()
        return sorted({path.rpartition("/")[0] or "." for path in manifests})

    def is_workspace(self, tree: Tree, folder: str) -> bool:
        """Return whether its test command, run in `folder`, also tests the projects inside it."""
        return True

    def environment(self, job: Job, folder: str) -> Environment:
        """Return what is installed for the project in `folder`."""
        return Environment(job, folder)


class Environment:
    """The packages and programs that are installed for one project. This class has none."""

    def __init__(self, job: Job, folder: str) -> None:
        self.job = job
        self.folder = folder

    def program_folders(self) -> Sequence[Path]:
        """Return the folders in which to look for a tool before the PATH."""
        return ()

    def fingerprint(self) -> str:
        """Return a string for a cache key, which changes when an installed package does."""
        return ""

    def script_variables(self, path: str) -> Mapping[str, str | None]:
        """Return the variables for a script of the project. A new PATH must extend `path`."""
        return {}

    def command_variables(self, path: str) -> Mapping[str, str | None]:
        """Return the variables for the check's own `command`. A new PATH must extend `path`."""
        return {}

    @contextlib.contextmanager
    def around_command(self) -> Iterator[Mapping[str, str | None]]:
        """Wrap the run of the check's `command`, and yield more variables for it."""
        yield {}

    def after_command(self, evidence: Evidence) -> Evidence:
        """Return the evidence of the check's `command`, with any fault that its output shows."""
        return evidence

    def raise_if_not_installed(self, output: str) -> None:
        """Raise CheckError if `output` shows that a declared dependency is not installed."""
