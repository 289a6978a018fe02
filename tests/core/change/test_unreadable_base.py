"""A base that git can't read is no empty base."""

from tests.core.commands import LINTER, config, linter


def test_a_file_that_is_missing_from_the_base_gives_no_verdict(make_repo):
    repo = make_repo({"validate.yaml": config(linter()), "linter": LINTER, "a.txt": "one\n"})
    blob = repo.git("rev-parse", "main:a.txt")
    repo.commit({"a.txt": "BAD two\n"})
    (repo.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    ran = repo.validate("run")
    assert ran.exit == 2
    assert blob in ran.stderr
