"""Reads XML safely: no entities, nothing fetched, and bounded depth and text."""

from __future__ import annotations

import contextlib
import io
import json
import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, BinaryIO

from validate_core.errors import InputError
from validate_core.inputs.text import NESTING_LIMIT, TOO_DEEP
from validate_core.lazy import lazy_imports

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

with lazy_imports():
    from xml.etree import ElementTree

    import defusedxml.ElementTree

_PIECE = 1 << 24
_DECLARED_ENCODING = rb"""\s*<\?xml[^>]{0,80}encoding=["']([\w.:-]+)"""
# XML 1.0 forbids control characters, yet test runners copy coloured output into their reports.
_CONTROL = (
    r"(?i:\x1b|&#0*27;|&#x0*1b;)\[[0-9;]*m|[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
    r"|(?i:&#x0*(?:[0-8bcef]|1[0-9a-f]|fff[ef]);)|&#0*(?:[0-8]|1[124-9]|2[0-9]|3[01]);"
)
# Most of a large report is captured output. Past this many characters, only beginnings are kept.
_TEXT_KEPT_WHOLE = 50_000_000
_TRUNCATED_LENGTH = 2000


def parse_xml(content: bytes, name: str) -> Element:
    """Return the root element, with the namespace dropped from every tag."""
    return read_xml(lambda: io.BytesIO(content), name)


def read_xml(opener: Callable[[], BinaryIO], name: str) -> Element:
    """Do as `parse_xml` for a file, which is read in chunks."""
    source = _XmlSource(opener, name)
    try:
        try:
            return source.parse(str)
        except ElementTree.ParseError:
            # Safe: the second attempt fails too, unless only control characters were in the way.
            pass
        return source.parse(lambda chunk: re.sub(_CONTROL, "", chunk))
    except ElementTree.ParseError as error:
        cause = str(error).partition(": line")[0]
        line = error.position[0] + source.blank_lines
        raise InputError(f"not valid XML: {cause}", name, line) from None


class _XmlSource:
    def __init__(self, opener: Callable[[], BinaryIO], name: str) -> None:
        self._opener = opener
        self._name = name
        #: The blank lines before the declaration. XML allows none, so they are skipped.
        self.blank_lines = 0

    def parse(self, clean: Callable[[str], str]) -> Element:
        parser = ElementTree.XMLParser(
            target=_BoundedTreeBuilder(self._name, lambda: self._refuse_entities(clean))
        )
        for chunk in self._chunks():
            parser.feed(clean(chunk))
        root: Element = parser.close()
        return root

    def _chunks(self) -> Iterator[str]:
        with self._opener() as file:
            text = self._decoded(file)
            chunk = text.read(_PIECE)
            stripped = chunk.lstrip()
            self.blank_lines = chunk.count("\n", 0, len(chunk) - len(stripped))
            chunk = stripped
            while following := text.read(_PIECE):
                # A reference to a control character must stay in one chunk.
                cut = chunk.rfind("&", -32) % (len(chunk) + 1)
                yield chunk[:cut]
                chunk = chunk[cut:] + following
            yield chunk

    def _decoded(self, file: BinaryIO) -> io.TextIOWrapper:
        head = file.read(4096)
        file.seek(0)
        encoding: str = json.detect_encoding(head)
        if encoding == "utf-8" and (declared := re.match(_DECLARED_ENCODING, head)):
            # Tools on Windows often declare UTF-16 and write UTF-8.
            encoding = "utf-8" if declared[1].lower().startswith(b"utf") else declared[1].decode()
        try:
            head.decode(encoding, "replace")
            return io.TextIOWrapper(file, encoding, "replace", newline="")
        except (LookupError, ValueError):
            raise InputError(f"not valid XML: unknown encoding {encoding}", self._name, 1) from None

    def _refuse_entities(self, clean: Callable[[str], str]) -> None:
        """Raise InputError if entities are declared. The slow, guarded parser stops at the root."""
        parser = defusedxml.ElementTree.DefusedXMLParser(target=_StopAtRoot())
        try:
            with contextlib.suppress(StopIteration):
                for chunk in self._chunks():
                    parser.feed(clean(chunk))
        except defusedxml.DefusedXmlException:
            raise InputError("declares XML entities, which are refused", self._name) from None


class _StopAtRoot:
    def start(self, *_: object) -> None:
        raise StopIteration


class _BoundedTreeBuilder:
    def __init__(self, name: str, on_doctype: Callable[[], None]) -> None:
        self._name = name
        self._on_doctype = on_doctype
        self._tree = ElementTree.TreeBuilder()
        self._depth = self._kept = self._kept_before = 0

    def doctype(self, *_: object) -> None:
        self._on_doctype()

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth > NESTING_LIMIT:
            raise InputError(TOO_DEEP, self._name)
        self._kept_before = self._kept
        self._tree.start(tag.rpartition("}")[2] if "}" in tag else tag, attributes)

    def data(self, text: str) -> None:
        if self._kept + len(text) > _TEXT_KEPT_WHOLE:
            # Safe: only text is cut. Elements and attributes, which hold the outcomes, are all
            # kept.
            text = text[: max(0, self._kept_before + _TRUNCATED_LENGTH - self._kept)]
        if text:
            self._kept += len(text)
            self._tree.data(text)

    def end(self, tag: str) -> None:
        self._depth -= 1
        self._tree.end(tag.rpartition("}")[2] if "}" in tag else tag)

    def close(self) -> Element:
        return self._tree.close()
