"""LCOV trace files."""

from __future__ import annotations

from validate_core.api import Evidence, ReportFile
from validate_plugins.readers.coverage_builder import CoverageBuilder, FileCoverageBuilder
from validate_plugins.readers.values import local_path, required_int


def read(report: ReportFile) -> Evidence:
    builder = CoverageBuilder()
    file: FileCoverageBuilder | None = None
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
            elif key == "end_of_record":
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
