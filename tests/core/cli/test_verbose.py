"""`--verbose` tells each command and each decision of the cache, on standard error."""

import re

import pytest

from tests.core.commands import SUITE, check, config, suite
from tests.core.plugins import install

CACHED = check("a", "grep -q 1 src/data", inputs=["src/**"])
FILES = {"validate.yaml": config(CACHED), "src/data": "1\n", ".gitignore": ".env\n"}


def log_of(repo, *arguments):
    return repo.run("--verbose", *arguments).stderr


@pytest.mark.parametrize("command", ["run", "guard", "plan", "status"])
def test_standard_output_stays_one_record(make_repo, command):
    repo = make_repo(FILES)
    ran = repo.validate(command, "--json", "--verbose")
    assert ran.json["schema_version"] == 1
    assert re.search(r"validate: exit 0 after [\d.]+s in \S+: git ", ran.stderr)


def test_it_may_come_before_any_subcommand_and_is_off_by_default(make_repo):
    repo = make_repo(FILES)
    assert ": git " in repo.validate("--verbose", "doctor").stderr
    assert repo.validate("doctor").stderr == ""


def test_a_command_is_shown_with_its_folder_and_exit_and_a_scratch_copy_is_marked(make_repo):
    repo = make_repo({"validate.yaml": config(suite()), "suite": SUITE, "cases/one.sh": "true\n"})
    repo.write({"cases/one.sh": "false\n"})
    log = log_of(repo)
    assert re.search(rf"unit: exit 1 after [\d.]+s in {repo.root}: bash .*\./suite", log)
    assert "unit: wanted in a scratch copy of the base" in log
    assert re.search(r"unit \(scratch copy\): exit 0 after .*\./suite", log)
    assert "unit: cache not used: the runner `command` gives it no key" in log


def test_the_cache_says_what_changed(make_repo):
    repo = make_repo(FILES)
    first = log_of(repo)
    assert "a: cache miss: no entry, as none of its results has been stored" in first
    assert "a: result stored in the cache" in first
    assert "a: cache hit" in log_of(repo)
    assert "a: cache not used: --no-cache was given" in log_of(repo, "--no-cache")

    repo.env["SHOP_MODE"] = "fast"
    assert "last stored result: environment variables (SHOP_MODE)\n" in log_of(repo)
    repo.write({"src/.env": "A=1\n"})
    assert "a: cache miss: a file that git ignores" in log_of(repo)
    repo.write({"src/data": "2\n"})
    failing = log_of(repo)
    assert "its input files (src/data)\n" in failing
    assert "a: result not stored in the cache: a failure" in failing


def test_a_changed_file_outside_the_repository_is_named(make_repo, tmp_path):
    limits = tmp_path / "limits.txt"
    limits.write_text("1\n")
    reads_limits = check("a", f"test -s {limits}", inputs=["src/**"])
    repo = make_repo(FILES | {"validate.yaml": config(reads_limits)})
    repo.run()
    limits.write_text("22\n")
    assert f"a: cache miss: {limits}, which it reads, has changed" in log_of(repo)


def test_a_plugin_joins_in_and_its_lines_are_harmless(make_repo):
    repo = make_repo({"validate.yaml": config({"check_id": "a", "runner": "mine"})})
    repo.env["SHOP_TOKEN"] = "tok'en-Zq83kVx02mLp"
    runner = """
        import logging

        class Mine(Runner):
            name = 'mine'
            def run(self, job):
                logging.getLogger(__name__).debug('mine: \\x1b[2Jone\\n::error::two')
                logging.getLogger('some_library').debug('chatter')
                return Evidence(exit=job.run(['echo', job.env['SHOP_TOKEN']]).exit)

        @hookimpl
        def validate_runners(): return [Mine()]
    """
    install(repo, runner)
    log = log_of(repo)
    assert "] mine: one\\n::error::two\n" in log
    assert "echo '***'" in log
    assert "Zq83kVx02mLp" not in log
    assert "chatter" not in log


def test_the_guard_says_why_it_cleared_noted_or_blocked_each_test(make_repo):
    test = "def test_{}():\n    assert total({}) == {}\n\n\n".format
    header = "from cart import total\n\n\n"
    kept = header + test("kept", 0, 0)
    repo = make_repo(
        {
            "validate.yaml": "detect: false\nchecks: [{check_id: tests, runner: python}]\n",
            "cart.py": "def total(n):\n    return 2 * n\n",
            "test_cart.py": kept + test("hides", 3, 6) + test("needless", 1, 2),
        }
    )
    repo.write({"cart.py": "def total(n):\n    return min(2 * n, 4)\n", "test_cart.py": kept})

    log = log_of(repo)

    assert re.search(r"cleared `test_kept` .*passes against the new code", log)
    assert re.search(r"blocked `test_hides` .* as test-deleted: the base's version fails", log)
    assert re.search(r"noted `test_needless` .* as test-deleted: .*doesn't fail", log)
