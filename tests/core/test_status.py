import json

import pytest

from tests.core.commands import check, config

FILES = {"validate.yaml": config(check("a")), "data": "1\n", ".gitignore": "*.tmp\n"}


def hide_an_edit(repo):
    repo.git("update-index", "--assume-unchanged", "data")
    repo.write({"data": "2\n"})


@pytest.mark.parametrize(
    "edit",
    [
        lambda repo: repo.write({"data": "2\n"}),
        lambda repo: repo.write({"data": None}),
        lambda repo: repo.write({"new": ""}),
        lambda repo: (repo.root / "data").chmod(0o755),
        lambda repo: (repo.root / "link").symlink_to("data"),
        hide_an_edit,
    ],
)
def test_any_edit_makes_the_verdict_stale(make_repo, edit):
    repo = make_repo(FILES)
    assert repo.run().exit == 0
    edit(repo)
    ran = repo.validate("status")
    assert ran.exit == 1
    assert "stale" in ran.stdout


def test_the_verdict_is_for_the_content_whatever_is_committed(make_repo):
    repo = make_repo(FILES)
    assert repo.validate("status").exit == 1
    repo.write({"data": "2\n", "new": "n\n"})
    assert repo.run().json["stamped"] is True
    assert repo.git("status", "--porcelain").split() == ["M", "data", "??", "new"]
    repo.git("add", "--force", ".validate")
    repo.commit({"scratch.tmp": "ignored"})
    assert repo.validate("status").exit == 0
    assert repo.run().exit == 0
    assert json.loads(repo.read(".validate/scope.json"))["files"] == ["data", "new"]


def test_a_verdict_file_that_was_edited_is_only_a_claim(make_repo):
    repo = make_repo({"validate.yaml": config(check("a", "false"))})
    verdict = repo.run().json
    assert repo.validate("status").exit == 1
    repo.write({".validate/verdict.json": json.dumps(verdict | {"verdict": "validated"})})
    assert repo.validate("status").exit == 1


def test_status_follows_a_run_with_another_output_folder(make_repo):
    repo = make_repo(FILES)
    assert repo.run("--out", "reports/now").exit == 0
    assert not (repo.root / ".validate").exists()
    assert repo.validate("status").exit == 0


def test_an_edit_inside_a_submodule_counts(make_repo):
    inner, repo = make_repo({"lib": "1\n"}), make_repo(FILES)
    repo.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", str(inner.root), "sub")
    repo.commit()
    assert repo.run().exit == 0
    assert repo.validate("status").exit == 0
    repo.write({"sub/lib": "2\n"})
    assert repo.validate("status").exit == 1
