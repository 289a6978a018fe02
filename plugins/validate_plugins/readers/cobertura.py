"""Cobertura XML, as coverage.py, istanbul, coverlet and gcovr write it."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element

from validate_core.api import Evidence
from validate_plugins.readers.coverage_builder import CoverageBuilder, FileCoverageBuilder
from validate_plugins.readers.values import is_absolute, required_int

_CONDITIONS = re.compile(r"\((\d+)/(\d+)\)")


def read(root: Element) -> Evidence:
    listed = ((source.text or "").strip() for source in root.iterfind("sources/source"))
    sources = [source for source in dict.fromkeys(listed) if source != "--source"]
    builder = CoverageBuilder()
    for element in root.iter("class"):
        lines = element.findall("lines/line")
        numbers = [required_int(line.get("number"), "a line's number") for line in lines]
        name = element.get("filename")
        file = builder.file(name and _resolve(name, sources, max(numbers, default=0)))
        for number, line in zip(numbers, lines, strict=True):
            file.line(number, required_int(line.get("hits"), f"`hits` of line {number}") > 0)
            if counts := _CONDITIONS.search(line.get("condition-coverage", "")):
                # A lambda is a class of its own, with further branches on its owner's line.
                file.branches(number, int(counts[1]), int(counts[2]), element.get("name"))
        for method in element.iterfind("methods/method"):
            _add_method(file, method)
    return builder.evidence()


def _add_method(file: FileCoverageBuilder, method: Element) -> None:
    lines = method.findall("lines/line")
    if lines:
        first = min(required_int(line.get("number"), "a line's number") for line in lines)
        ran = any(required_int(line.get("hits"), "`hits` of a method") > 0 for line in lines)
        file.function(first, ran, f"{method.get('name')}{method.get('signature', '')}")


def _resolve(name: str, sources: Sequence[str], last_line: int) -> str:
    """Return `name` under its source root. Of several roots, only the disk can tell which."""
    if is_absolute(name):
        return name
    paths = [source.rstrip("/\\") + "/" + name if source else name for source in sources]
    if len(paths) > 1:
        paths = [path for path in paths if os.path.isabs(path) and os.path.isfile(path)]
    if len(paths) > 1:
        paths = [path for path in paths if _line_count(path) >= last_line]
    return paths[0].removeprefix("./") if len(paths) == 1 else name


def _line_count(path: str) -> int:
    try:
        with open(path, "rb") as file:
            return sum(1 for _ in file)
    except OSError:
        # Safe: this only chooses among paths. The file's lines count under any of them.
        return 0
