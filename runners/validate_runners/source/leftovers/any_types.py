"""Where TypeScript says `any`."""

from __future__ import annotations

from collections.abc import Iterator

from validate_core.api import syntax
from validate_runners.source.code_file import CodeFile


def everywhere(file: CodeFile) -> Iterator[tuple[int, str]]:
    return (_cited(file, each) for each in _keywords(file))


def in_casts(file: CodeFile) -> Iterator[tuple[int, str]]:
    return (_cited(file, each) for each in _keywords(file) if _is_cast_to(each))


def _keywords(file: CodeFile) -> Iterator[syntax.Node]:
    return (n for n in file.nodes() if n.type == "predefined_type" and n.text == b"any")


def _is_cast_to(keyword: syntax.Node) -> bool:
    around = (each for each in syntax.ancestors(keyword) if each.type != "array_type")
    holder = next(around)
    if holder.type == "type_arguments":
        return next(around).type == "type_assertion"
    return holder.type == "as_expression"


def _cited(file: CodeFile, keyword: syntax.Node) -> tuple[int, str]:
    line = syntax.line_of(keyword)
    return line, file.lines[line - 1].strip()[:160]
