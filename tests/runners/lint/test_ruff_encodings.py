from tests.runners.lint.checks import cited, only

HEAD = b"# -*- coding: latin-1 -*-\nname = '\xe9'\n"


def test_a_file_in_a_declared_encoding_is_linted_like_any_other(make_repo):
    repo = make_repo({**only("lint", "lint"), "app.py": "x = 1\n"})
    repo.write({"old.py": HEAD + b"print(name)\n"})
    assert repo.run().exit == 0

    repo.write({"old.py": HEAD + b"print(nmae)\n"})

    assert cited(repo.run().findings) == {("old.py:3", "F821")}
