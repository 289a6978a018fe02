"""JaCoCo XML, which Kover writes too."""

from __future__ import annotations

from xml.etree.ElementTree import Element

from validate_core.api import Evidence
from validate_plugins.readers.tally import Tally
from validate_plugins.readers.values import whole


def read(root: Element) -> Evidence:
    tally = Tally()
    for package in root.iter("package"):
        for source in package.iter("sourcefile"):
            file = tally.file(f"{package.get('name', '')}/{source.get('name', '')}".lstrip("/"))
            for line in source.iter("line"):
                number = whole(line.get("nr"), "a line's number")
                ran, taken, missed = (
                    whole(line.get(key, "0"), f"`{key}` of line {number}")
                    for key in ("ci", "cb", "mb")
                )
                file.line(number, ran > 0)
                file.branches(number, taken, taken + missed)
    return tally.evidence()
