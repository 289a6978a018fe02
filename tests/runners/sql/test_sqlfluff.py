import pytest

from tests.runners.lint.checks import cited, lens, planned
from validate_core.testing import require_tools

SETTINGS = {".sqlfluff": "[sqlfluff]\ndialect = postgres\nrules = CP01, AM04\nwarnings = AM04\n"}
GOOD = "SELECT a FROM t;\n"
MIXED_CASE = "SELECT a from t;\n"
BROKEN = "SELECT a FROM t;\nSELECT FROM FROM WHERE;\n"


@pytest.fixture(autouse=True)
def sqlfluff():
    require_tools("sqlfluff")


def test_new_violations_block_at_their_line_and_old_ones_move_freely(make_repo):
    files = {f"db/{name}": text for name, text in {**SETTINGS, "old.sql": MIXED_CASE}.items()}
    repo = make_repo(files)
    repo.write({"db/old.sql": None, "db/moved.sql": f"-- Moved.\n{MIXED_CASE}"})
    repo.write({"db/-a b.sql": f"{GOOD}SELECT b from u;\n", "db/star.sql": "SELECT * FROM t;\n"})
    repo.write({"db/view.ddl": MIXED_CASE.replace(" a ", " c ")})
    ran = repo.run()
    assert cited(ran.findings) == {("db/-a b.sql:2", "CP01"), ("db/view.ddl:1", "CP01")}
    assert cited(ran.notes) == {("db/moved.sql:2", "CP01"), ("db/star.sql:1", "AM04")}


def test_a_change_cannot_hide_a_file_that_does_not_parse(make_repo):
    repo = make_repo({**SETTINGS, ".sqlfluffignore": "generated/\n"})
    repo.write(
        {
            "large.sql": BROKEN + f"-- {'x' * 70}\n" * 300,
            "silenced.sql": "SELECT 1; -- noqa: disable=all\nSELECT FROM FROM WHERE;\n",
            "ignored.sql": BROKEN,
            "generated/a.sql": BROKEN,
            ".sqlfluffignore": "generated/\nignored.sql\n",
        }
    )
    names = ("large", "silenced", "ignored")
    assert cited(repo.run().findings) == {(f"{name}.sql:2", "PRS") for name in names}


def test_a_bar_gets_it_without_settings_in_the_files_own_dialect(make_repo):
    repo = make_repo({"q.sql": GOOD})
    repo.write({"t.sql": "CREATE TABLE t (\n    id INT AUTO_INCREMENT\n) ENGINE = InnoDB;\n"})
    assert not planned(repo, "sql")
    repo.write(lens("SQL lint", "0 violations"))
    ran = repo.run()
    assert ran.exit == 0, ran
    assert repo.result("sqlfluff")["measures"]["sql_violations"] == 0
    assert "2 files" in repo.result("sqlfluff")["summary"]


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({".sqlfluff": "[sqlfluff]\ndialect = klingon\n"}, "Unknown dialect"),
        ({**SETTINGS, ".sqlfluffignore": "*\n"}, "no file to read"),
    ],
)
def test_settings_that_leave_no_answer_are_an_error(make_repo, files, said):
    repo = make_repo({**files, "q.sql": GOOD}, branch="main")
    assert said in repo.run().finding(kind="check-errored")["citation"]
