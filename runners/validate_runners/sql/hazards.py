"""Statements that apply to an empty database and would fail on one in use."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from validate_core.api import Fault, Job, Location
from validate_runners.sql import layout
from validate_runners.sql.planning import MigrationSet
from validate_runners.sql.statements import SqlStatement

_EMPTY_TABLE_COMMENT = "-- validate: empty table"
_TABLE = r"""(?:if\s+(?:not\s+)?exists\s+)?(?:only\s+)?(?:[^\s.(]+\.)?["`\[]?(\w+)["`\]]?"""
_ALTERS = re.compile(rf"alter\s+table\s+{_TABLE}", re.I)
_EMPTIES = re.compile(
    rf"(?:create\s+(?:\w+\s+)?table|truncate(?:\s+table)?|delete\s+from(?!.*\bwhere\b))\s+{_TABLE}",
    re.I | re.DOTALL,
)
_ADDS_COLUMN = re.compile(
    r"\badd\s+(?!(?:constraint|check|primary|unique|foreign|exclude|not)\b)"
    r"(?:column\s+)?(?:if\s+not\s+exists\s+)?(\S+)([^,]*)",
    re.I,
)
_FILLED = re.compile(r"\b(default|generated|as|(small|big)?serial\d?)\b", re.I)


def required_columns(job: Job, added: Sequence[SqlStatement]) -> Iterator[Fault]:
    """Report new NOT NULL columns with no default. A table created in `added` has no rows."""
    empty: set[str] = set()
    for statement in added:
        if emptied := _EMPTIES.match(statement.code):
            empty.add(emptied[1].lower())
        altered = _ALTERS.match(statement.code)
        if not altered or altered[1].lower() in empty:
            continue
        for column in _ADDS_COLUMN.finditer(_without_parentheses(statement.code)):
            is_required = re.search(r"\bnot\s+null\b", column[2], re.I)
            is_waived = _EMPTY_TABLE_COMMENT in job.settings.tree.read_source(statement.path)
            if is_required and not (_FILLED.search(column[2]) or is_waived):
                yield Fault(
                    f"{column[1]} is NOT NULL with no DEFAULT, which fails as soon as {altered[1]}"
                    f" has a row. Give it a default, or say `{_EMPTY_TABLE_COMMENT}` in this file",
                    Location(statement.path, statement.line_at(column.start())),
                    "required-column",
                )


def repeated_versions(job: Job, migration_set: MigrationSet) -> Iterator[Fault]:
    change = job.settings.change
    first: dict[tuple[int, ...], str] = {}
    for path in sorted(migration_set.paths, key=lambda path: path not in migration_set.old_paths):
        version = layout.unique_version(path)
        if version and first.setdefault(version, path) != path and path in change.paths:
            message = f"{first[version]} has the same version, so the tool will refuse both"
            yield Fault(message, Location(path, 1), "repeated-version")


def _without_parentheses(code: str) -> str:
    count = 1
    while count:
        code, count = re.subn(r"\([^()]*\)", lambda found: " " * len(found[0]), code)
    return code
