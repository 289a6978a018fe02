"""What the observer inside Python tells the cache and `status`."""

import socket

import pytest

from tests.core.commands import config
from tests.runners.python.shop import activate, own_environment

SETTINGS = {
    "validate.yaml": config({"check_id": "unit", "runner": "python", "class": "tests"}),
    ".gitignore": "local/\n*.swp\nnotes.txt\n.venv\n",
}
ORDINARY = """
    import inspect, os, pickle, platform, shutil, socket, subprocess, sys, tempfile

    def test_temporary_files(tmp_path):
        (tmp_path / "a").write_text("a")
        shutil.copytree(tmp_path, tmp_path / "copy")
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile():
            shutil.copy(tmp_path / "copy/a", folder)
            assert os.listdir(folder) == ["a"]
            subprocess.run(["git", "init", "-q"], cwd=folder, check=True)

    def test_its_own_server():
        with socket.create_server(("127.0.0.1", 0)) as server:
            with socket.create_connection(server.getsockname()) as client:
                assert client.send(b"a") == 1

    def test_another_python():
        assert subprocess.check_output([sys.executable, "-c", "print(1)"]) == b"1\\n"

    def test_the_watched_functions_are_as_usual():
        assert pickle.loads(pickle.dumps(os.stat)) is os.stat in os.supports_dir_fd
        # This is how pyfakefs finds the functions that a module imported by name.
        assert all(map(inspect.isbuiltin, (os.stat, os.lstat, os.access)))

    def test_the_platform():
        assert platform.architecture()[0]
"""


def project(make_repo, claim, more=None):
    head = "import glob, os, runpy, shutil, socket, sqlite3, subprocess, sys\n\n"
    test = {"test_it.py": f"{head}def test_it():\n    assert {claim}\n"}
    return activate(make_repo(SETTINGS | test | (more or {})))


def is_cached(repo):
    ran = repo.run()
    assert ran.exit == 0, ran
    return repo.result("unit")["cached"]


def test_ordinary_tests_stay_cached_and_validated_through_a_persons_day(make_repo):
    repo = activate(make_repo(SETTINGS | {"test_it.py": ORDINARY, "local/unread.csv": ""}))
    assert not is_cached(repo)
    assert "not cached" not in repo.read(".validate/results/unit.log")
    repo.write({".test_it.py.swp": "an editor's"})
    repo.git("tag", "v2")
    repo.env |= {"TERM": "dumb", "COLUMNS": "50", "SSH_TTY": "/dev/pts/9"}
    assert is_cached(repo)
    repo.write({"notes.txt": "to do", "local/unread.csv": "1"})
    repo.env |= {"EDITOR": "ed", "SOME_TOOL": "on"}
    assert repo.validate("status").exit == 0


@pytest.mark.parametrize(
    ("claim", "path", "before", "after"),
    [
        ("open('../prices.csv').read() == '1'", "../prices.csv", "1", "2"),
        ("open('htmlcov/data').read() == '1'", "htmlcov/data", "1", "2"),
        ("not os.path.exists('../stop')", "../stop", None, ""),
        ("not glob.glob('../inbox/*')", "../inbox/letter", None, ""),
        (
            "sys.path.append('../lib') or __import__('vat').ON",
            "../lib/vat.py",
            "ON=1",
            "ON=()",
        ),
        ("'ASCII' in subprocess.getoutput('file -b ../data')", "../data", "text\n", ""),
        ("not subprocess.call([sys.executable, '../job.py'])", "../job.py", "", "exit(1)"),
    ],
)
def test_a_pass_ends_with_what_the_tests_read(make_repo, claim, path, before, after):
    repo = project(make_repo, claim)
    repo.write({path: before} if before is not None else {})
    assert [is_cached(repo), is_cached(repo)] == [False, True]
    repo.write({path: after})
    assert repo.validate("status", "--json").json["stale"]
    assert repo.run().finding(location="test_it.py:4")


def test_an_installed_file_of_any_kind_counts(make_repo):
    repo = project(make_repo, "open(__import__('zones').__path__[0] + '/utc').read() == '0'")
    zones = own_environment(repo) / "zones"
    repo.write({f"{zones}/__init__.py": "", f"{zones}/utc": "0"})
    assert [is_cached(repo), is_cached(repo)] == [False, True]
    repo.write({f"{zones}/utc": "1"})
    assert repo.run().exit == 1


def test_tests_that_ask_git_depend_on_its_history(make_repo):
    repo = project(make_repo, "b'hotfix' not in subprocess.getoutput('git branch').encode()")
    assert [is_cached(repo), is_cached(repo)] == [False, True]
    repo.git("branch", "hotfix")
    assert "git's history has changed" in repo.validate("status").stdout
    assert repo.run().exit == 1


def test_a_variable_of_the_terminal_counts_once_a_library_reads_it_for_a_test(make_repo):
    repo = project(make_repo, "shutil.get_terminal_size().columns > 60")
    repo.env["COLUMNS"] = "80"
    assert [is_cached(repo), is_cached(repo)] == [False, True]
    repo.env["COLUMNS"] = "40"
    assert repo.run().exit == 1


@pytest.mark.parametrize(
    ("claim", "why"),
    [
        ("not subprocess.call(['cat', 'test_it.py'])", "it started `cat`"),
        ("not subprocess.call([sys.executable, '-I', '-c', ''])", "it started `python"),
        ("socket.create_connection(('127.0.0.1', {port}))", "it connected to 127.0.0.1"),
        ("open('local/n').read() and open('local/n', 'a').write('.')", "local/n changed while"),
    ],
)
def test_what_cannot_be_bounded_passes_but_is_not_cached(make_repo, claim, why):
    with socket.create_server(("127.0.0.1", 0)) as server:
        repo = project(make_repo, claim.format(port=server.getsockname()[1]), {"local/n": "."})
        assert [is_cached(repo), is_cached(repo)] == [False, False]
    assert why in repo.read(".validate/results/unit.log")
    assert repo.validate("status").exit == 0


def test_status_misses_a_variable_that_a_test_read_and_no_other(make_repo):
    repo = project(make_repo, "os.environ['region']", {"Procfile": "web: serve $SHOP_PORT\n"})
    repo.env |= {"region": "north", "SOME_TOOL": "on"}
    assert not is_cached(repo)
    del repo.env["SOME_TOOL"]
    repo.env["SHOP_PORT"] = "81"
    assert repo.validate("status").exit == 0
    del repo.env["region"]
    assert "$region has changed" in repo.validate("status").stdout


def test_status_counts_a_variable_that_the_code_names_but_reads_from_a_copy(make_repo):
    repo = project(make_repo, "'SHOP_CLOSED' not in dict(os.environ)")
    assert not is_cached(repo)
    repo.env["SHOP_CLOSED"] = "1"
    assert "$SHOP_CLOSED has changed" in repo.validate("status").stdout


@pytest.mark.parametrize(("query", "stale"), [("create table t(a)", False), ("select 1", True)])
def test_status_leaves_out_a_database_only_if_the_tests_write_it(make_repo, query, stale):
    repo = project(make_repo, f"sqlite3.connect('local/db').execute('{query}')", {"local/db": ""})
    assert not is_cached(repo)
    repo.write({"local/db": "other rows"})
    assert repo.validate("status", "--json").json["stale"] == stale
