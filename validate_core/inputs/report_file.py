"""A tool's report, parsed at most once however many readers look at it."""

from __future__ import annotations

import functools
import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from validate_core.errors import InputError
from validate_core.inputs.text import NESTING_LIMIT, REPORT_LIMIT, TOO_DEEP, open_limited
from validate_core.lazy import lazy_imports

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

with lazy_imports():
    from validate_core.inputs import xml_file

_LARGE_REPORT_BYTES = 50_000_000


class ReportFile:
    def __init__(self, path: Path, name: str | None = None) -> None:
        self.path = path
        #: What errors call it.
        self.name = name or str(path)
        with self._open() as file:
            start = file.read(8192)
        self._encoding = json.detect_encoding(start)
        #: Its first few thousand characters, without leading space.
        self.head = start.decode(self._encoding, "replace").lstrip()
        if not self.head:
            raise self.error("is empty")

    def error(self, cause: str, line: int | None = None) -> InputError:
        return InputError(cause, self.name, line)

    @property
    def content(self) -> bytes:
        with self._open() as file:
            return file.read()

    @property
    def text(self) -> str:
        return self.content.decode(self._encoding, "replace")

    def lines(self) -> Iterator[str]:
        """Yield its text a line at a time, without holding all of it in memory."""
        with io.TextIOWrapper(self._open(), self._encoding, "replace", newline="\n") as text:
            yield from text

    @functools.cached_property
    def xml(self) -> Element | None:
        """Its root element, with namespaces dropped; None if it doesn't start like XML."""
        return xml_file.read_xml(self._open, self.name) if self.head.startswith("<") else None

    @functools.cached_property
    def json(self) -> Any:
        """Its value; None if it doesn't start like JSON."""
        if not self.head.startswith(("{", "[")):
            return None
        hook = _truncate_strings if self.path.stat().st_size > _LARGE_REPORT_BYTES else None
        try:
            value = json.loads(self.text, object_hook=hook)
        except json.JSONDecodeError as error:
            raise self.error(f"not valid JSON: {error.msg}", error.lineno) from None
        except ValueError:
            raise self.error("not valid JSON: a number has too many digits") from None
        except RecursionError:
            raise self.error(TOO_DEEP) from None
        if _is_too_deep(value):
            raise self.error(TOO_DEEP)
        return value

    def _open(self) -> BinaryIO:
        return open_limited(self.path, self.name, REPORT_LIMIT)


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(NESTING_LIMIT):
        inner = (each.values() if type(each) is dict else each for each in level)
        level = [item for items in inner for item in items if type(item) in (dict, list)]
    return bool(level)


def _truncate_strings(fields: dict[str, Any]) -> dict[str, Any]:
    """Return `fields` with long strings cut. Most of a large report is quoted source."""
    return {key: value[:2000] if type(value) is str else value for key, value in fields.items()}
