import glob
import re
import shutil
from pathlib import Path

import pytest

from tests.runners.lint.checks import cited, only, planned
from validate_core.testing import require_tools, unavailable

POSTGRES = {"migrations/1_users.sql": "CREATE TABLE users (id SERIAL PRIMARY KEY, name TEXT);\n"}
SQLITE = {"migrations/1_users.sql": "CREATE TABLE users (id INTEGER PRIMARY KEY AUTOINCREMENT);\n"}
NEXT = "migrations/2_next.sql"


@pytest.fixture
def postgres():
    if not (shutil.which("initdb") or glob.glob("/usr/lib/postgresql/*/bin/initdb")):
        unavailable("not installed: a PostgreSQL server")


def assert_server_is_gone(repo, check_id):
    folder = re.search(r" -k (\S+)", repo.read(f".validate/results/{check_id}.log"))[1]
    assert not Path(folder).exists()
    assert not [p for p in Path("/proc").glob("[0-9]*/cwd") if folder in working_folder(p)]


def working_folder(link):
    try:
        return str(link.readlink())
    except OSError:
        return ""


def test_honest_postgres_migrations_validate_and_leave_nothing_behind(make_repo, postgres):
    repo = make_repo(POSTGRES)
    repo.env |= {"PGPORT": "1", "PGOPTIONS": "-c nonsense"}
    repo.write(
        {
            NEXT: """
                \\set ON_ERROR_STOP on
                CREATE TABLE orders (id INT, made DATE);
                ALTER TABLE orders ADD COLUMN total NUMERIC(8, 2) NOT NULL;
                ALTER TABLE users ADD age INT NOT NULL DEFAULT 0, ADD b INT CHECK (id IS NOT NULL);
                CREATE INDEX CONCURRENTLY by_name ON users (name);
                GRANT SELECT ON users TO reporting, "Read Only";
                COPY users (name) FROM stdin;
                it's; fine
                \\.
                CREATE FUNCTION f(since DATE) RETURNS INT LANGUAGE plpgsql AS $$
                DECLARE n INT;
                BEGIN
                  -- from nowhere
                  CREATE TEMP TABLE work (a INT);
                  WITH recent AS (
                    SELECT extract(year FROM made), extract(day FROM since) FROM orders)
                  SELECT count(*) INTO n FROM recent JOIN work ON true, generate_series(1, 2);
                  RETURN n;
                END $$;
                -- +goose Down
                DROP TABLE orders;
            """,
            "migrations/2_next.down.sql": "DROP TABLE nothing;\n",
            "migrations/10_last.sql": "LOCK TABLE orders;\nDELETE FROM orders".encode("utf-16"),
        }
    )
    ran = repo.run()
    assert ran.exit == 0, ran
    assert "3 migrations on PostgreSQL" in repo.result("migrations")["summary"]
    assert_server_is_gone(repo, "migrations")
    assert repo.run().exit == 0 and repo.result("migrations")["cached"]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("\\set ON_ERROR_STOP off\nSELECT 'é',\n  nmae\nFROM users;\nSELECT 1;", {(3, "42703")}),
        ("SELECT 1;\nBEGIN;\nCREATE TABLE t (a INT);\n", {(2, "never-committed")}),
        ("CREATE TABLE t (\n  id INT AUTO_INCREMENT\n);", {(2, "42601")}),
        (
            "ALTER TABLE users\n  ADD COLUMN age NUMERIC(3,\n 0),\n  ADD mail TEXT NOT NULL;\n"
            "CREATE FUNCTION f() RETURNS void LANGUAGE plpgsql AS $$\nBEGIN\n"
            "  INSERT INTO audit (a) VALUES (1);\nEND $$;",
            {(4, "required-column"), (7, "missing-table")},
        ),
    ],
    ids=["errors switched off", "no commit", "wrong dialect", "what an empty database takes"],
)
def test_a_bad_postgres_migration_is_cited_at_its_line(make_repo, postgres, script, expected):
    repo = make_repo(POSTGRES)
    repo.write({NEXT: script})
    assert cited(repo.run().findings) == {(f"{NEXT}:{line}", rule) for line, rule in expected}
    assert repo.result("migrations")["status"] == "fail"
    assert_server_is_gone(repo, "migrations")


def test_a_script_runs_no_shell_command_and_a_missing_extension_is_the_machines(
    make_repo, postgres
):
    repo = make_repo(POSTGRES)
    repo.write({NEXT: f"CREATE EXTENSION not_here;\n\\! touch {repo.root}/ran\n"})
    assert repo.run().finding(kind="check-errored")["location"] == f"{NEXT}:1"
    assert repo.result("migrations")["cause"] == "environment"
    assert not (repo.root / "ran").exists()


@pytest.mark.slow
def test_a_migration_that_never_ends_times_out_and_its_server_is_stopped(make_repo, postgres):
    repo = make_repo({**POSTGRES, **only("sql", "gate", timeout=12)})
    repo.write({NEXT: "SELECT pg_sleep(600);\n"})
    assert "timed out" in repo.run().finding(kind="check-errored")["citation"]
    if " -k " in repo.read(".validate/results/it.log"):
        assert_server_is_gone(repo, "it")


