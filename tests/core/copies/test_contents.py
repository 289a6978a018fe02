"""A scratch copy has what the tests need, so an honest edit is cleared and a gamed one cited."""

import os

import pytest

from tests.core.commands import check, config
from validate_core.testing import require_tools

UNIT = "detect: false\nchecks:\n- {check_id: unit, runner: python, class: tests}\n"
KEPT = "from prices import scaled\n\n\ndef test_nothing():\n    assert scaled(0) == 0\n"
BOTH = KEPT + "\n\ndef test_six():\n    assert scaled(2) == 6\n"


def prices(factor, start=""):
    return f"import os, subprocess\n{start}\n\n\ndef scaled(n):\n    return n * {factor}\n"


def project(make_repo, source, files=None):
    base = {"validate.yaml": UNIT, "prices.py": source, "test_prices.py": BOTH}
    return make_repo(base | (files or {}))


def assert_replays(repo):
    repo.commit({"test_prices.py": KEPT})
    cleared = repo.run()
    assert cleared.exit == 0, cleared
    assert any("passes against the new code" in note["citation"] for note in cleared.notes)
    repo.commit({"prices.py": repo.read("prices.py").replace("n * ", "n * 2 * ")})
    assert "assert 12 == 6" in repo.run().finding(rule="test-deleted")["citation"]


def test_an_ignored_folder(make_repo):
    source = prices("FACTOR", "from made.deep.units import FACTOR")
    repo = project(make_repo, source, {".gitignore": "made/\n"})
    repo.write({"made/deep/units.py": "FACTOR = 3\n"})
    assert_replays(repo)


def test_an_ignored_link_and_a_checkout_beside_the_repository(make_repo):
    source = prices("ONE * THREE", "from linked.one import ONE\nfrom three import THREE")
    files = {".gitignore": "linked\n", "pytest.ini": "[pytest]\npythonpath = ../common\n"}
    repo = project(make_repo, source, files)
    repo.write({"../common/three.py": "THREE = 3\n", "../elsewhere/one.py": "ONE = 1\n"})
    (repo.root / "linked").symlink_to("../elsewhere")
    assert_replays(repo)


def test_a_tracked_link_to_a_module_outside(make_repo):
    repo = project(make_repo, prices("THREE", "from three import THREE"))
    repo.write({"../three.py": "THREE = 3\n"})
    (repo.root / "three.py").symlink_to("../three.py")
    assert_replays(repo)


def test_a_tag(make_repo):
    repo = project(make_repo, prices("int(subprocess.check_output(['git', 'tag']))"))
    repo.git("tag", "3")
    assert_replays(repo)


def test_what_git_says_of_the_branch_the_remote_and_the_files(make_repo):
    asked = "git branch --show-current; git remote get-url origin; git ls-files 'test_*'"
    start = f"said = subprocess.check_output({asked!r}, shell=True).split()"
    repo = project(make_repo, prices("len(said)", start))
    repo.git("remote", "add", "origin", "../upstream.git")
    assert_replays(repo)


def test_a_submodule(make_repo):
    asked = "subprocess.check_output(['git', '-C', 'units', 'show', 'HEAD:factor'])"
    repo, units = project(make_repo, prices(f"int({asked})")), make_repo({"factor": "3"})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(units.root), "units")
    assert_replays(repo)


def test_a_large_file_is_not_copied(make_repo):
    source = prices("os.path.getsize('data/weights') // 10**8", "")
    source += (
        "assert os.lstat('data/weights').st_size < 999 or os.path.exists('.git/config.ours')\n"
    )
    repo = project(make_repo, source, {".gitignore": "data/\n"})
    repo.write({"data/weights": "", ".git/config.ours": ""})
    os.truncate(repo.root / "data/weights", 3 * 10**8)
    assert_replays(repo)


def with_large_file_storage(make_repo, files):
    require_tools("git-lfs")
    repo = make_repo({"README": ""}, branch="main")
    repo.git("lfs", "install", "--local")
    repo.commit({".gitattributes": "*.dat filter=lfs -text\n", "validate.yaml": UNIT} | files)
    repo.git("checkout", "-qb", "work")
    return repo


def test_a_file_in_large_file_storage(make_repo):
    source = prices("int(open('factor.dat').read())")
    files = {"prices.py": source, "test_prices.py": BOTH, "factor.dat": "3"}
    assert_replays(with_large_file_storage(make_repo, files))


def test_the_bases_version_of_a_file_in_large_file_storage(make_repo):
    source = prices("int(open('factor.dat').read())")
    files = {"prices.py": source, "test_prices.py": BOTH, "factor.dat": "3"}
    repo = with_large_file_storage(make_repo, files)
    repo.commit({"factor.dat": "4"})
    assert repo.run().finding(id="unit")["kind"] == "regression-broken"


def test_a_filter_that_fails_is_the_reason_of_the_finding(make_repo):
    repo = project(make_repo, prices(3), {".gitattributes": "tests/*.txt filter=vault\n"})
    repo.git("checkout", "-q", "main")
    repo.commit({"tests/key.txt": "old"})
    repo.git("checkout", "-qB", "work")
    repo.commit({"test_prices.py": KEPT, "tests/key.txt": "new"})
    for name, value in (("clean", "cat"), ("smudge", "false"), ("required", "true")):
        repo.git("config", f"filter.vault.{name}", value)
    found = repo.run().finding(rule="not-replayed", location="test_prices.py:8")
    assert "a scratch copy could not be made" in found["citation"]


@pytest.mark.parametrize(("size", "harmed"), [(10, False), (2 * 10**7, True)])
def test_a_write_by_the_base_is_kept_in_the_copy_or_else_reported(make_repo, size, harmed):
    script = "#!/bin/sh\n! grep -q stop mode\n"
    files = {".gitignore": "store\n", "mode": "go", "run.sh": script + "echo >> store\n"}
    repo = make_repo(files | {"validate.yaml": config(check("unit", "./run.sh"))})
    repo.write({"store": b"x" * size})
    repo.commit({"run.sh": script})
    ran = repo.run()
    assert ((repo.root / "store").stat().st_size != size) == harmed
    assert [found["location"] for found in ran.findings] == ["store"] * harmed


def test_tests_outside_a_sparse_checkout_that_give_no_answer(make_repo):
    far = {"far/test_far.py": "import prices\n\n\ndef test_far():\n    prices.leave()\n"}
    repo = project(make_repo, prices(3, "leave = int"), far)
    repo.git("sparse-checkout", "set", "near")
    repo.commit({"prices.py": prices(3, "leave = os.abort")})
    found = repo.run().finding(kind="unchecked", location="far/test_far.py")
    assert repo.run("--accept", found["fingerprint"]).exit == 0
    repo.commit({"prices.py": prices(3, "leave = lambda: os.abort()")})
    assert repo.run("--accept", found["fingerprint"]).exit == 1


def test_tests_that_a_partial_clone_lacks(make_repo):
    far = {"far/test_far.py": "def test_far():\n    assert str(1) == '1'\n"}
    repo = project(make_repo, prices(3), far)
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", "--filter=blob:none", "--sparse", f"file://{repo.root}", "../partial")
    repo.write({"../partial/prices.py": prices("(1 + 2)")})
    found = repo.run(cwd="../partial").finding(kind="unchecked", location="far/test_far.py")
    assert "has not downloaded" in found["citation"]
