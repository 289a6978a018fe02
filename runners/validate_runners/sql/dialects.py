"""Which database some SQL is written for. The names are sqlfluff's."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from validate_core.api import Tree, folder_of, is_within, looks_like_test
from validate_runners.sql.layout import up_part
from validate_runners.sql.statements import split

#: The databases that we can start.
ENGINES = ("postgres", "sqlite")
_NAMES = {
    "postgres": r"postgres(ql)?|pg|pgsql",
    "sqlite": r"sqlite3?|turso|libsql|d1",
    "mysql": r"mysql|mariadb",
    "tsql": r"tsql|mssql|sqlserver",
    "oracle": r"oracle",
    **{name: name for name in ("clickhouse", "snowflake", "bigquery", "redshift", "duckdb", "db2")},
    "ansi": r"h2|hsqldb|derby|cassandra|cockroach(db)?|spanner",
}
# What only that database takes. In a tie the first wins, so one that we can't start.
_DIALECT_SYNTAX = {
    "mysql": r"auto_increment|engine\s*=\s*(innodb|myisam)|(tiny|medium|long)(text|blob)|mediumint"
    r"|int(\(\d+\))? unsigned|on update current_timestamp|default charset|utf8mb4|^delimiter"
    r"|(?<!if )\b(tiny|big|small)?int\(\d+\)|modify column|change column|unique key|insert ignore"
    r"|on duplicate key|drop foreign key|add index|(?<!as )\benum\s*\(",
    "tsql": r"^go\s*$|identity\s*\(\s*\d|uniqueidentifier|datetime2|\[?dbo\]?\.|getdate\(|\(max\)"
    r"|(non)?clustered|sp_rename",
    "oracle": r"n?varchar2|\bnumber\s*\(\d|sysdate|systimestamp",
    "clickhouse": r"engine\s*=?\s*\w*mergetree|lowcardinality\(|\buint(32|64)\b",
    "snowflake": r"timestamp_[nl]tz|(create|use) warehouse|create (or replace )?(stage|stream)\b",
    "bigquery": r"\b(int64|float64)\b|struct<",
    "redshift": r"\b(distkey|sortkey|diststyle)\b",
    "ansi": r"create keyspace|create alias|create (cached|memory) table",
    "sqlite": r"\bautoincrement\b|^pragma\b|without rowid|\)\s*strict\b|insert or (replace|ignore)"
    r"|create virtual table|\b(datetime|strftime|unixepoch)\s*\(\s*['\")]|collate nocase"
    r"|\bbegin\s+(update|insert|delete|select)\b",
    "postgres": r"\w\s+(big|small)?serial\b(?!\s+(text|int|varchar))|\bjsonb\b|timestamptz|::"
    r"|create (extension|type|policy)|plpgsql|concurrently|gen_random_uuid|with time zone"
    r"|\bbytea\b|as identity|\$\s+\$|\w\[\]",
}
_DRIVERS = {
    "postgres": r'psycopg|asyncpg|postgres|"pg"|lib/pq|jackc/pgx|npgsql',
    "sqlite": r"sqlite|libsql|d1_databases",
    "mysql": r"mysql|mariadb",
    "tsql": r"mssql|sqlserver|sqlclient",
    "oracle": r"ojdbc|oracledb|cx.oracle",
    "ansi": r"h2database|hsqldb|clickhouse|snowflake-|cassandra|duckdb",
}
_MANIFESTS = (
    *("package.json", "pyproject.toml", "requirements*.txt", "go.mod", "Cargo.toml", "pom.xml"),
    *("build.gradle*", "*.csproj", "*compose.y*ml", "wrangler.*"),
)
_SETTINGS_FILES = (
    "migration_lock.toml",
    "_journal.json",
    ".sqlfluff",
    "flyway.conf",
    "flyway.toml",
)
_DIALECT_SETTING = re.compile(
    r"""^\W*(?:provider|dialect)"?\s*[=:]\s*"?(\w+)|jdbc:(\w+):""", re.MULTILINE
)
_BUILT_IN_SQLITE = re.compile(rb"""(?m)^\s*(import|from) .*\bsqlite3\b|["'](node|bun):sqlite["']""")
_MAX_SOURCES = 500
# SQLite takes these, as do others, and PostgreSQL doesn't.
_NOT_POSTGRES = re.compile(
    r"`|\w\s+(datetime|blob|clob|tinyint|nvarchar)\b(?!\s+(text|time))", re.I
)


def canonical_name(word: str) -> str | None:
    """Return the dialect that `word` is a name for."""
    return next((name for name, words in _NAMES.items() if re.fullmatch(words, word, re.I)), None)


def guess(tree: Tree, paths: Sequence[str], base: Tree, old_paths: Sequence[str]) -> str | None:
    """Return the dialect of `paths`, or None for SQL that any database would take.

    The base's files count before the change's, or a new file in the wrong dialect would excuse
    itself.
    """
    old, folder = _code(base, old_paths), folder_of(paths[0])
    if found := _configured(tree, folder) or _by_syntax(old):
        return found
    code = _code(tree, paths)
    drivers = _drivers(tree, folder)
    if len(drivers) == 1 and old:
        return drivers[0]
    if found := _by_syntax(code):
        return found
    if drivers and not set(drivers).intersection(ENGINES):
        return drivers[0]
    if _NOT_POSTGRES.search(old or code):
        return "sqlite" if "sqlite" in drivers or "`" not in code else "mysql"
    if not drivers and _imports_sqlite(tree):
        return "sqlite"
    return drivers[0] if len(drivers) == 1 else None


def _imports_sqlite(tree: Tree) -> bool:
    """Return whether the code imports a built-in SQLite driver, which no manifest names."""
    paths = [p for p in tree.under(".", ".py", ".js", ".mjs", ".ts") if not looks_like_test(p)]
    # Safe: the cap only picks the database. The migrations are applied either way.
    return any(_BUILT_IN_SQLITE.search(tree.read_bytes(path)) for path in paths[:_MAX_SOURCES])


def _code(tree: Tree, paths: Iterable[str]) -> str:
    statements = (each for path in paths for each in split(path, up_part(tree, path), "postgres"))
    return "\n".join(re.sub(r'"[^"\n]*"', '"x"', each.code[:20_000]) for each in statements)


def _by_syntax(code: str) -> str | None:
    counts = {
        dialect: len({found[0][-6:].lower() for found in re.finditer(pattern, code, re.I | re.M)})
        for dialect, pattern in _DIALECT_SYNTAX.items()
    }
    best = max(counts, key=counts.__getitem__)
    return best if counts[best] else None


def _configured(tree: Tree, folder: str) -> str | None:
    """Return the dialect that the folder's name or a tool's settings give."""
    words = re.split(r"[-_./]", "/".join(folder.split("/")[-2:]))
    if found := next(filter(None, map(canonical_name, reversed(words))), None):
        return found
    for path in _nearest_first(tree, folder, _SETTINGS_FILES):
        for setting in _DIALECT_SETTING.finditer(tree.read_source(path)):
            if (word := setting[1] or setting[2]) != "ansi":
                return canonical_name(word) or word
    return None


def _drivers(tree: Tree, folder: str) -> list[str]:
    for path in _nearest_first(tree, folder, _MANIFESTS):
        text = tree.read_source(path)
        if found := [name for name, words in _DRIVERS.items() if re.search(words, text, re.I)]:
            return found
    return []


def _nearest_first(tree: Tree, folder: str, names: Sequence[str]) -> list[str]:
    homes = {path: folder_of(path).removesuffix("/meta") for path in tree.named(*names)}
    above = (path for path, home in homes.items() if is_within(folder, home))
    return sorted(above, key=lambda path: -path.count("/"))