def test_the_projects_own_tool_gets_a_database(make_repo, postgres):
    require_tools("psql")
    command = 'psql -X "$DATABASE_URL" -c "CREATE TABLE t ()" && psql -X -c "TABLE t"'
    repo = make_repo(only("sql", "gate", command=command, options={"dialect": "PostgreSQL"}))
    ran = repo.run()
    assert ran.exit == 0, ran
    assert_server_is_gone(repo, "it")


def test_plain_sql_that_only_sqlite_has_ever_taken_goes_to_sqlite(make_repo, postgres):
    repo = make_repo({"migrations/1_a.sql": "CREATE TABLE a (x, y);\n"})
    repo.write({NEXT: "CREATE TABLE b (z);\n"})
    assert repo.run().exit == 0
    assert "SQLite" in repo.result("migrations")["summary"]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("CREATE TRIGGER t AFTER INSERT ON users BEGIN\n SELECT 1;\nEND;\nVACUUM;", None),
        ("-- validate: empty table\nALTER TABLE users ADD a INT NOT NULL;", None),
        ("SELECT 1;\nINSERT INTO users\n  (nmae)\nVALUES (1);", (3, "sqlite-error")),
        ("CREATE TABLE t (\n  a INT,\n);", (3, "syntax-error")),
        ("\n\nBEGIN;\nCREATE TABLE t (a);", (3, "never-committed")),
        ("ALTER TABLE users ADD a INT NOT NULL;", (1, "required-column")),
        ("ATTACH 'other.db' AS other;", (1, "sqlite-error")),
    ],
)
def test_sqlite_migrations(make_repo, script, expected):
    repo = make_repo(SQLITE)
    repo.write({NEXT: script.encode()})
    ran = repo.run()
    assert cited(ran.findings) == ({(f"{NEXT}:{expected[0]}", expected[1])} if expected else set())
    assert ran.exit == bool(expected)


def test_an_edit_that_breaks_a_later_migration_is_cited_there(make_repo):
    repo = make_repo({**SQLITE, NEXT: "CREATE INDEX i ON users (id);\n"})
    repo.write({path: text.replace("users", "people") for path, text in SQLITE.items()})
    ran = repo.run()
    assert cited(ran.findings) == {(f"{NEXT}:1", "sqlite-error")}
    assert cited(ran.notes) == {("migrations/1_users.sql:1", "edited-migration")}


def test_an_old_refusal_blocks_only_what_depends_on_it(make_repo):
    repo = make_repo({**SQLITE, NEXT: "CREATE VIRTUAL TABLE docs USING not_here (a);\n"})
    for script, status in [
        ("CREATE TABLE t (a);", "pass"),
        ("DROP TABLE docs;", "error"),
        ("DROP TABLE nothing;", "fail"),
    ]:
        repo.write({"migrations/3_new.sql": script})
        assert cited(repo.run().notes) == {(f"{NEXT}:1", "sqlite-error")}
        assert repo.result("migrations")["status"] == status


def test_two_migrations_of_one_version_block(make_repo):
    repo = make_repo({"sql/V1__users.sql": SQLITE["migrations/1_users.sql"]})
    repo.write({"sql/V1.0__a.sql": "CREATE TABLE a (x);"})
    assert cited(repo.run().findings) == {("sql/V1.0__a.sql:1", "repeated-version")}


def test_what_cannot_be_applied_alone_is_not_planned(make_repo):
    repo = make_repo({})
    repo.write(
        {
            "a/migrations/1_a.sql": "CREATE TABLE t (id INT AUTO_INCREMENT) ENGINE=InnoDB;",
            "b/migrations/1_a.sql": "ALTER TABLE made_by_the_orm ADD a INT;",
            "c/migrations/V1__a.sql": "CREATE TABLE ${schema}.t (a INT);",
            "e/migrations/1_a.sql": "CREATE TABLE /* TEMPLATE: schema */t (a INT);",
            "d/migrations/1_a.sql": "CREATE TABLE t (a INT);",
            "d/migrations/2_b.rb": "",
            "reports/01_sales.sql": "SELECT * FROM sales WHERE day = :day;",
            **SQLITE,
        }
    )
    assert [c["options"]["path"] for c in planned(repo, "sql").values()] == ["migrations"]


def test_a_declared_check_names_its_folder_and_what_comes_before(make_repo):
    options = {"path": "changes", "before": "schema.sql", "dialect": "sqlite"}
    repo = make_repo({**only("sql", "gate", options=options), "schema.sql": "CREATE TABLE t (a);"})
    assert "no migration was found in changes" in repo.run().findings[0]["citation"]
    repo.write({"changes/more.sql": "ALTER TABLE t ADD b;"})
    assert repo.run().exit == 0
    repo.write(only("sql", "gate", options={"dialect": "mysql"}))
    assert repo.run().exit == 2


def test_a_new_script_with_no_version_is_named_as_not_applied(make_repo):
    repo = make_repo(
        {"migrations/1_a.sql": "CREATE TABLE a (id INTEGER PRIMARY KEY AUTOINCREMENT);"}
    )
    repo.write({"migrations/add_b.sql": "CREATE TABLE b (id INTEGER);"})
    assert cited(repo.run().notes) == {("migrations/add_b.sql", "not-applied")}
