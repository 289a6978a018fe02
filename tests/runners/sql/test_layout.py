import pytest

from validate_core.api import Tree
from validate_runners.sql import dialects, layout


def tree(files):
    return Tree(dict.fromkeys(files, "100644 0"), lambda path: files[path].encode())


@pytest.mark.parametrize(
    ("folder", "in_order", "left_out"),
    [
        ("migrations", "1_a.sql 2_b.sql 10_c.sql", "schema.sql 2_b_down.sql down/1_a.sql"),
        ("migrations", "1_countdown.sql 2_undo_rename.sql", "2_undo_rename.rollback.sql"),
        ("sql", "V1__a.sql V1_1__b.sql V1.2__c.sql V2__d.sql V10__e.sql R__v.sql", "U2__d.sql"),
        ("db/migration", "B2__all.sql 2024/V3__c.sql R__v.sql", "V1__a.sql V2__b.sql B1__a.sql"),
        ("store", "000001_a.up.sql 000002_b.up.sql", "000001_a.down.sql"),
        ("migrations", "2024-01-02-030405_a/up.sql 20240202000000_b/up.sql", "1_a/down.sql"),
        ("migrations", "2024-03-06-170000_a/up.sql 2024-03-13_170000_b/up.sql 2024-04-01.sql", ""),
        ("prisma/migrations", "0_init/migration.sql 20240101_a/migration.sql", ""),
        ("drizzle", "0000_a.sql 0001_b.sql", "seeds/01_users.sql"),
    ],
)
def test_migrations_are_found_and_ordered(folder, in_order, left_out):
    ordered, others = ([f"{folder}/{name}" for name in n.split()] for n in (in_order, left_out))
    assert layout.find_sets(tree(dict.fromkeys(ordered + others, ""))) == {folder: ordered}


def test_other_sql_is_no_migration():
    names = "reports/01_sales.sql models/a.sql tests/migrations/1_a.sql migrations/helpers.sql"
    assert layout.find_sets(tree(dict.fromkeys(names.split(), ""))) == {}


@pytest.mark.parametrize(
    "down",
    ["-- +goose Down", "-- migrate:down", "-- +migrate Down", "-- Down Migration", "-- //@UNDO"],
)
def test_a_down_section_is_left_out(down):
    script = f"-- Down to business\nCREATE;\r\n{down}\nDROP;\n-- migrate:up\nALTER;"
    kept = layout.up_part(tree({"a.sql": script}), "a.sql")
    assert kept == "-- Down to business\nCREATE;\n\n\n-- migrate:up\nALTER;"


PLAIN = "CREATE TABLE t (id INTEGER PRIMARY KEY, serial TEXT, variant TEXT); -- AUTO_INCREMENT"
MYSQL = "CREATE TABLE u (id INT AUTO_INCREMENT);"


@pytest.mark.parametrize(
    ("old", "new", "others", "dialect"),
    [
        ("", PLAIN, {}, None),
        ("", MYSQL, {}, "mysql"),
        ("", PLAIN, {"db.py": "import os, sqlite3"}, "sqlite"),
        ("", PLAIN, {"tests/test_db.py": "import sqlite3"}, None),
        ("", "CREATE TABLE `t` (a INT);", {}, "mysql"),
        ("", "CREATE TABLE t (id INT IDENTITY(1,1))\nGO\n", {}, "tsql"),
        ("", "CREATE TABLE t (a VARCHAR2(10));", {}, "oracle"),
        ("", "CREATE TABLE t (id INTEGER PRIMARY KEY AUTOINCREMENT);", {}, "sqlite"),
        ("", "CREATE TABLE t (at DATETIME);", {}, "sqlite"),
        ("", "CREATE TYPE m AS ENUM ('a');", {}, "postgres"),
        ("", "CREATE TABLE t (id INT GENERATED ALWAYS AS IDENTITY);", {}, "postgres"),
        ("CREATE TABLE t (id SERIAL);", MYSQL, {}, "postgres"),
        (PLAIN, MYSQL, {"requirements.txt": "psycopg"}, "postgres"),
        ("", PLAIN, {"go.mod": "github.com/go-sql-driver/mysql"}, "mysql"),
        ("", PLAIN, {"m/migration_lock.toml": 'provider = "sqlite"'}, "sqlite"),
        ("", PLAIN, {"m/meta/_journal.json": '{\n "dialect": "mysql"'}, "mysql"),
        ("", PLAIN, {".sqlfluff": "[sqlfluff]\ndialect = trino"}, "trino"),
    ],
)
def test_the_dialect_is_guessed_from_the_base_first(old, new, others, dialect):
    now = tree({"m/1.sql": old, "m/2.sql": new, **others})
    assert dialects.guess(now, ["m/1.sql", "m/2.sql"], now, ["m/1.sql"]) == dialect
