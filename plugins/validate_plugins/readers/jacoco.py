"""JaCoCo XML, which Kover writes too."""

from __future__ import annotations

from xml.etree.ElementTree import Element

from validate_core.api import Evidence
from validate_plugins.readers.coverage_builder import CoverageBuilder
from validate_plugins.readers.values import required_int


def read(root: Element) -> Evidence:
    builder = CoverageBuilder()
    for package in root.iter("package"):
        for source in package.iter("sourcefile"):
            file = builder.file(f"{package.get('name', '')}/{source.get('name', '')}".lstrip("/"))
            for line in source.iter("line"):
                number = required_int(line.get("nr"), "a line's number")
                ran, taken, missed = (
                    required_int(line.get(key, "0"), f"`{key}` of line {number}")
                    for key in ("ci", "cb", "mb")
                )
                file.line(number, ran > 0)
                file.branches(number, taken, taken + missed)
    return builder.evidence()
