"""`durations.json`, by which a later run balances its shards."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from validate_core.records.result import Result


@dataclass(frozen=True)
class Durations:
    """`durations.json`: seconds by check and, within a suite, by test file."""

    checks: Mapping[str, float] = field(default_factory=dict)
    test_files: Mapping[str, Mapping[str, float]] = field(default_factory=dict)

    @classmethod
    def of(cls, results: Sequence[Result]) -> Durations:
        checks, test_files = {}, {}
        for result in results:
            seconds = result.measures.get("duration_s")
            checks[result.check_id] = seconds if isinstance(seconds, float) else result.duration_s
            spent: dict[str, float] = {}
            for test in result.tests or ():
                if test.place:
                    spent[test.place.path] = spent.get(test.place.path, 0) + test.duration_s
            test_files[result.check_id] = {path: round(s, 3) for path, s in spent.items()}
        return cls(checks, {name: spent for name, spent in test_files.items() if spent})
