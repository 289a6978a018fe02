"""An outside plugin's language is treated like a built-in one. The plugin is the guide's own."""

import re
import textwrap

import pytest

from tests.core.commands import check, config
from tests.core.plugins import install
from tests.support import PROJECT

GUIDE = (PROJECT / "docs/api/languages.md").read_text()
NIM = re.search(r"```python\n(.*?)```", GUIDE, re.DOTALL)[1]
FILES = {
    "till/till.nimble": 'version = "1.0"\n',
    "till/src/price.nim": "proc double*(n: int): int = n * 2\n",
    "till/tests/tprice.nim": 'test "double":\n  check double(3) == 6\n',
    "blog/blog.nimble": 'version = "1.0"\n',
    "blog/tests/tposts.nim": 'test "posts":\n  check true\n',
}
EDIT = {"till/src/price.nim": "proc double*(n: int): int = n + n\n"}


def project(make_repo, *checks, prints="[OK] double", plugin=NIM, files=FILES):
    """Return a repository in which `../bin/nimble` prints one line and exits 0."""
    nimble = {"bin/nimble": f"#!/bin/sh\necho '{prints}'\n"}
    repo = make_repo({**files, **nimble, "validate.yaml": config(*checks or [check("style")])})
    if plugin:
        install(repo, plugin)
    return repo


def nimble(folder):
    return check("nim", "../bin/nimble test", cwd=folder)


def test_without_the_plugin_its_files_are_no_code(make_repo):
    repo = project(make_repo, plugin=None)
    repo.write(EDIT)
    assert repo.run().exit == 0


def test_an_edit_is_blocked_until_a_check_runs_its_projects_tests(make_repo):
    repo = project(make_repo, nimble("blog"))
    repo.write(EDIT)
    ran = repo.run()
    found = ran.finding(kind="tests-not-run", location="till/src/price.nim")
    assert ran.exit == 1
    assert "no check ran the Nim tests of till" in found["citation"]
    assert "till/tests/tprice.nim" in found["citation"]
    assert 'cwd: "till"\n    command: nimble test' in found["advice"]


@pytest.mark.parametrize(("prints", "exit_code"), [("[OK] double", 0), ("[FAILED] double", 1)])
def test_the_log_of_its_test_command_is_read(make_repo, prints, exit_code):
    repo = project(make_repo, nimble("till"), prints=prints)
    repo.write(EDIT)
    ran = repo.run()
    assert ran.exit == exit_code
    assert [prints in found["citation"] for found in ran.findings] == [True] * exit_code


def test_its_installed_packages_need_no_tests(make_repo):
    repo = project(make_repo)
    repo.write({"till/nimbledeps/money/money.nim": "const cents* = 100\n"})
    assert repo.run().exit == 0


def test_it_decides_the_roles_of_its_files(make_repo):
    plugin = NIM + textwrap.dedent(r"""
        Nim.layout = Nim.layout._replace(generated=r"_proto\.nim$")
        Nim.test_files = Nim.test_files._replace(frameworks=("balls",), support_names=("rig",))

        class Roles(GuardRule):
            name = "roles"

            def review(self, context):
                for path in context.change.paths:
                    role = context.change.tree.role(path)
                    yield Finding("role", "roles", role, path, fingerprint(path))

        @hookimpl
        def validate_guard_rules():
            return [Roles()]
    """)
    repo = project(make_repo, nimble("till"), plugin=plugin)
    roles = {
        "till/nimbledeps/money/money.nim": "vendored",
        "till/src/order_proto.nim": "generated",
        "till/src/rig.nim": "test",
        "till/src/spec/format.nim": "product",
        "till/src/spec/rounding.nim": "test",
    }
    repo.write(dict.fromkeys(roles, "import math\n"))
    repo.write({"till/src/spec/rounding.nim": "import balls\n"})
    findings = [found for found in repo.run().findings if found["kind"] == "role"]
    assert {found["location"]: found["citation"] for found in findings} == roles


def test_its_environment_supplies_the_programs_of_a_command(make_repo):
    plugin = NIM + textwrap.dedent("""
        class Toolchain(Environment):
            def command_variables(self, path):
                return {"PATH": f"{self.job.settings.root}/bin:{path}"}

        Nim.environment = lambda self, job, folder: Toolchain(job, folder)
    """)
    repo = project(make_repo, check("nim", "nimble test", cwd="till"), plugin=plugin)
    repo.write(EDIT)
    assert repo.run().exit == 0


def test_it_replaces_a_fallback_and_inherits_what_it_does_not_define(make_repo):
    plugin = """
        class Lua(Language):
            name = "lua"
            commands = Commands(test="lust specs")

        @hookimpl
        def validate_languages():
            return [Lua()]
    """
    files = {"till.lua": "return 1\n", "till_spec.lua": "it('counts', function() end)\n"}
    repo = project(make_repo, plugin=plugin, files=files)
    repo.write({"till.lua": "return 2\n"})
    found = repo.run().finding(kind="tests-not-run", location="till.lua")
    assert "the Lua tests" in found["citation"]
    assert "command: lust specs" in found["advice"]


@pytest.mark.parametrize(
    ("fault", "cited"),
    [
        ("del Nim", "the plugin `outside` failed"),
        ("Nim.commands = Commands(runs_tests='nimble (test')", "`nimble (test` is not a valid"),
    ],
)
def test_a_broken_language_never_validates(make_repo, fault, cited):
    repo = project(make_repo, nimble("till"), plugin=f"{NIM}\n{fault}\n")
    repo.write(EDIT)
    ran = repo.run()
    assert ran.exit != 0
    assert cited in ran.stdout + ran.stderr
    assert "Traceback" not in ran.stdout + ran.stderr
