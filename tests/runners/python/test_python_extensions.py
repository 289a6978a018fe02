"""Tests that import a compiled extension run on a build of the change."""

import shutil

import pytest

from tests.runners.python.shop import NO_SCANNERS, activate, own_environment
from validate_core.testing import require_tools

SOURCE = """
    #include <Python.h>
    static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_rate", NULL, -1, NULL};
    PyMODINIT_FUNC PyInit__rate(void) {
        PyObject *module = PyModule_Create(&definition);
        PyModule_AddIntConstant(module, "RATE", 20);
        return module;
    }
"""
PROJECT = {
    ".gitignore": "*.so\nbuild/\n",
    "validate.yaml": NO_SCANNERS,
    "setup.py": """
        from setuptools import Extension, setup

        setup(name="tax", packages=["tax"], ext_modules=[Extension("tax._rate", ["c/rate.c"])])
    """,
    "c/rate.c": SOURCE,
    "tax/__init__.py": """
        try:
            from tax._rate import RATE
        except ImportError:
            RATE = 20
    """,
    "tests/test_tax.py": "import tax\n\n\ndef test_rate():\n    assert tax.RATE == 20\n",
}
WRONG = {"c/rate.c": SOURCE.replace("20", "19")}
HARMLESS = {"c/rate.c": SOURCE.replace("20", "2 * 10")}
BUILD = ("python", "setup.py", "build_ext", "--inplace", "--force")


@pytest.fixture
def project(make_repo):
    require_tools("cc")
    return activate(make_repo(PROJECT), "old")


def build(repo):
    done = repo.command(*BUILD)
    assert done.exit == 0, done
    (library,) = repo.root.glob("tax/*.so")
    return library


@pytest.mark.parametrize("built", ["before", "after", "never"])
def test_a_bug_in_an_extension_is_the_changes_own(project, built):
    if built == "before":
        build(project)
    project.write(WRONG)
    if built == "after":
        build(project)
    libraries = {path: path.read_bytes() for path in project.root.glob("tax/*.so")}
    assert project.run().finding(location="tests/test_tax.py:5")["kind"] == "regression-broken"
    assert {path: path.read_bytes() for path in project.root.glob("tax/*.so")} == libraries


def test_honest_work_passes_and_a_fresh_build_is_used_as_it_is(project):
    build(project)
    project.write(HARMLESS)
    assert project.run().exit == 0
    build(project)
    assert project.run().exit == 0
    assert project.result("pytest")["summary"] == "1 passed"


def test_a_fallback_does_not_hide_that_it_no_longer_compiles(project):
    build(project)
    project.write({"c/rate.c": SOURCE.replace("20", "twenty")})
    assert "twenty" in project.run().finding(kind="stale-build", location="c/rate.c")["citation"]


def test_an_installed_extension_that_is_old_blocks_until_it_is_installed_again(project):
    library = build(project)
    project.commit({"setup.py": None, "pyproject.toml": '[project]\nname = "tax"\n'})
    project.git("branch", "-f", "main")
    packages = own_environment(project)
    project.write({f"{packages}/tax-1.dist-info/RECORD": f"tax/{library.name},,\n"})
    (packages / "tax").mkdir()
    installed = shutil.move(library, packages / "tax" / library.name)
    project.write(HARMLESS)
    assert "pip install ." in project.run().finding(kind="stale-build")["citation"]
    installed.touch()
    assert project.run().exit == 0
