"""Python as a language: its files, its projects, and how its tests look."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from validate_core.api import Environment, Language, lazy_imports

if TYPE_CHECKING:
    from validate_core.api import Job, Tree

with lazy_imports():
    import tree_sitter_python

    from validate_runners.python import plain, projects
    from validate_runners.python.queries import nodes


def _grammar() -> object:
    return tree_sitter_python.language()


class Python(Language):
    name = "python"
    title = "Python"
    suffixes = (".py", ".pyx", ".pxd")
    grammars = {".py": _grammar}
    runners = ("python",)
    version_names = ("python",)
    manifests = ("pyproject.toml", "setup.py", "setup.cfg", "manage.py", "Pipfile")
    weak_manifests = ("requirements*.txt",)
    test_suffixes = (".py",)
    test_path = (
        r"(?!.*conftest\.py$)(.*(^|/)(t|tests?|specs?|__tests__)/"
        r"|(^|.*/)(test[^/]*|[^/]*_(tests?|spec))\.py$)"
    )
    test_source = r"^[ \t]*(async )?def test|^class \w+\(.*TestCase|^from (behave|ward|mamba) "
    plain_test_source = r"^[ \t]*assert\b"
    test_command = "pytest"
    runs_tests = (
        r"\b(py\.?test|unittest|nose2|nosetests|trial|stestr|behave|tox|nox)( |$)"
        r"|\b(manage\.py|setup\.py|django|django-admin|hatch|rye) test\b"
    )
    interpreters = r"python[\d.]*|pypy3?"
    output_passed = r"\b\d+ passed.* in \d+\.\d+s|^Ran [1-9]\d* tests? in "
    output_no_tests = r"^Ran 0 tests in |\bno tests ran in \d"
    output_failed = (
        r"^(=+ )?(\d+ \w+, )*[1-9]\d* (failed|errors?)(, \d+ \w+)* in \d+\.\d+s"
        r"|^FAILED \((failures|errors)="
    )

    @property
    def node_types(self) -> Mapping[str, str]:
        return nodes.NODE_TYPES

    def projects(self, tree: Tree) -> Sequence[str]:
        return projects.python_projects(tree)

    def environment(self, job: Job, folder: str) -> Environment:
        return plain.PythonEnvironment(job, folder)
