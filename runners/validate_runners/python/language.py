"""Python as a language: its files, its projects, and how its tests look."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from validate_core.api import (
    Commands,
    Environment,
    Language,
    ProjectLayout,
    StatementRules,
    TestFiles,
    TestOutput,
    TestRunSigns,
    lazy_imports,
)

if TYPE_CHECKING:
    from validate_core.api import Job, Tree

with lazy_imports():
    import tree_sitter_python

    from validate_runners.python import mentions, project_environment, projects, statements
    from validate_runners.python.queries import measured, nodes, product, replay, settings, suite


def _grammar() -> object:
    return tree_sitter_python.language()


class Python(Language):
    name = "python"
    title = "Python"
    suffixes = (".py", ".pyx", ".pxd")
    grammars = {".py": _grammar}
    runners = ("python",)
    version_names = ("python",)
    test_suffixes = (".py",)
    order = 10
    layout = ProjectLayout(
        manifests=("pyproject.toml", "setup.py", "setup.cfg", "manage.py", "Pipfile"),
        weak_manifests=("requirements*.txt",),
        package_marker="__init__.py",
        generated=r"_pb2(_grpc)?\.pyi?$",
        dependency_folders=("site-packages", "dist-packages"),
        environment_folder=r"\.?venv[^/]*",
        environment_marker="pyvenv.cfg",
        cache_folders=("__pycache__",),
        tooling="setup|noxfile",
        index_stem="__init__",
    )
    test_files = TestFiles(
        path=(
            r"(?!.*conftest\.py$)(.*(^|/)(t|tests?|specs?|__tests__)/"
            r"|(^|.*/)(test[^/]*|[^/]*_(tests?|spec))\.py$)"
        ),
        source=r"^[ \t]*(async )?def test|^class \w+\(.*TestCase|^from (behave|ward|mamba) ",
        script=r"^[ \t]*assert\b",
        frameworks=("pytest", "unittest", "mock", "hypothesis"),
        hint=r"^\s*(async )?def test",
        support_names=("conftest",),
    )
    commands = Commands(
        test="pytest",
        runs_tests=(
            r"\b(py\.?test|unittest|nose2|nosetests|trial|stestr|behave|tox|nox)( |$)"
            r"|\b(manage\.py|setup\.py|django|django-admin|hatch|rye) test\b"
        ),
        interpreters=r"python[\d.]*|pypy3?",
        runs_no_tests=(
            r" (--collect-only|--co)( |$)|\b(pip|uv|poetry) (install|add|get|i)\b"
            r"|\b(tox|nox) -[es] ?(lint|docs?|fmt|format|style|typ\w+|mypy|flake8|ruff)$"
        ),
        other_programs=r"pip3?|ruff|black|flake8|mypy",
        traced_interpreters=r"python.*",
        task_runners=("invoke",),
        session_variables=("PYTEST_CURRENT_TEST",),
    )
    test_run = TestRunSigns(
        frameworks=("pytest", "_pytest", "py.test", "unittest"),
        variables=(
            "PYTEST_CURRENT_TEST",
            "PYTEST_VERSION",
            "PYTEST_XDIST_WORKER",
            "_called_from_test",
        ),
    )
    test_output = TestOutput(
        passed=r"\b\d+ passed.* in \d+\.\d+s|^Ran [1-9]\d* tests? in ",
        no_tests=r"^Ran 0 tests in |\bno tests ran in \d",
        failed=(
            r"^(=+ )?(\d+ \w+, )*[1-9]\d* (failed|errors?)(, \d+ \w+)* in \d+\.\d+s"
            r"|^FAILED \((failures|errors)="
        ),
        missing_module="ModuleNotFoundError|ImportError",
    )

    @property
    def node_types(self) -> Mapping[str, str]:
        return nodes.NODE_TYPES

    @property
    def suite_queries(self) -> suite.PythonSuite:
        return suite.PythonSuite()

    @property
    def suite_settings(self) -> settings.PythonSuiteSettings:
        return settings.PythonSuiteSettings()

    @property
    def product_queries(self) -> product.PythonProductQueries:
        return product.PythonProductQueries()

    @property
    def source_queries(self) -> measured.PythonSourceQueries:
        return measured.PythonSourceQueries()

    @property
    def replay_queries(self) -> replay.PythonReplayQueries:
        return replay.PythonReplayQueries()

    def projects(self, tree: Tree) -> Sequence[str]:
        return projects.python_projects(tree)

    def environment(self, job: Job, folder: str) -> Environment:
        return project_environment.PythonEnvironment(job, folder)

    @property
    def stack(self) -> mentions.PythonStack:
        return mentions.PythonStack()

    @property
    def statement_rules(self) -> StatementRules:
        return statements.PythonStatements()
