"""Clover XML, as OpenClover, istanbul and PHPUnit write it."""

from __future__ import annotations

from xml.etree.ElementTree import Element

from validate_core.api import Evidence
from validate_plugins.readers.tally import FileTally, Tally
from validate_plugins.readers.values import whole


def read(root: Element) -> Evidence:
    tally = Tally()
    for source in root.iter("file"):
        file = tally.file(source.get("path") or source.get("name"))
        for position, line in enumerate(source.iter("line")):
            if line.get("type") in ("stmt", "cond"):
                _add(file, line, position)
    return tally.evidence()


def _add(file: FileTally, line: Element, position: int) -> None:
    number = whole(line.get("num"), "a line's number")
    count, true, false = (
        whole(line.get(key, "0"), f"`{key}` of line {number}")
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
