"""JaCoCo XML, which Kover writes too."""

from __future__ import annotations

from xml.etree.ElementTree import Element

from validate_core.api import Evidence
from validate_plugins.readers.coverage_builder import CoverageBuilder, FileCoverageBuilder
from validate_plugins.readers.values import required_int


def read(root: Element) -> Evidence:
    builder = CoverageBuilder()
    for package in root.iter("package"):
        for source in package.iter("sourcefile"):
            file = builder.file(f"{package.get('name', '')}/{source.get('name', '')}".lstrip("/"))
            file.lists_branches = True
            for line in source.iter("line"):
                number = required_int(line.get("nr"), "a line's number")
                ran, taken, missed = (
                    required_int(line.get(key, "0"), f"`{key}` of line {number}")
                    for key in ("ci", "cb", "mb")
                )
                file.line(number, ran > 0)
                file.branches(number, taken, taken + missed)
        for owner in package.iterfind("class[@sourcefilename]"):
            path = f"{package.get('name', '')}/{owner.get('sourcefilename')}".lstrip("/")
            for method in owner.iterfind("method[@line]"):
                _add_method(builder.file(path), owner, method)
    return builder.evidence()


def _add_method(file: FileCoverageBuilder, owner: Element, method: Element) -> None:
    counters = method.iterfind("counter[@covered]")
    ran = any(required_int(counter.get("covered"), "a method's count") for counter in counters)
    name = f"{owner.get('name')}.{method.get('name')}{method.get('desc')}"
    file.function(required_int(method.get("line"), "a method's line"), ran, name)
