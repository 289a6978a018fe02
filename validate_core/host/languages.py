"""What a plugin says about a programming language. See docs/api/languages.md."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from validate_core.host.statement_rules import StatementRules

if TYPE_CHECKING:
    from validate_core.change.tree import Tree
    from validate_core.host.suite_settings import SuiteSettings
    from validate_core.jobs.job import Job
    from validate_core.records.build import BuildOutput
    from validate_core.records.evidence import Evidence
    from validate_core.toolkit.product_queries import ProductQueries
    from validate_core.toolkit.replay_queries import ReplayQueries
    from validate_core.toolkit.source_queries import SourceQueries
    from validate_core.toolkit.syntax.suite import SuiteQueries

#: The regular expression that matches nothing.
NEVER = "(?!)"


class ProjectLayout(NamedTuple):
    """The files and folders that a language's projects are made of."""

    #: Globs for the names of the files that make a folder a project.
    manifests: tuple[str, ...] = ()
    #: The same, but only for a folder that has both code and tests.
    weak_manifests: tuple[str, ...] = ()
    #: The names of files that decide what is compiled. A change to one needs the tests too.
    build_files: tuple[str, ...] = ()
    #: The name of the file that makes a folder an importable package, which is then no project.
    package_marker: str = ""
    #: Matches in the path of a file that a code generator writes.
    generated: str = NEVER
    #: Matches the name, without its last suffix, of a source file that is no part of the product.
    tooling: str = NEVER
    #: The name, without a suffix, of the file that is imported by its folder's name.
    index_stem: str = ""

    #: The names of folders that hold installed packages.
    dependency_folders: tuple[str, ...] = ()
    #: Matches the whole name of a folder that holds an environment, and a file found in every one.
    environment_folder: str = NEVER
    environment_marker: str = ""
    #: The names of the cache folders that appear beside its sources.
    cache_folders: tuple[str, ...] = ()
    #: Where a bundle is built, beside the first of `manifests`. Another language may serve it.
    bundle_folder: str = ""

    #: Matches in the path of a settings file that can send a tool to other files.
    settings: str = NEVER
    #: The same, for one that tools also look for above the project and in the user's folders.
    inherited_settings: str = NEVER
    #: Libraries that read the git repository without starting git.
    git_libraries: tuple[str, ...] = ()


class TestFiles(NamedTuple):
    """How to recognize a language's tests."""

    #: Matches in the path of a file that may hold tests, and in the source of one that does.
    path: str = NEVER
    source: str = NEVER
    #: Matches in a script that tests without a framework. It counts only in a test's usual place.
    script: str = NEVER
    #: The modules that only tests and their helpers import.
    frameworks: tuple[str, ...] = ()
    #: Matches, ignoring case, in a file that is on the tests' side although its name leaves doubt.
    hint: str = NEVER
    #: The names, without a suffix, of files that always serve tests.
    support_names: tuple[str, ...] = ()
    #: Every file that `path` doesn't match is compiled into the product.
    by_name: bool = False
    #: Each folder's tests are for the code beside them, and a command chooses among folders.
    by_folder: bool = False


class Commands(NamedTuple):
    """How to recognize what a command does with a language's code."""

    #: The usual command for its tests, which messages suggest.
    test: str = ""
    #: Matches in a command that runs its tests, and in one that runs none although it seems to.
    runs_tests: str = NEVER
    runs_no_tests: str = NEVER
    #: Matches the whole name of a program that never runs tests, such as a compiler or a linter.
    other_programs: str = NEVER
    #: Matches the whole name of a program that runs a script written in it.
    interpreters: str = NEVER
    #: The same, for those whose scripts are searched for the commands that they start.
    traced_interpreters: str = NEVER
    #: Programs whose arguments name tasks, and not files.
    task_runners: tuple[str, ...] = ()
    #: Programs whose tasks are taken to be in this language, unless they show otherwise.
    package_managers: tuple[str, ...] = ()
    #: Variables that its test tool sets for what it starts. They are no part of a cache key.
    session_variables: tuple[str, ...] = ()


class TestOutput(NamedTuple):
    """Patterns for a line that a test command prints if tests passed, none ran, or some failed."""

    passed: str = NEVER
    no_tests: str = NEVER
    failed: str = NEVER
    #: Matches at the start of the message of a test that could not import a module.
    missing_module: str = NEVER


