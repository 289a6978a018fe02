"""The profiles of `go test -coverprofile`."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable

from validate_core.api import Evidence, FileCoverage, ReportFile

_BLOCK = re.compile(r"(.+):((\d{1,6})\.\d+,(\d{1,6})\.\d+) (\d{1,9}) (\d+)")
#: First line, last line, statements, ran.
_ProfileBlock = tuple[int, int, int, bool]


def read(report: ReportFile) -> Evidence:
    files: dict[str, dict[str, _ProfileBlock]] = defaultdict(dict)
    for number, raw in enumerate(report.lines(), 1):
        line = raw.strip()
        # Profiles that were joined with `cat` repeat the header.
        if not line or line.startswith("mode:"):
            continue
        if not (found := _BLOCK.fullmatch(line)):
            cause = "not a valid gocover report: expected `file:1.2,3.4 statements count`"
            raise report.error(cause, number)
        path, span, first, last, statements, count = found.groups()
        ran = bool(count.strip("0")) or (span in files[path] and files[path][span][3])
        files[path][span] = (int(first), int(last), int(statements), ran)
    return Evidence(coverage=tuple(_file(path, blocks) for path, blocks in files.items()))


def _file(path: str, blocks: dict[str, _ProfileBlock]) -> FileCoverage:
    covered = _lines(block for block in blocks.values() if block[3])
    counted = tuple((span, statements, ran) for span, (_, _, statements, ran) in blocks.items())
    return FileCoverage(path, covered, _lines(blocks.values()) - covered, blocks=counted)


def _lines(blocks: Iterable[_ProfileBlock]) -> frozenset[int]:
    lines: list[int] = []
    for first, last, _, _ in sorted(blocks):
        lines += range(max(first, lines[-1] + 1) if lines else first, last + 1)
    return frozenset(lines)
