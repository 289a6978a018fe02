"""Clover XML, as OpenClover, istanbul and PHPUnit write it."""

from __future__ import annotations

from xml.etree.ElementTree import Element

from validate_core.api import Evidence
from validate_plugins.readers.coverage_builder import CoverageBuilder, FileCoverageBuilder
from validate_plugins.readers.values import required_int


def read(root: Element) -> Evidence:
    builder = CoverageBuilder()
    for source in root.iter("file"):
        file = builder.file(source.get("path") or source.get("name"))
        for position, line in enumerate(source.iter("line")):
            if line.get("type") in ("stmt", "cond"):
                _add(file, line, position)
            elif line.get("type") == "method":
                number = required_int(line.get("num"), "a line's number")
                ran = required_int(line.get("count", "0"), f"`count` of line {number}") > 0
                file.function(number, ran, line.get("name") or line.get("signature", ""))
    return builder.evidence()


def _add(file: FileCoverageBuilder, line: Element, position: int) -> None:
    number = required_int(line.get("num"), "a line's number")
    count, true, false = (
        required_int(line.get(key, "0"), f"`{key}` of line {number}")
        for key in ("count", "truecount", "falsecount")
    )
    if "count" in line.attrib:
        # istanbul uses the two counts for the branches that were and weren't taken.
        file.line(number, count > 0)
        file.branches(number, true, true + false)
    else:
        file.line(number, true + false > 0)
        if line.get("type") == "cond":
            file.branches(number, (true > 0) + (false > 0), 2, position)
