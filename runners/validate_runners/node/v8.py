"""Coverage from what Node writes to NODE_V8_COVERAGE, for projects with no coverage tool."""

from __future__ import annotations

import bisect
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from validate_core.api import FileCoverage, Job
from validate_runners.node import syntax

_BOM = b"\xef\xbb\xbf"
#: A character of several bytes in UTF-8.
_WIDE = re.compile(rb"[\xc2-\xf4][\x80-\xbf]{1,3}")


def read(job: Job, folder: Path, product: Sequence[str]) -> tuple[FileCoverage, ...] | None:
    """Return the coverage, or None if a file was compiled on loading, which shifts its offsets."""
    wanted, loads = set(product), defaultdict(list)
    for script in _scripts(folder):
        path = job.places.path(unquote(script["url"].removeprefix("file://").partition("?")[0]))
        if path and path in wanted:
            loads[path].append([span for each in script["functions"] for span in each["ranges"]])
    files = []
    for path, spans in loads.items():
        runs = _Runs(job.settings.tree.read_bytes(path))
        if not all(map(runs.add, spans)):
            return None
        files.append(_coverage(path, runs))
    return tuple(files)


class _Runs:
    """How often each place in a source ran, over all the times that it was loaded."""

    def __init__(self, source: bytes) -> None:
        self.source = source.removeprefix(_BOM)
        self._has_mark = source.startswith(_BOM)
        self._length = len(self.source.decode("utf-8", "replace").encode("utf-16-le")) // 2
        #: For each load, the offsets at which the count changes, and the count from there on.
        self._loads: list[tuple[list[int], list[int]]] = []
        # V8 counts in UTF-16, where a wide character takes fewer units than it has bytes.
        self._wide_ends, self._saved = [0], [0]
        for wide in _WIDE.finditer(self.source):
            self._wide_ends.append(wide.end())
            self._saved.append(self._saved[-1] + min(len(wide[0]) - 1, 2))

    def add(self, spans: Sequence[Mapping[str, int]]) -> bool:
        """Add one load, or return False if its spans are those of another text."""
        shift = max((span["endOffset"] for span in spans), default=0) - self._length
        if shift not in (0, self._has_mark):
            return False
        offsets, counts, around = [-1], [0], [(self._length + 2, 0)]

        def close(before: int) -> None:
            while around[-1][0] <= before:
                offsets.append(around.pop()[0])
                counts.append(around[-1][1])

        # Spans nest, and the innermost one decides.
        for span in sorted(spans, key=lambda span: (span["startOffset"], -span["endOffset"])):
            close(start := span["startOffset"] - shift)
            around.append((min(span["endOffset"] - shift, around[-1][0]), span["count"]))
            offsets.append(start)
            counts.append(span["count"])
        close(self._length)
        self._loads.append((offsets, counts))
        return True

    def at(self, byte: int) -> int:
        offset = byte - self._saved[bisect.bisect_right(self._wide_ends, byte) - 1]
        return sum(counts[bisect.bisect(starts, offset) - 1] for starts, counts in self._loads)


def _coverage(path: str, runs: _Runs) -> FileCoverage:
    source = runs.source
    statements = syntax.statements(path, source)
    lines = _by_line((node.start_point[0] + 1, runs.at(node.start_byte)) for node in statements)
    return FileCoverage(
        path,
        frozenset(line for line, ran, _ in lines if ran),
        frozenset(line for line, ran, _ in lines if not ran),
        _by_line(syntax.branches(path, source, runs.at)),
        functions=_by_line(syntax.functions(path, source, runs.at)),
        counts_branches=True,
    )


def _by_line(items: Iterable[tuple[int, int]]) -> tuple[tuple[int, int, int], ...]:
    ran, total = Counter[int](), Counter[int]()
    for line, count in items:
        ran[line] += count > 0
        total[line] += 1
    return tuple((line, ran[line], total[line]) for line in sorted(total))


def _scripts(folder: Path) -> Iterator[Mapping[str, Any]]:
    for report in sorted(folder.glob("*.json")):
        try:
            scripts = json.loads(report.read_bytes())["result"]
        except (ValueError, KeyError):
            # Safe: a process that was killed while writing leaves its lines uncovered.
            continue
        yield from (s for s in scripts if s["url"].startswith(("file://", "/")))
