"""LCOV trace files."""

from __future__ import annotations

import re
from collections import defaultdict, deque

from validate_core.api import Evidence, ReportFile
from validate_plugins.readers.coverage_builder import CoverageBuilder, FileCoverageBuilder
from validate_plugins.readers.values import local_path, required_int

# A line or a count, perhaps the function's last line, and a name that may hold commas.
_FUNCTION = re.compile(r"(\d{1,20}),(?:(\d{1,20})(?:,|$))?(.*)")


class _Functions:
    """The functions of one record, which lists their lines and their counts apart."""

    def __init__(self) -> None:
        self._declared: list[tuple[str, int]] = []
        self._hits: dict[str, deque[bool]] = defaultdict(deque)
        #: From lcov 2.2 on they go by an index, and each may have several names.
        self._indexed_hits: set[str] = set()

    def read(self, key: str, value: str) -> None:
        # Safe: a function whose count can't be read has not run.
        if not (found := _FUNCTION.match(value)):
            return
        first, second, name = found.groups("0")
        if key == "FN":
            self._declared.append((name, int(first)))
        elif key == "FNDA":
            self._hits[name].append(int(first) > 0)
        elif key == "FNL":
            self._declared.append((f"#{first}", int(second)))
        elif int(second):
            self._indexed_hits.add(f"#{first}")

    def move_to(self, file: FileCoverageBuilder) -> None:
        # Methods of two classes may share a name, and then their counts come in the same order.
        for name, line in self._declared:
            hits = self._hits[name]
            file.function(line, hits.popleft() if hits else name in self._indexed_hits, name)
        self._declared, self._indexed_hits = [], set()
        self._hits.clear()


def read(report: ReportFile) -> Evidence:
    builder = CoverageBuilder()
    file: FileCoverageBuilder | None = None
    functions = _Functions()
    last, end, closed = "", 0, False
    for number, line in enumerate(map(str.strip, report.lines()), 1):
        if line:
            last, end = line, number
        key, _, value = line.partition(":")
        try:
            if key == "SF":
                if file is not None:
                    raise ValueError("the file before this one has no `end_of_record`")
                file = builder.file(local_path(value.strip()).removeprefix("./"))
            elif key in ("FN", "FNDA", "FNL", "FNA"):
                functions.read(key, value)
            elif key == "FNF" and file is not None:
                file.lists_functions = True
            elif key == "end_of_record":
                if file is not None:
                    functions.move_to(file)
                file, closed = None, True
            elif key in ("DA", "BRDA"):
                _add(file, key, value.split(","))
        except ValueError as error:
            raise report.error(f"not a valid lcov report: {error}", number) from None
    # Any text may follow the last record, such as `EOF`, but not the first letters of another.
    is_ended = last not in ("S", "SF", "T", "TN") if closed else last.startswith(("TN:", "#"))
    if file is not None or not is_ended:
        raise report.error("is cut short: its last file has no `end_of_record`", end)
    return builder.evidence()


def _add(file: FileCoverageBuilder | None, key: str, parts: list[str]) -> None:
    if file is None:
        raise ValueError(f"`{key}` stands outside any `SF` record")
    if len(parts) < (2 if key == "DA" else 4):
        raise ValueError(f"`{key}` has too few values")
    line = required_int(parts[0], "the line")
    if key == "DA":
        file.line(line, required_int(parts[1], "the count") > 0)
    else:
        taken = parts[-1] != "-" and required_int(parts[-1], "the count") > 0
        file.branches(line, taken, 1, tuple(parts[1:-1]))
