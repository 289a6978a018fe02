"""Tools' settings files: as plain data to look a key up in, or as rows that know their line."""

from __future__ import annotations

import functools
import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from validate_core.lazy import lazy_imports

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

with lazy_imports():
    import configparser
    import tomllib

    from validate_core.inputs import xml_file, yaml_file

__all__ = [
    "Row",
    "ini_rows",
    "json_rows",
    "line_rows",
    "lookup",
    "parse_ini",
    "parse_json",
    "parse_toml",
    "read_ini",
    "read_json",
    "read_toml",
    "table",
    "toml_rows",
    "xml_rows",
    "yaml_rows",
]

_Keys = tuple[str, ...]
_JSON_STRING = r'"(?:[^"\\]|\\.)*"'
_JSON_COMMENT = r"//[^\n]*|/\*.*?\*/"
_JSON_TOKEN = (
    rf"{_JSON_COMMENT}|\s+|(?P<string>{_JSON_STRING}|'(?:[^'\\\n]|\\.)*')"
    r"""|(?P<token>[^\s{}\[\]:,"'/]+|.)"""
)


class _Files(Protocol):
    """A `Tree`, which lies in a layer above this one."""

    def read_source(self, path: str) -> str: ...


class Row(NamedTuple):
    """One value of a settings file, or one item of a list."""

    keys: _Keys
    value: str
    line: int


def lookup(data: Any, *keys: str) -> Any:
    """Return the value under nested `keys`, or None if there is none."""
    for key in keys:
        data = data.get(key) if isinstance(data, Mapping) else None
    return data


def table(data: Any, *keys: str) -> Mapping[str, Any]:
    """Return the mapping under nested `keys`, or an empty one if there is none."""
    found = lookup(data, *keys)
    return found if isinstance(found, Mapping) else {}


def read_toml(tree: _Files, path: str, *keys: str) -> Mapping[str, Any]:
    """Return the table at `keys` in a TOML file. It is empty if the file is absent or broken."""
    return table(_parsed_or_none(parse_toml, tree.read_source(path)), *keys)


def read_json(tree: _Files, path: str, *keys: str, comments: bool = False) -> Mapping[str, Any]:
    """Return the object at `keys` in a JSON file. It is empty if the file is absent or broken."""
    parse = _parse_json_with_comments if comments else parse_json
    return table(_parsed_or_none(parse, tree.read_source(path)), *keys)


def read_ini(tree: _Files, path: str, *keys: str) -> Mapping[str, Any]:
    """Return an INI file's sections, or the one named. Empty if the file is absent or broken."""
    return table(_parsed_or_none(parse_ini, tree.read_source(path)), *keys)


@functools.lru_cache(maxsize=256)
def _parsed_or_none(parse: Callable[[str], Any], text: str) -> Any:
    try:
        return parse(text) if text else None
    except ValueError:
        # Safe: the tool that owns the file refuses it too, and says why.
        return None


def parse_toml(text: str) -> dict[str, Any]:
    """Return the data in TOML text. Raise ValueError if it is broken."""
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise ValueError("nested too deeply") from None


def parse_json(text: str, *, comments: bool = False) -> Any:
    """Return the data in JSON text. Raise ValueError if it is broken.

    With `comments`, comments and trailing commas are allowed.
    """
    if comments:
        text = re.sub(rf"({_JSON_STRING})|{_JSON_COMMENT}", _string_or_newlines, text, flags=re.S)
        text = re.sub(rf"({_JSON_STRING})|,(?=\s*[}}\]])", r"\1", text, flags=re.S)
    try:
        return json.loads(text)
    except RecursionError:
        raise ValueError("nested too deeply") from None


def _parse_json_with_comments(text: str) -> Any:
    return parse_json(text, comments=True)


def _string_or_newlines(match: re.Match[str]) -> str:
    return match[1] or "\n" * match[0].count("\n")


def parse_ini(text: str, *, inline_comments: bool = False) -> dict[str, dict[str, str]]:
    """Return the sections of INI text, with no interpolation. Raise ValueError if it is broken."""
    prefixes = ("#",) if inline_comments else None
    parser = configparser.RawConfigParser(strict=False, inline_comment_prefixes=prefixes)
    try:
        parser.read_string(text)
    except configparser.Error as error:
        raise ValueError(str(error)) from None
    return {name: dict(parser[name]) for name in parser.sections()}


def line_rows(text: str, key: str = "ignore") -> Iterator[Row]:
    """Yield a row under `key` for each line that is not blank or a `#` comment."""
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip() and not line.lstrip().startswith("#"):
            yield Row((key,), line.strip(), number)


def toml_rows(text: str, scope_keys: Collection[str] = ()) -> Iterator[Row]:
    """Yield the rows of TOML text.

    A key in `scope_keys` says what its table applies to, so its value joins the others' keys.
    """
    return _with_lines(_toml_leaves(parse_toml(text), (), scope_keys), text)


