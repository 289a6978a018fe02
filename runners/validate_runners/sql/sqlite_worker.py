"""Applies scripts to SQLite in memory. It is a program of its own so that it can be stopped.

Its argument is a JSON file with a list of statements for each script. It prints SQLite's version
and each failure as [script, statement, message]; a statement of null is an open transaction.
"""

import json
import sqlite3
import sys
from pathlib import Path


def _no_files(action: int, name: str | None, *_: object) -> int:
    opens_file = action == sqlite3.SQLITE_ATTACH and name not in ("", ":memory:")
    return sqlite3.SQLITE_DENY if opens_file else sqlite3.SQLITE_OK


def main() -> None:
    database = sqlite3.connect(":memory:", isolation_level=None)
    database.set_authorizer(_no_files)
    failures: list[tuple[int, int | None, str]] = []
    for number, script in enumerate(json.loads(Path(sys.argv[1]).read_bytes())):
        for index, statement in enumerate(script):
            try:
                for _ in database.execute(statement):
                    pass
            except (sqlite3.Error, ValueError) as error:
                failures.append((number, index, str(error)))
        if database.in_transaction:
            database.rollback()
            failures.append((number, None, ""))
    json.dump([sqlite3.sqlite_version, failures], sys.stdout)


if __name__ == "__main__":
    main()
