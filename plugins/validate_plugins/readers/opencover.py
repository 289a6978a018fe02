"""OpenCover XML, which coverlet and AltCover write too."""

from __future__ import annotations

from collections.abc import Mapping
from xml.etree.ElementTree import Element

from validate_core.api import Evidence
from validate_plugins.readers.coverage_builder import CoverageBuilder
from validate_plugins.readers.values import required_int

# The compiler's mark for generated code that has no line.
_HIDDEN = 0xFEEFEE


def read(root: Element) -> Evidence:
    builder = CoverageBuilder()
    for module in root.iter("Module"):
        paths = {file.get("uid"): file.get("fullPath") for file in module.iter("File")}
        for method in module.iter("Method"):
            _add(builder, method, paths)
    return builder.evidence()


def _add(builder: CoverageBuilder, method: Element, paths: Mapping[str | None, str | None]) -> None:
    own_file = next((reference.get("uid") for reference in method.iter("FileRef")), None)
    name = method.findtext("Name")
    ran = []
    for point in (*method.iter("SequencePoint"), *method.iter("BranchPoint")):
        path = paths.get(point.get("fileid")) or paths.get(own_file)
        line = required_int(point.get("sl", "0"), "a point's line")
        if not path or line in (0, _HIDDEN):
            continue
        hit = required_int(point.get("vc"), f"`vc` of line {line}") > 0
        if point.tag == "SequencePoint":
            builder.file(path).line(line, hit)
            ran.append((path, line, hit))
        else:
            key = (name, point.get("offset"), point.get("path"), point.get("ordinal"))
            builder.file(path).branches(line, hit, 1, key)
    if ran:
        path, line, _ = min(ran)
        builder.file(path).function(line, any(hit for _, _, hit in ran), name or "")
