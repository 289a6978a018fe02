"""The count of SQL lint violations, with its words in bars."""

from __future__ import annotations

from validate_core.api import Measure, Topic

_SQL = Topic("sql", qualifiers="rule migration", requires="finding error lint", priority=50)

MEASURES = (Measure("sql_violations", kind="findings", topic=_SQL),)