def _toml_leaves(
    value: Any, keys: _Keys, scope_keys: Collection[str]
) -> Iterator[tuple[_Keys, str]]:
    if isinstance(value, dict):
        scope = [str(value[key]) for key in scope_keys if key in value]
        for key, inner in value.items():
            if key not in scope_keys:
                yield from _toml_leaves(inner, (*keys, *scope, key), scope_keys)
    elif isinstance(value, list):
        for inner in value:
            yield from _toml_leaves(inner, keys, scope_keys)
    elif isinstance(value, bool):
        yield keys, str(value).lower()
    else:
        yield keys, str(value)


def ini_rows(text: str, unsplit_keys: Collection[str] = ()) -> Iterator[Row]:
    """Yield the rows of INI text, also of `.properties` and `.editorconfig` files.

    Values are split at commas, but for those of `unsplit_keys`.
    """
    section: _Keys = ()
    key, key_indent = "", 0
    for number, line in enumerate(text.split("\n"), 1):
        content = re.sub(r"(^|\s)[#;].*", "", line).strip()
        if not content:
            continue
        indent = len(line) - len(line.lstrip())
        is_continuation = key and indent > key_indent
        if not is_continuation:
            if content.startswith("[") and content.endswith("]"):
                section, key = tuple(content[1:-1].split(":")), ""
                continue
            key, *rest = re.split(r"\s*[=:]\s*", content, maxsplit=1)
            content, key_indent = "".join(rest), indent
        for item in [content] if key in unsplit_keys else content.split(","):
            if item := item.strip(" \\"):
                yield Row((*section, key), item, number)


def json_rows(text: str) -> Iterator[Row]:
    """Yield the rows of JSON text, with each value as it is written, less its quotes.

    Tools allow comments, trailing commas, single quotes and bare keys, so this does too.
    Broken text is read as far as it can be.
    """
    # For each open object its current key, and None for each open list.
    open_keys: list[str | None] = []
    expects_key = False
    line, counted_to = 1, 0
    for match in re.finditer(_JSON_TOKEN, text, re.DOTALL):
        token = match["token"]
        if token in ("{", "["):
            open_keys.append("" if token == "{" else None)
            expects_key = token == "{"
            if len(open_keys) > 100:
                raise ValueError("nested too deeply")
        elif token in ("}", "]"):
            del open_keys[-1:]
            expects_key = False
        elif token in (",", ":"):
            expects_key = token == "," and bool(open_keys) and open_keys[-1] is not None
        elif match.lastgroup and token not in ('"', "'", "/"):
            value = token or match["string"][1:-1]
            if expects_key:
                open_keys[-1] = value
            else:
                line += text.count("\n", counted_to, match.start())
                counted_to = match.start()
                yield Row(tuple(key for key in open_keys if key is not None), value, line)


def yaml_rows(text: str) -> Iterator[Row]:
    """Yield the rows of YAML text."""
    return _yaml_rows(yaml_file.parse_yaml(text, "settings"), ())


def _yaml_rows(node: yaml_file.YamlNode, keys: _Keys) -> Iterator[Row]:
    if node.is_mapping:
        for key, inner in node.mapping().items():
            yield from _yaml_rows(inner, (*keys, key))
    elif node.is_list:
        for inner in node.items():
            yield from _yaml_rows(inner, keys)
    elif not node.is_empty:
        yield Row(keys, node.text(), node.line)


def xml_rows(text: str, key_of: Callable[[Element], str] | None = None) -> Iterator[Row]:
    """Yield a row for each attribute, and for each item of an element's text, split at `;` or `,`.

    An element's key is its tag, or what `key_of` returns for it.
    """
    root = xml_file.parse_xml(text.encode(), "settings")
    return _with_lines(_xml_leaves(root, (), key_of), text)


def _xml_leaves(
    element: Element, keys: _Keys, key_of: Callable[[Element], str] | None
) -> Iterator[tuple[_Keys, str]]:
    key = key_of(element) if key_of else element.tag
    keys = (*keys, key.strip())
    for attribute, value in element.attrib.items():
        yield (*keys, attribute), value
    for item in re.split("[;,]", element.text or ""):
        if item.strip():
            yield keys, item.strip()
    for child in element:
        yield from _xml_leaves(child, keys, key_of)


def _with_lines(leaves: Iterable[tuple[_Keys, str]], text: str) -> Iterator[Row]:
    """Find lines for a parser that gives none. Values come in the file's order, nearly always."""
    last_keys: _Keys = ()
    position, line = 0, 1
    for keys, value in leaves:
        new_keys = [key for at, key in enumerate(keys) if last_keys[: at + 1] != keys[: at + 1]]
        last_keys = keys
        for word in (*new_keys[-2:], value):
            found = text.find(word, position)
            if found < 0 and (found := text.find(word)) >= 0:
                position, line = 0, 1
            if found >= 0:
                line += text.count("\n", position, found)
                position = found
        yield Row(keys, value, line)