class TestRunSigns(NamedTuple):
    """How a program in any language can tell that this language's tests started it."""

    #: The names of its test frameworks and runners.
    frameworks: tuple[str, ...] = ()
    #: The environment variables, properties and globals that those set.
    variables: tuple[str, ...] = ()
    #: Variables whose value is "test" under test.
    mode_variables: tuple[str, ...] = ()


class Language:
    """Subclass it, and return an instance from the hook `validate_languages`.

    Regular expressions are strings, so that only those of a changed language are ever compiled.
    """

    name: str
    #: The endings of its source files.
    suffixes: tuple[str, ...] = ()
    #: By suffix, a function that returns the tree-sitter grammar. It is called on first use.
    grammars: Mapping[str, Callable[[], object]] = {}
    #: Another plugin may register the same name, and inherits all that it does not define.
    is_fallback: bool = False
    #: Where several languages fit equally well, the lowest comes first.
    order: int = 100
    #: It compiles to native programs, so `prebuilt_outputs` and `binary_markers` are called.
    is_native: bool = False
    #: The projects of other languages also compile its files, as extensions.
    is_extension_language: bool = False

    #: The runners that run only its tests.
    runners: tuple[str, ...] = ()
    #: The words that a version number follows in a bar, in lower case.
    version_names: tuple[str, ...] = ()
    #: A code span in a bar may name a test file if it has one of these endings.
    test_suffixes: tuple[str, ...] = ()

    layout: ProjectLayout = ProjectLayout()
    test_files: TestFiles = TestFiles()
    commands: Commands = Commands()
    test_output: TestOutput = TestOutput()
    test_run: TestRunSigns = TestRunSigns()

    @property
    def title(self) -> str:
        """Its name in messages."""
        return self.name

    @property
    def statement_rules(self) -> StatementRules:
        """How its syntax trees divide into statements."""
        return StatementRules()

    @property
    def node_types(self) -> Mapping[str, str]:
        """By role, the types of its grammar's nodes. See docs/api/syntax.md."""
        return {}

    @property
    def suite_queries(self) -> SuiteQueries | None:
        """How its tests, assertions, skips and mocks are found. See docs/api/test-queries.md."""
        return None

    @property
    def suite_settings(self) -> SuiteSettings | None:
        """The files and options that decide how its tests run. See docs/api/test-queries.md."""
        return None

    @property
    def product_queries(self) -> ProductQueries | None:
        """How its product code can be written for the tests. See docs/api/guard.md."""
        return None

    @property
    def replay_queries(self) -> ReplayQueries | None:
        """How its tests are replayed, and what their failures mean. See docs/api/guard.md."""
        return None

    @property
    def source_queries(self) -> SourceQueries | None:
        """How its functions are measured, and who uses them. See docs/api/source-queries.md."""
        return None

    def projects(self, tree: Tree) -> Sequence[str]:
        """Return the folders of the projects that its tools should check."""
        manifests = tree.named(*self.layout.manifests) if self.layout.manifests else ()
        return sorted({path.rpartition("/")[0] or "." for path in manifests})

    def is_workspace(self, tree: Tree, folder: str) -> bool:
        """Return whether its test command, run in `folder`, also tests the projects inside it."""
        return True

    def environment(self, job: Job, folder: str) -> Environment:
        """Return what is installed for the project in `folder`."""
        return Environment(job, folder)

    def embedding_source(self, tree: Tree, path: str) -> str | None:
        """Return the source file that has the data file at `path` compiled in, or None."""
        return None

    def task_scripts(self, tree: Tree, folder: str, words: Sequence[str]) -> Sequence[str] | None:
        """Return the shell scripts that a command runs, or None if it is no task runner's."""
        return None

    def selected_paths(self, tree: Tree, words: Sequence[str]) -> Iterable[str]:
        """Return the paths that a test command selects other than by spelling them."""
        return ()

    def untested_folder_line(
        self, tree: Tree, project: str, tests: Sequence[str], search: Callable[[str], list[str]]
    ) -> str | None:
        """Return the line of a log that says that none of a folder's `tests` ran, or None.

        It is called only with `test_files.by_folder`. `search` returns the log's matching lines.
        """
        return None

    def prebuilt_outputs(self, job: Job, sources: tuple[str, ...]) -> Iterable[BuildOutput]:
        """Return what the check's `command` starts without building it from changed `sources`."""
        return ()

    def binary_markers(self, tree: Tree, source: str) -> Iterable[str]:
        """Return strings, besides its absolute path, that show `source` in a native program."""
        return ()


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
