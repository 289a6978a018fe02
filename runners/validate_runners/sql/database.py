"""The result of applying scripts to a database, whichever database it is."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from validate_core.api import Fault, Location
from validate_runners.sql.statements import SqlStatement

#: The statements of each file, in order.
Scripts = Sequence[Sequence[SqlStatement]]


@dataclass(frozen=True)
class FailedStatement:
    """A statement that did not apply."""

    statement: SqlStatement
    line: int
    message: str
    rule: str
    #: It may well apply elsewhere: this database lacks something, such as an extension.
    is_unsupported: bool = False

    @property
    def fault(self) -> Fault:
        return Fault(self.message, Location(self.statement.path, self.line), self.rule)


@dataclass(frozen=True)
class MissingTable:
    """A table that a function uses and that doesn't exist. The database only notices at a call."""

    name: str
    path: str
    line: int

    @property
    def fault(self) -> Fault:
        message = f'this function uses the table "{self.name}", which does not exist'
        return Fault(message, Location(self.path, self.line), "missing-table")


@dataclass(frozen=True)
class ApplyResult:
    #: The database and its version.
    engine: str
    failures: Sequence[FailedStatement]
    missing_tables: Sequence[MissingTable] = ()


def never_committed(script: Sequence[SqlStatement]) -> FailedStatement:
    opening = next((s for s in reversed(script) if s.starts(r"(begin|start)\b")), script[0])
    message = "this transaction is never committed, so nothing in it is applied"
    return FailedStatement(opening, opening.line, message, "never-committed")
