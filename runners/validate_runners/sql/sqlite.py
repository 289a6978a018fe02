"""Applying scripts to the SQLite that comes with Python."""

from __future__ import annotations

import json
import re
import sys
from pathlib import Path

from validate_core.api import CheckError, Job, programs
from validate_runners.sql.database import ApplyResult, FailedStatement, Scripts, never_committed
from validate_runners.sql.statements import SqlStatement

_WORKER = Path(__file__).with_name("sqlite_worker.py")
_OFFENDING_WORD = re.compile(r'near "(.+)": syntax|(?:column named|: )\s*(?:main\.)?"?([\w.]+)"?$')
# What an application, the `sqlite3` shell or a newer SQLite would bring.
_UNSUPPORTED = re.compile(
    r'no such (module|collation|tokenizer)|not authorized|near "\."'
    r"|no such function: (?i:jsonb|json_pretty|concat|string_agg|timediff|unhex|octet_length)"
)


def apply(job: Job, scripts: Scripts) -> ApplyResult:
    listing, output = job.out / "statements.json", job.out / "sqlite.json"
    listing.write_text(json.dumps([[each.text for each in script] for script in scripts]))
    outcome = job.run([sys.executable, "-I", "-S", _WORKER, listing], cwd=job.out, stdout=output)
    if outcome.exit or not (answer := programs.read_json_report(output)):
        raise CheckError(f"SQLite gave no answer (exit {outcome.exit})\n{outcome.tail()}")
    version, rows = answer
    failures = []
    for number, index, message in rows:
        if index is None:
            failures.append(never_committed(scripts[number]))
        else:
            failures.append(_failed_statement(scripts[number][index], message))
    return ApplyResult(f"SQLite {version}", failures)


def _failed_statement(statement: SqlStatement, message: str) -> FailedStatement:
    """Locate an error. SQLite names only the word, so its line is cited if it occurs once."""
    offending = _OFFENDING_WORD.search(message)
    word = offending and re.escape(offending[1] or offending[2])
    places = list(re.finditer(rf"(?<![^\W]){word}(?!\w)|{word}(?<=\W)", statement.code, re.I))
    is_sure = word and (len(places) == 1 or (places and "duplicate" in message))
    line = statement.line_at(places[-1].start()) if is_sure else statement.line
    rule = "syntax-error" if "syntax error" in message else "sqlite-error"
    lacking = _UNSUPPORTED.search(message) and ('"."' not in message or statement.starts(r"\."))
    return FailedStatement(statement, line, message, rule, bool(lacking))
