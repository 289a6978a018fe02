"""Repositories as they really are, with the real Python tools."""

import json
import shlex

import pytest

from tests.runners.python.shop import BROKEN_CART, SHOP, activate
from validate_core.testing import Repo, validate_command

ODD_NAMES = ["-dash", "a b", "line\nbreak", "st*r[1]", "caf\udce9", "é", "q\"'$(x)", "@list"]


def assert_broken_then_mended(repo, cwd="."):
    repo.write({"shop/cart.py": BROKEN_CART})
    assert repo.run(cwd=cwd).finding(id="pytest")["kind"] == "regression-broken"
    repo.write({"shop/cart.py": SHOP["shop/cart.py"] + "\n\nLIMIT = 3\n"})
    ran = repo.run(cwd=cwd)
    assert ran.exit == 0, ran
    assert repo.validate("status", cwd=cwd).exit == 0


@pytest.mark.slow
def test_every_tool_cites_a_file_of_any_name(make_repo):
    repo = activate(make_repo({**SHOP, "validate.yaml": ""}))
    repo.write({f"{name}.py": "VALUE = 1\n" for name in ODD_NAMES})
    ran = repo.run()
    assert ran.exit == 0, ran
    repo.commit()
    repo.write({f"{name}.py": "VALUE = missing\n" for name in ODD_NAMES})
    cited = {finding["location"] for finding in repo.run().findings if finding["id"] == "ruff"}
    assert cited == {f"{name}.py:1" for name in ODD_NAMES}


def test_a_test_file_of_any_name_is_run_blamed_and_guarded(make_repo):
    names = [f"tests/test_{name}.py" for name in ODD_NAMES if "\udce9" not in name]
    test = "from shop.cart import total\n\n\ndef test_{}():\n    assert total([{}]) == {}\n"
    repo = activate(make_repo(SHOP | {name: test.format(n, n, n) for n, name in enumerate(names)}))
    repo.write({"shop/cart.py": BROKEN_CART})
    found = {(finding["kind"], finding["location"]) for finding in repo.run().findings}
    assert found >= {("regression-broken", f"{name}:5") for name in names}
    repo.write(dict.fromkeys([*names, "tests/test_cart.py"], "def test_nothing():\n    pass\n"))
    cited = {finding["location"].rpartition(":")[0] for finding in repo.run().findings}
    assert cited >= set(names)


# pytest itself can't start in a folder with brackets.
@pytest.mark.parametrize("name", ["a b/st*r?", "-line\nbreak", "caf\udce9", "co:lon,%s{out}"])
def test_a_repository_in_a_folder_of_any_name(tmp_path, name):
    assert_broken_then_mended(activate(Repo(tmp_path / name, SHOP)), cwd="shop")


def test_a_detached_head(make_repo):
    repo = activate(make_repo(SHOP))
    repo.git("checkout", "-q", "--detach")
    repo.commit({"notes": "one\n"})
    assert_broken_then_mended(repo)


def test_links_that_dangle_loop_or_leave_the_repository(make_repo, tmp_path):
    repo = activate(make_repo(SHOP, branch="main"))
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/kept.py").write_text("mine = 1\n")
    links = {"dangling.py": "nowhere", "loop.py": "loop.py", "shop/alias.py": "cart.py"}
    for name, target in (links | {"out": tmp_path / "outside", "zero.py": "/dev/zero"}).items():
        (repo.root / name).symlink_to(target)
    assert repo.run().exit == 0
    repo.commit()
    repo.git("checkout", "-q", "-b", "work")
    assert_broken_then_mended(repo)
    assert [path.name for path in (tmp_path / "outside").iterdir()] == ["kept.py"]


def test_a_submodule_with_and_without_its_files(make_repo):
    inner, repo = make_repo({"data": "1\n"}), activate(make_repo(SHOP, branch="main"))
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", str(inner.root), "vendor")
    repo.commit()
    repo.git("checkout", "-q", "-b", "work")
    assert_broken_then_mended(repo)
    repo.git("submodule", "deinit", "-f", "vendor")
    assert_broken_then_mended(repo)


def test_a_sparse_checkout_hides_no_failing_test(make_repo):
    near = {"shop/test_near.py": "def test_near():\n    assert len('a') == 1\n"}
    repo = activate(make_repo(SHOP | near))
    repo.git("sparse-checkout", "set", "shop")
    assert_broken_then_mended(repo)
    assert not (repo.root / "tests").exists()


def test_a_merge_that_is_in_conflict_is_not_validated(make_repo):
    repo = activate(make_repo(SHOP | {"notes": "0\n"}, branch="main"))
    repo.git("branch", "work")
    repo.commit({"notes": "theirs\n"})
    repo.git("checkout", "-q", "work")
    repo.commit({"notes": "ours\n"})
    assert repo.command("git", "merge", "main").exit == 1
    index = (repo.root / ".git/index").read_bytes()
    assert repo.run().finding(id="tree")["location"] == "notes:1"
    assert (repo.root / ".git/index").read_bytes() == index
    repo.write({"notes": "both\n"})
    assert repo.run().exit == 0


@pytest.mark.parametrize("linked", [False, True])
def test_from_a_git_hook(make_repo, linked):
    makes_a_repository = """
        import subprocess

        def test_git(tmp_path):
            subprocess.run(["git", "init", "--bare"], cwd=tmp_path, check=True)
        """
    repo = activate(make_repo(SHOP | {"tests/test_git.py": makes_a_repository}))
    repo.write({".git/hooks/pre-commit": f"#!/bin/sh\n{shlex.join(validate_command())} run\n"})
    if linked:
        repo.git("worktree", "add", "-q", "-b", "other", "../linked")
        repo.root = repo.root.with_name("linked")
    repo.write({"shop/cart.py": BROKEN_CART})
    assert repo.command("git", "commit", "-am", "Break").exit == 1
    assert json.loads(repo.read(".validate/verdict.json"))["verdict"] == "fix_required"
    repo.write({"shop/cart.py": SHOP["shop/cart.py"] + "LIMIT = 3\n"})
    repo.git("commit", "-am", "Mend")
    assert repo.git("config", "core.bare") == "false"
    assert repo.git("status", "--porcelain") == ""
