"""New SQL that the database never got to try is no pass."""

from tests.runners.lint.checks import cited
from tests.runners.sql.test_migrations import NEXT, POSTGRES, SQLITE, postgres  # noqa: F401

COUNTING = """
    CREATE FUNCTION head_count() RETURNS INT LANGUAGE plpgsql AS $$
    BEGIN
      RETURN (SELECT count(*) FROM users);
    END $$;
"""


def test_a_script_with_no_version_must_apply_somewhere(make_repo):
    repo = make_repo(SQLITE)
    repo.write(
        {
            "migrations/schema.sql": SQLITE["migrations/1_users.sql"],
            "migrations/demo.sql": "INSERT INTO users VALUES (1);\n",
        }
    )
    assert repo.run().exit == 0

    repo.write({"migrations/add_age.sql": "SELECT 1;\nALTER TABLE people ADD age INT;\n"})
    found = repo.run().finding(kind="unchecked")

    assert (found["location"], found["rule"]) == ("migrations/add_age.sql:2", "not-applied")
    assert repo.run("--accept", found["fingerprint"]).exit == 0
    repo.write({"migrations/add_age.sql": "SELECT 2;\nALTER TABLE people ADD age INT;\n"})
    assert repo.run("--accept", found["fingerprint"]).exit == 1


def test_renaming_a_table_that_an_old_function_uses_blocks(make_repo, postgres):  # noqa: F811
    stale = COUNTING.replace("head_count", "old_count").replace("users", "long_gone")
    repo = make_repo({**POSTGRES, NEXT: COUNTING + stale})
    repo.write({"migrations/3_age.sql": "ALTER TABLE users ADD age INT;\n"})
    assert repo.run().exit == 0

    repo.write({"migrations/3_age.sql": "ALTER TABLE users RENAME TO people;\n"})

    assert cited(repo.run().findings) == {(f"{NEXT}:3", "missing-table")}


def test_a_new_statement_in_a_transaction_that_an_old_one_aborts(make_repo, postgres):  # noqa: F811
    script = "BEGIN;\nCREATE EXTENSION not_here;\nCREATE TABLE a (x INT);\n%sCOMMIT;\n"
    repo = make_repo({**POSTGRES, NEXT: script % ""})
    repo.write({"migrations/3_age.sql": "ALTER TABLE users ADD age INT;\n"})
    ran = repo.run()
    assert (ran.exit, [note["location"] for note in ran.notes if note["rule"]]) == (
        0,
        [f"{NEXT}:2"],
    )

    repo.write({NEXT: script % "ALTER TABLE nothing ADD y INT;\n"})

    assert repo.run().finding(id="migrations")["location"] == f"{NEXT}:4"


def test_a_step_in_code_does_not_excuse_the_sql_after_it(make_repo):
    repo = make_repo(SQLITE)
    repo.write({"migrations/2_b.py": "", "migrations/3_c.sql": "ALTER TABLE users ADD a INT;"})
    assert repo.run().exit == 0

    repo.write({"migrations/3_c.sql": "ALTER TABEL users ADD a INT;"})
    assert repo.run().finding(id="migrations")["kind"] == "check-failed"

    repo.write({"migrations/3_c.sql": "ALTER TABLE made_in_code ADD a INT;"})
    assert repo.run("--accept", repo.run().finding(kind="unchecked")["fingerprint"]).exit == 0
