"""A tool's report, parsed at most once however many readers look at it."""

from __future__ import annotations

import functools
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from validate_core.errors import InputError
from validate_core.inputs.text import REPORT_LIMIT, read_bytes

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element


class ReportFile:
    def __init__(self, path: Path, name: str | None = None) -> None:
        self.path = path
        #: What errors call it.
        self.name = name or str(path)
        self.content = read_bytes(path, self.name, REPORT_LIMIT)
        self._encoding = json.detect_encoding(self.content)
        #: Its first few thousand characters, without leading space.
        self.head = self.content[:8192].decode(self._encoding, "replace").lstrip()
        if not self.head:
            raise self.error("is empty")

    def error(self, cause: str, line: int | None = None) -> InputError:
        return InputError(cause, self.name, line)

    @property
    def text(self) -> str:
        return self.content.decode(self._encoding, "replace")

    @functools.cached_property
    def xml(self) -> Element | None:
        """Its root element, with namespaces dropped; None if it doesn't start like XML."""
        from validate_core.inputs.xml_file import parse_xml

        return parse_xml(self.content, self.name) if self.head.startswith("<") else None

    @functools.cached_property
    def json(self) -> Any:
        """Its value; None if it doesn't start like JSON."""
        if not self.head.startswith(("{", "[")):
            return None
        try:
            return json.loads(self.text)
        except json.JSONDecodeError as error:
            raise self.error(f"not valid JSON: {error.msg}", error.lineno) from None
        except RecursionError:
            raise self.error("is nested too deeply") from None
