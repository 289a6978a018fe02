import json
import socket
import venv

import pytest

from tests.runners.lint.advisories import advisory
from tests.runners.lint.checks import cited, lens, only, planned
from tests.runners.lint.loopback import serving
from tests.runners.python.shop import NO_SCANNERS
from validate_core.api import Tree
from validate_runners.python.tools.dependencies import dependencies

AUDIT = only("python", "audit")
FLAWED = {"leaky": 1, "rusty": 2}


def osv(request, body):
    """OSV's query for one version. Each flaw is fixed in 2.0."""
    query = json.loads(body)
    name = query["package"]["name"]
    if name not in FLAWED or query["version"] >= "2":
        return 200, {}
    return 200, {"vulns": [advisory(FLAWED[name], "PyPI", name, "2.0")]}


def ask_at(repo, url):
    repo.env |= {"PIP_AUDIT_VULNERABILITY_SERVICE": "osv", "no_proxy": "127.0.0.1"}
    repo.env["PIP_AUDIT_OSV_URL"] = f"{url}/v1/query"
    return repo


@pytest.fixture
def audited(make_repo):
    with serving(osv) as url:
        yield lambda files: ask_at(make_repo({**AUDIT, "app.py": "", **files}), url)


def test_only_the_advisory_that_the_change_brings_blocks(audited):
    repo = audited({"requirements.txt": "rusty==1.0\n"})
    repo.write({"requirements.txt": "safe==1.0\nRusty==1.1\nprivate @ https://a.invalid/p.zip\n"})
    ran = repo.run()
    assert ran.exit == 0, ran
    assert cited(ran.notes) == {("requirements.txt:2", "TEST-2"), ("requirements.txt:3", None)}
    repo.write({"requirements.txt": "rusty==1.0\n\nleaky==1.0 ; sys_platform == 'win32'\n"})
    ran = repo.run()
    assert cited(ran.findings) == {("requirements.txt:3", "TEST-1")}
    assert "fixed in 2.0" in ran.findings[0]["citation"]
    again = repo.command("bash", "-c", ran.findings[0]["reproduce"] + f" --cache-dir {repo.root}.c")
    assert again.exit == 1 and "TEST-1" in again.stdout


def test_a_bar_of_zero_counts_old_advisories_and_a_range_is_what_is_installed(audited):
    repo = audited({"requirements.txt": "rusty>=1\n", **lens("Dependencies", "0 vulnerabilities")})
    venv.create(repo.root / ".venv", symlinks=True)
    (next(repo.root.glob(".venv/lib/*/site-packages")) / "rusty-1.5.dist-info").mkdir()
    repo.write({"app.py": "x = 1\n"})
    ran = repo.run()
    assert ran.finding(kind="gate-failed")
    assert "rusty 1.5" in str(ran.notes)


def test_no_dependencies_meet_the_bar_but_undeclared_ones_do_not(make_repo):
    files = {"app.py": "import json\nimport util\n", "util.py": "", "validate.yaml": NO_SCANNERS}
    repo = make_repo(files | lens("Security", "no known vulnerabilities"))
    assert repo.run().exit == 0
    assert repo.result("pip-audit")["measures"]["vulnerabilities"] == 0
    repo.write({"util.py": "def get():\n    import requests\n"})
    assert repo.run().finding(id="security")["kind"] == "gate-unmeasured"


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"requirements.txt": "not-installed>=1\n"}, "no package was audited"),
        ({"requirements.txt": "safe==1.0\n", "uv.lock": "[[package\n"}, "can't be parsed"),
    ],
)
def test_an_audit_with_nothing_or_a_broken_lock_is_an_error(audited, files, said):
    repo = audited({})
    repo.write(files)
    assert said in repo.run().finding(kind="check-errored")["citation"]


def test_a_service_that_knows_no_package_is_an_error(make_repo):
    """PyPI's address is fixed in pip-audit, so this is what it prints behind a bare mirror."""
    skipped = {"dependencies": [{"name": "leaky", "skip_reason": "Dependency not found on PyPI"}]}
    program = f"#!/bin/sh\necho '{json.dumps(skipped)}'\n"
    repo = make_repo({**only("python", "audit", tool_bins=["./audit"]), "audit": program})
    repo.write({"requirements.txt": "leaky==1.0\n"})
    assert "not found on PyPI" in repo.run().finding(kind="check-errored")["citation"]


@pytest.mark.parametrize("answer", [(500, {}), (200, b"<html>"), None])
def test_a_service_that_is_down_gives_no_verdict(make_repo, answer):
    repo = make_repo({**AUDIT, "requirements.txt": "leaky==1.0\n"})
    with serving(lambda *_: answer) as url, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        ran = ask_at(repo, url if answer else f"http://127.0.0.1:{closed.getsockname()[1]}").run()
    assert ran.exit == 3, ran
    assert ran.finding(kind="check-errored")["owner"] == "service"


def test_it_is_planned_when_a_dependency_is_added_or_changed(make_repo):
    repo = make_repo({"app.py": "", "requirements.txt": "a==1\nb==1\n"})
    for listed, is_planned in [("# Less.\nA==1\n", False), ("a==2\nb==1\n", True)]:
        repo.write({"requirements.txt": listed})
        assert ("pip-audit" in planned(repo, "python")) == is_planned


LOCKED = '[[package]]\nname = "a"\nversion = "1.0"\n'


@pytest.mark.parametrize(
    ("files", "place"),
    [
        (
            {"requirements.txt": "-i x\n-e .\nA[b]==1.0+cpu \\\n  --hash=sha256:0\n"},
            "requirements.txt:3",
        ),
        ({"requirements.txt": "a\n-c pins.txt", "pins.txt": "b==1\na==1.0 # x"}, "pins.txt:2"),
        ({"requirements.txt": "#\r\na==1.0\r\n".encode("utf-16")}, "requirements.txt:2"),
        ({"pyproject.toml": '[project]\ndependencies = [\n "a==1.0",\n]'}, "pyproject.toml:3"),
        ({"pyproject.toml": '[dependency-groups]\ndev = ["a"]', "uv.lock": LOCKED}, "uv.lock:2"),
        ({"pyproject.toml": '[tool.poetry.dependencies]\na = "1.0"'}, "pyproject.toml:2"),
        ({"setup.cfg": "[options]\ninstall_requires =\n  a==1.0\n"}, "setup.cfg:3"),
        ({"setup.py": "NEEDS = ['a==1.0']\nsetup(install_requires=NEEDS)"}, "setup.py:1"),
        ({"Pipfile.lock": '{"default": {\n"a": {"version": "==1.0"}}}'}, "Pipfile.lock:2"),
    ],
)
def test_each_way_to_declare_a_dependency_is_read_with_its_line(files, place):
    content = {p: c if isinstance(c, bytes) else c.encode() for p, c in files.items()}
    tree = Tree(dict.fromkeys(content, "100644 0"), content.__getitem__)
    assert [(d.identity, str(d.place)) for d in dependencies(tree, ".")] == [(("a", "1.0"), place)]
