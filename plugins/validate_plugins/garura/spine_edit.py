"""Editing three fields of one epic in the spine, and no other byte."""

from __future__ import annotations

import codecs
import functools
import json
import re
from typing import Any

from validate_core.api import Halt, InputError, YamlNode, decode_text, parse_yaml
from validate_plugins.garura.spine import epics_in

_ENCODINGS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    b"": "utf-8",
}
_NEWLINE = re.compile(r"\r\n?|\n")
_ALIAS = re.compile(r"\s*:(?:\s|#[^\r\n]*+)*+(\*[\w-]+)")
_LINE_REST = re.compile(r"[^\r\n]*")


def stamped(content: bytes, name: str, ref: str, verdict: str) -> bytes:
    """The spine `content` with the epic `ref` stamped. Raises Halt if that isn't safe."""
    decode_text(content, name)
    mark = next(mark for mark in _ENCODINGS if content.startswith(mark))
    text = content[len(mark) :].decode(_ENCODINGS[mark])
    spine = parse_yaml(text, name)
    index, epic = _locate(spine, ref)
    version = str(version_of(epic) + 1)
    fields = {"surface_verified": "true"} if verdict == "validated" else {}
    fields["status"] = verdict

    # Whatever the edit did, it stands only if the file then says just what it should.
    expected = to_plain_data(spine.raw)
    wanted = expected["epics"][index]
    wanted |= fields | {"metadata": (wanted.get("metadata") or {}) | {"version": version}}
    try:
        text = _set_version(text, epic, version)
        for key, value in fields.items():
            text = _set(text, _locate(parse_yaml(text, name), ref)[1], key, value)
        is_safe = to_plain_data(parse_yaml(text, name).raw) == expected
    except InputError:
        is_safe = False
    if not is_safe:
        raise Halt(
            f"{epic.place}: the epic can't be stamped without changing something else, as when an "
            "anchor or a merge key shares its fields. Give it a `status`, `surface_verified` and "
            "`metadata` of its own"
        )
    return mark + text.encode(_ENCODINGS[mark])


def version_of(epic: YamlNode) -> int:
    node = epic["metadata"]["version"]
    if not re.fullmatch(r"[0-9]{1,18}", typed := node.text("1").strip()):
        raise node.error(f"`metadata.version` must be a whole number, not `{typed}`")
    return int(typed)


@functools.lru_cache(maxsize=4)
def without_stamps(content: bytes) -> bytes:
    """What the spine says, less the fields that a stamp sets."""
    try:
        spine = to_plain_data(parse_yaml(decode_text(content, "spine"), "spine").raw)
    except InputError:
        # Safe: every byte of it then counts as part of the change.
        return content
    epics = spine.get("epics") if isinstance(spine, dict) else None
    for epic in epics if isinstance(epics, list) else ():
        if isinstance(epic, dict):
            epic["status"] = epic["surface_verified"] = None
            if isinstance(metadata := epic.get("metadata") or {}, dict):
                epic["metadata"] = metadata | {"version": None}
    return json.dumps(spine, sort_keys=True).encode()


def to_plain_data(raw: Any) -> Any:
    """PyYAML's node as dicts, lists and texts, with a copy of its own for each alias."""
    if raw is None or raw.tag.endswith(":null"):
        return None
    if raw.id != "mapping":
        return raw.value if raw.id == "scalar" else list(map(to_plain_data, raw.value))
    merged: dict[str, Any] = {}
    own = {}
    for key, value in raw.value:
        data = to_plain_data(value)
        if key.tag.endswith(":merge"):
            for source in data if isinstance(data, list) else [data]:
                merged = (source if isinstance(source, dict) else {}) | merged
        else:
            own[str(to_plain_data(key))] = data
    return merged | own


def _locate(spine: YamlNode, ref: str) -> tuple[int, YamlNode]:
    found = [epic.node for epic in epics_in(spine) if epic.ref == ref]
    if len(found) != 1:
        raise spine["epics"].error(f"{len(found)} epics have the id `{ref}`")
    return spine["epics"].raw.value.index(found[0].raw), found[0]


def _set_version(text: str, epic: YamlNode, version: str) -> str:
    if epic["metadata"].is_mapping and _entry(epic, "metadata"):
        return _set(text, epic["metadata"], "version", version)
    inner = f"{_quote(epic)}version{_quote(epic)}: {version}"
    if epic.raw.flow_style or _entry(epic, "metadata"):
        return _set(text, epic, "metadata", f"{{{inner}}}")
    return _add(text, epic, f"metadata:{_new_line(text, epic)}  {inner}")


def _entry(mapping: YamlNode, name: str) -> tuple[Any, Any] | None:
    """The key and value nodes of an entry that the mapping has itself, not by a merge."""
    return next((entry for entry in mapping.raw.value if entry[0].value == name), None)


def _set(text: str, mapping: YamlNode, name: str, new: str) -> str:
    if not (entry := _entry(mapping, name)):
        return _add(text, mapping, f"{_quote(mapping)}{name}{_quote(mapping)}: {new}")
    key, value = entry
    start, end = value.start_mark.index, value.end_mark.index
    if start < key.end_mark.index:
        alias = _ALIAS.match(text, key.end_mark.index)
        start, end = alias.span(1) if alias else (end, end)
    elif start == end:
        new = new if text[start - 1].isspace() else f" {new}"
    elif value.id == "scalar" and (old := value.value.strip()) and old in text[start:end]:
        # Its quotes, tag and anchor stay; but `"true"` in quotes would be a text.
        if new == "true" and value.style in ("'", '"'):
            old = f"{value.style}{value.value}{value.style}"
        start = text.rfind(old, start, end)
        end = start + len(old)
    return text[:start] + new + text[end:]


def _add(text: str, mapping: YamlNode, entry: str) -> str:
    """Put `entry` after the mapping's `status`, else after another entry of one line."""
    raw = mapping.raw
    gap = ", " if raw.flow_style else _new_line(text, mapping)
    short = {key.value: value for key, value in raw.value if _is_one_line(key, value)}
    if short:
        at = short.get("status", list(short.values())[-1]).end_mark.index
        rest = None if raw.flow_style else _LINE_REST.match(text, at)
        at = rest.end() if rest else at
        return text[:at] + gap + entry + text[at:]
    if raw.value:
        at = raw.value[0][0].start_mark.index
        return text[:at] + entry + gap + text[at:]
    return text[: raw.end_mark.index - 1] + entry + text[raw.end_mark.index - 1 :]


def _is_one_line(key: Any, value: Any) -> bool:
    start, end = value.start_mark, value.end_mark
    is_typed_here = key.end_mark.index <= start.index < end.index
    return bool(value.id == "scalar" and is_typed_here and key.start_mark.line == end.line)


def _new_line(text: str, mapping: YamlNode) -> str:
    """A line ending like those around a block mapping, and the indent of its keys."""
    first = mapping.raw.value[0][0].start_mark
    found = _NEWLINE.search(text, first.index) or _NEWLINE.search(text)
    return (found[0] if found else "\n") + " " * int(first.column)


def _quote(mapping: YamlNode) -> str:
    """A spine that is written as JSON stays JSON."""
    return '"' if mapping.raw.value and mapping.raw.value[0][0].style == '"' else ""
