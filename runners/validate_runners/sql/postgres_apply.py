"""Applying scripts to PostgreSQL, one session for each and one statement at a time."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

from validate_core.api import CheckError, Job
from validate_runners.sql.database import ApplyResult, FailedStatement, Scripts, never_committed
from validate_runners.sql.postgres import temporary_server
from validate_runners.sql.postgres_client import Connection
from validate_runners.sql.postgres_functions import missing_tables
from validate_runners.sql.statements import SqlStatement

_HARMLESS_PSQL = r"\\(set\s+[A-Z_]+\s|(echo|qecho|warn|timing|pset|restrict|unrestrict|x)\b)"
# Most migration tools put a transaction around each file, and these count on one.
_NEEDS_TRANSACTION = (
    r"(lock|savepoint|declare|set\s+(local|constraints))\b|.*\b(on\s+commit|initially\s+deferred)\b"
)
_REFUSES_TRANSACTION = r"(begin|start|vacuum)\b|.*\bconcurrently\b"
_NAMES_ROLES = (
    r"(grant|revoke|(create|alter)\s+policy|alter\s+default|create\s+schema|set\s+role)\b"
    r"|.*\bowner\s+to\b"
)
_ROLE = r'(?:"[^"]+"|\w+)'
_ROLES = re.compile(rf"\b(?:to|from|authorization|role)\s+({_ROLE}(?:\s*,\s*{_ROLE})*)", re.I)
_NOT_INSTALLED = re.compile(r"extension .* is not available|could not open extension control file")
#: The code for a statement that was not tried, as an earlier one had aborted its transaction.
ABORTED = "25P02"


def apply(job: Job, scripts: Scripts) -> ApplyResult:
    try:
        with temporary_server(job) as server:
            with Connection(server) as session:
                version = session.query("SHOW server_version").rows[0][0].split()[0]
                for role in _outside_roles(scripts):
                    # Safe: if this fails, so does the statement that needs the role.
                    session.query(f"CREATE ROLE {role} SUPERUSER")
            failures: list[FailedStatement] = []
            for script in scripts:
                with Connection(server) as session:
                    failures += _apply_script(session, script)
            with Connection(server) as session:
                # Safe: a failure blocks, unless the base has it too. Then a table may be missing
                # for that old reason.
                missing = [] if failures else list(missing_tables(session, scripts))
    except OSError as error:
        raise CheckError(f"PostgreSQL could not be used: {error}") from None
    return ApplyResult(f"PostgreSQL {version}", failures, missing)


def _apply_script(session: Connection, script: Sequence[SqlStatement]) -> Iterator[FailedStatement]:
    wrapped = any(each.starts(_NEEDS_TRANSACTION) for each in script) and not any(
        each.starts(_REFUSES_TRANSACTION) for each in script
    )
    if wrapped:
        session.query("BEGIN")
    failed = False
    for statement in script:
        if statement.starts(_HARMLESS_PSQL):
            continue
        if "\\" in statement.code.rpartition('"')[2]:
            message = "psql's own commands, which start with a backslash, are not run here"
            yield FailedStatement(
                statement, statement.line, message, "psql-command", is_unsupported=True
            )
        elif error := session.query(statement.text, statement.rows).error:
            failed = True
            yield _failed_statement(statement, error)
    if wrapped and (error := session.query("COMMIT").error):
        yield _failed_statement(script[-1], error)
    if session.in_transaction and not failed:
        yield never_committed(script)


def _failed_statement(statement: SqlStatement, error: Mapping[str, str]) -> FailedStatement:
    line = statement.line_at(int(error.get("P", 1)) - 1)
    message = "\n".join(error[letter] for letter in "MDH" if letter in error)
    is_untried = error["C"] == ABORTED or bool(_NOT_INSTALLED.search(message))
    return FailedStatement(statement, line, message, error["C"], is_untried)


def _outside_roles(scripts: Scripts) -> list[str]:
    """Return the roles that the scripts use and don't create, as they belong to the server."""
    statements = [statement for script in scripts for statement in script]
    creating = re.compile(r'create\s+(?:role|user|group)\s+"?([^\s";]+)', re.I)
    created = {name.lower() for each in statements for name in creating.findall(each.text)}
    lists = (_ROLES.findall(each.code) for each in statements if each.starts(_NAMES_ROLES))
    used = {role for found in lists for role in re.findall(_ROLE, ",".join(found))}
    return sorted(role for role in used if role.strip('"').lower() not in created)
