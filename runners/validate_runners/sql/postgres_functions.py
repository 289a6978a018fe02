"""Tables that a PL/pgSQL function names and that don't exist. PostgreSQL looks only at a call."""

from __future__ import annotations

import re
from collections.abc import Iterator

from validate_runners.sql.database import MissingTable, Scripts
from validate_runners.sql.postgres_client import Connection

_BODIES = """
    SELECT prosrc FROM pg_proc JOIN pg_language AS l ON l.oid = prolang WHERE lanname = 'plpgsql'
"""
# FROM also comes before a column or a keyword, as in `extract(year FROM born)`.
_KNOWN_WORDS = """
    SELECT relname::text FROM pg_class UNION SELECT attname FROM pg_attribute
    UNION SELECT word FROM pg_get_keywords()
"""
_NOT_CODE = re.compile(r"--[^\n]*|/\*.*?\*/|'[^']*'|(\$\w*\$).*?\1", re.DOTALL)
_TABLE_USE = re.compile(
    r"\b(?:insert\s+into|update(?=\s+\S+\s+set\b)|from|join)\s+(?:public\.)?([a-z_]\w*+)(?!\.)"
    r"(?P<call>\s*\()?",
    re.I,
)
# Tables that come and go while the program runs.
_TEMPORARY_TABLE = re.compile(
    r"\b(?:create\s+(?:\w+\s+)?table(?:\s+if\s+not\s+exists)?)\s+(\w+)", re.I
)
_TRANSITION = re.compile(r"\b(?:old|new)\s+table\s+(?:as\s+)?(\w+)", re.I)


def missing_tables(session: Connection, scripts: Scripts) -> Iterator[MissingTable]:
    bodies = [body for (body,) in session.query(_BODIES).rows]
    if not bodies:
        return
    statements = [statement for script in scripts for statement in script]
    known = {word.lower() for (word,) in session.query(_KNOWN_WORDS).rows}
    known.update(name.lower() for body in bodies for name in _TEMPORARY_TABLE.findall(body))
    known.update(name.lower() for each in statements for name in _TRANSITION.findall(each.code))
    for body in bodies:
        home = next((each for each in reversed(statements) if body in each.text), None)
        # A function that asks whether a table exists, or catches the error, expects its absence.
        if home is None or re.search(r"to_regclass|undefined_table|information_schema", body, re.I):
            continue
        for name, offset in _tables(body, home.code):
            if name.lower() not in known:
                yield MissingTable(name, home.path, home.line_at(home.text.index(body) + offset))


def _tables(body: str, heading: str) -> Iterator[tuple[str, int]]:
    """Yield the tables that `body` uses, less names that may be variables or WITH queries."""
    code = _NOT_CODE.sub(lambda found: " " * len(found[0]), body)
    uses = [u for u in _TABLE_USE.finditer(code) if not u["call"] or u[0].lower().startswith("in")]
    others = set(re.findall(r"\w++(?!\.)", f"{heading} {_TABLE_USE.sub(' ', code)}".lower()))
    return ((use[1], use.start(1)) for use in uses if use[1].lower() not in others)
