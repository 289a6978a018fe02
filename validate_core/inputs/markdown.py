"""Reads markdown as GitHub renders it, with the line of every part.

All text is plain, with code spans kept in backticks. Comments give nothing, and a fenced block
gives only a `Fence`. Lines count from 1, and `end_line` is a part's last line.
"""

from __future__ import annotations

import re

from validate_core.inputs.markdown_model import (
    Bullet,
    Document,
    Fence,
    Line,
    Paragraph,
    Row,
    Section,
    Table,
)
from validate_core.lazy import lazy_imports

with lazy_imports():
    from validate_core.inputs import markdown_parser

__all__ = [
    "Bullet",
    "Document",
    "Fence",
    "Line",
    "Paragraph",
    "Row",
    "Section",
    "Table",
    "code_spans",
    "parse_markdown",
    "split_code_spans",
]

_CODE_SPAN = re.compile(r"(?<!`)(`{1,9})(?!`)(.+?)(?<!`)\1(?!`)", re.DOTALL)


def parse_markdown(text: str, name: str) -> Document:
    """Return the document in `text`. Errors call it `name`."""
    return markdown_parser.build_document(text, name)


def code_spans(text: str) -> tuple[str, ...]:
    """Return the content of each code span in a string from a `Document`."""
    return tuple(split_code_spans(text)[1::2])


def split_code_spans(text: str) -> list[str]:
    """Return prose and code by turns, beginning and ending with prose."""
    parts = _CODE_SPAN.split(text)
    del parts[1::3]
    parts[1::2] = [code.strip() for code in parts[1::2]]
    return parts
