"""The one way to read XML: no entities, nothing fetched, and bounded depth."""

from __future__ import annotations

import io
import json
import re
from typing import TYPE_CHECKING, Any

from validate_core.errors import InputError
from validate_core.inputs.text import NESTING_LIMIT

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_PIECE = 1 << 21
_DECLARED_ENCODING = rb"""\s*<\?xml[^>]{0,80}encoding=["']([\w.:-]+)"""
# XML 1.0 forbids control characters, yet test runners copy coloured output into their reports.
_CONTROL = (
    r"(?i:\x1b|&#0*27;|&#x0*1b;)\[[0-9;]*m|[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
    r"|(?i:&#x0*(?:[0-8bcef]|1[0-9a-f]|fff[ef]);)|&#0*(?:[0-8]|1[124-9]|2[0-9]|3[01]);"
)


def parse_xml(content: bytes, name: str) -> Element:
    """The root element, with the namespace dropped from every tag."""
    from xml.etree.ElementTree import ParseError

    text = _decoded(content, name)
    body = text.lstrip()
    try:
        try:
            return _parse(body, name)
        except ParseError:
            return _parse(re.sub(_CONTROL, "", body), name)
    except ParseError as error:
        line = error.position[0] + text.count("\n", 0, len(text) - len(body))
        cause = str(error).partition(": line")[0]
        raise InputError(f"not valid XML: {cause}", name, line) from None


def _decoded(content: bytes, name: str) -> str:
    encoding: str = json.detect_encoding(content)
    if encoding == "utf-8" and (declared := re.match(_DECLARED_ENCODING, content)):
        # .NET tools often declare UTF-16 and write UTF-8.
        encoding = "utf-8" if declared[1].lower().startswith(b"utf") else declared[1].decode()
    try:
        return content.decode(encoding, "replace")
    except (LookupError, ValueError):
        raise InputError(f"not valid XML: unknown encoding {encoding}", name, 1) from None


def _parse(text: str, name: str) -> Element:
    from xml.etree.ElementTree import XMLPullParser

    if "<!ENTITY" in text:
        _refuse_entities(text, name)
    parser: Any = XMLPullParser(("start", "end"))
    depth = 0
    for start in (*range(0, len(text), _PIECE), None):
        if start is None:
            parser.close()
        else:
            parser.feed(text[start : start + _PIECE])
        for event, element in parser.read_events():
            depth += 1 if event == "start" else -1
            if depth > NESTING_LIMIT:
                raise InputError(f"nested deeper than the limit of {NESTING_LIMIT} levels", name)
            if "}" in element.tag:
                element.tag = element.tag.rpartition("}")[2]
    root: Element = element
    return root


def _refuse_entities(text: str, name: str) -> None:
    """Entities are declared before the root, so the slower, guarded parser can stop there."""
    from defusedxml import DefusedXmlException, ElementTree

    try:
        next(ElementTree.iterparse(io.StringIO(text), ("start",)))
    except DefusedXmlException:
        raise InputError("declares XML entities, which are refused", name) from None
