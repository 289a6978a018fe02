"""Line coverage from what Node writes to NODE_V8_COVERAGE, for projects with no coverage tool."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from validate_core.api import FileCoverage, Job, join_coverage
from validate_runners.node import syntax


def read(job: Job, folder: Path, product: Sequence[str]) -> tuple[FileCoverage, ...] | None:
    """Return the coverage, or None if a file was compiled on loading, which shifts its offsets."""
    wanted, parts = set(product), []
    for script in _scripts(folder):
        path = job.places.path(unquote(script["url"].removeprefix("file://").partition("?")[0]))
        if path and path in wanted:
            measured = _of_script(path, job.settings.tree.read_bytes(path), script)
            if measured is None:
                return None
            parts.append([measured])
    return join_coverage(parts)


def _scripts(folder: Path) -> Iterator[Mapping[str, Any]]:
    for report in sorted(folder.glob("*.json")):
        try:
            scripts = json.loads(report.read_bytes())["result"]
        except (ValueError, KeyError):
            # Safe: a process that was killed while writing leaves its lines uncovered.
            continue
        yield from (s for s in scripts if s["url"].startswith(("file://", "/")))


def _of_script(path: str, source: bytes, script: Mapping[str, Any]) -> FileCoverage | None:
    spans = [span for function in script["functions"] for span in function["ranges"]]
    length = max((span["endOffset"] for span in spans), default=0)
    if source.startswith(b"\xef\xbb\xbf") and length != _utf16_length(source):
        source = source[3:]
    if length != _utf16_length(source):
        return None
    ran = bytearray(length)
    # Spans nest, and the innermost one decides.
    for span in sorted(spans, key=lambda span: span["startOffset"] - span["endOffset"]):
        start, end = span["startOffset"], span["endOffset"]
        ran[start:end] = bytes([span["count"] > 0]) * (end - start)
    covered, missed, at, offset = set[int](), set[int](), 0, 0
    for node in sorted(syntax.statements(path, source), key=lambda node: node.start_byte):
        offset, at = offset + _utf16_length(source[at : node.start_byte]), node.start_byte
        (covered if any(ran[offset : offset + 1]) else missed).add(node.start_point[0] + 1)
    return FileCoverage(path, frozenset(covered), frozenset(missed - covered))


def _utf16_length(source: bytes) -> int:
    """Return the length in UTF-16 code units, in which V8 counts."""
    return len(source.decode("utf-8", "replace").encode("utf-16-le")) // 2
