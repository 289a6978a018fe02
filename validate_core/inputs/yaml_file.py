"""Reads YAML as nodes that know their line. No value's type is guessed."""

from __future__ import annotations

import functools
import math
import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, TypeVar

from validate_core.errors import InputError
from validate_core.inputs.text import NESTING_LIMIT, TOO_DEEP, did_you_mean
from validate_core.lazy import lazy_imports

with lazy_imports():
    import yaml

_ALIAS_GROWTH_LIMIT = 1_000_000
_NO_BREAK = "a no-break space stands where a plain one belongs, as in text copied from a page"
# Patterns of a line, each with advice that is clearer than the parser's own message.
_COMMON_MISTAKES = (
    (r"^ *\t", "indent with spaces, not tabs"),
    (r"^\s*(```|~~~)", "remove the markdown code fence"),
    (r"^[ -]*([\w.-]+:)?\xa0", _NO_BREAK),
    (r"^[ -]*[\w.-]+: +([>|][^-+#\s]|[>|] +[^#\s]|[`@%*])", "put the value in quotes"),
    (r"^[ -]*[\w.-]+: +[^\s\"'{\[#][^#]*: ", "put a value that holds `: ` in quotes"),
    (r"^[ -]*[\w.-]+: +\[?\{\w+\}[^\s,\]]", "put a value that starts with `{` in quotes"),
    (r"^[ -]*[\w.-]+:[^\s/]", "put a space after the colon"),
)
_Choice = TypeVar("_Choice", bound=str)


@dataclass(frozen=True)
class YamlNode:
    """A value and its line. Asking for the wrong shape raises an InputError that names both.

    An absent key gives an empty node, so `node["a"]["b"].text(default)` is safe.
    """

    path: str
    #: PyYAML's node, for those who need its exact span; None for an absent value.
    raw: Any
    line: int = 1
    label: str = "the file"
    #: Let a repeated key's last value win, where it would be an error.
    lenient: bool = False

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}"

    @property
    def is_empty(self) -> bool:
        return self.raw is None or self.raw.tag.endswith(":null")

    @property
    def is_mapping(self) -> bool:
        return self.raw is not None and self.raw.id == "mapping"

    @property
    def is_list(self) -> bool:
        return self.raw is not None and self.raw.id == "sequence"

    def error(self, cause: str) -> InputError:
        return InputError(cause, self.path, self.line)

    def __getitem__(self, key: str) -> YamlNode:
        return self._entries.get(key) or self._child(None, self.line, f"`{key}`")

    @functools.cached_property
    def _entries(self) -> dict[str, YamlNode]:
        return self.mapping()

    def mapping(self, known: Collection[str] | None = None) -> dict[str, YamlNode]:
        """Return its entries. With `known`, any other key is an error."""
        if self.is_empty:
            return {}
        if not self.is_mapping:
            raise self.error(f"{self.label} must be a mapping of `key: value` lines")
        merged: dict[str, YamlNode] = {}
        own: dict[str, YamlNode] = {}
        for raw_key, raw_value in self.raw.value:
            line = raw_key.start_mark.line + 1
            key = self._child(raw_key, line, "a key").text("")
            value = self._child(raw_value, line, f"`{key}`")
            if raw_key.tag.endswith(":merge"):
                for source in value.items() if value.is_list else [value]:
                    merged = source.mapping(known) | merged
            elif key.startswith("\xa0") and not raw_key.style:
                raise value.error(_NO_BREAK)
            elif known is not None and key not in known:
                raise value.error(f"unknown key `{key}`; {did_you_mean(key, known)}")
            elif key in own and not self.lenient:
                raise value.error(f"`{key}` is repeated; the first is on line {own[key].line}")
            else:
                own[key] = value
        return merged | own

    def items(self) -> list[YamlNode]:
        if self.is_empty:
            return []
        if not self.is_list:
            raise self.error(f"{self.label} must be a list")
        label = f"each entry of {self.label}"
        return [self._child(raw, raw.start_mark.line + 1, label) for raw in self.raw.value]

    def text(self, default: str | None = None) -> str:
        """Return the value as typed: `1.10` stays "1.10". With no default, it must be there."""
        if self.is_empty:
            if default is None:
                raise self.error(f"{self.label} needs a value")
            return default
        if self.raw.id != "scalar":
            hint = "; put it in quotes if it starts with `{` or `[`" if self.raw.flow_style else ""
            raise self.error(f"{self.label} must be a single value{hint}")
        return str(self.raw.value)

    def texts(self) -> tuple[str, ...]:
        """Return a list's values. A single value is a list of one."""
        if self.is_list:
            return tuple(item.text() for item in self.items() if not item.is_empty)
        return () if self.is_empty else (self.text(),)

    def flag(self, default: bool) -> bool:
        word = self.text(str(default)).strip().lower()
        if word not in ("true", "yes", "on", "false", "no", "off"):
            raise self.error(f"{self.label} must be true or false, not `{self.text()}`")
        return word in ("true", "yes", "on")

    def number(self, default: float) -> float:
        try:
            number = float(self.text(str(default)))
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            raise self.error(f"{self.label} must be a number, not `{self.text()}`")
        return int(number) if number.is_integer() else number

    def choice(self, choices: Collection[_Choice], default: _Choice | None = None) -> _Choice:
        word = self.text(default).strip().lower()
        for choice in choices:
            if choice == word:
                return choice
        raise self.error(f"{self.label} can't be `{self.text()}`; {did_you_mean(word, choices)}")

    def _child(self, raw: Any, line: int, label: str) -> YamlNode:
        return YamlNode(self.path, raw, line, label, self.lenient)


def parse_yaml(text: str, name: str, *, lenient: bool = False) -> YamlNode:
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        _check_limits(yaml.parse(text, loader), name)
        return YamlNode(name, yaml.compose(text, loader), lenient=lenient)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        cause = " ".join(filter(None, (error.problem, error.context)))
        line = mark.line + 1 if mark else 1
        line, cause = _mistake_near(text, line, cause) or (line, cause)
        raise InputError(f"not valid YAML: {cause}", name, line) from None
    except yaml.reader.ReaderError as error:
        line = text.encode("utf-8", "replace").count(b"\n", 0, error.position) + 1
        raise InputError(f"not valid YAML: {error.reason}", name, line) from None


def _mistake_near(text: str, line: int, cause: str) -> tuple[int, str] | None:
    """Return the line of a common mistake and advice on it. The parser may be one line late."""
    lines = text.split("\n", line)
    for number in (line, line - 1):
        typed = lines[number - 1][:500] if 0 < number <= len(lines) else ""
        for pattern, advice in _COMMON_MISTAKES:
            if re.match(pattern, typed):
                return number, f"{advice} ({cause})"
    return None


def _check_limits(events: Any, name: str) -> None:
    """Refuse deep nesting and aliases that grow or contain themselves, before building anything."""
    nodes = aliased = 0
    sizes: dict[str, int | None] = {}
    open_collections: list[tuple[str | None, int]] = []
    for event in events:
        line = event.start_mark.line + 1
        if isinstance(event, yaml.AliasEvent):
            size = sizes.get(event.anchor or "", 1)
            if size is None:
                raise InputError(f"the alias *{event.anchor} contains itself", name, line)
            nodes += size
            aliased += size
        elif isinstance(event, yaml.CollectionStartEvent):
            open_collections.append((event.anchor, nodes))
            nodes += 1
            if event.anchor:
                sizes[event.anchor] = None
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = open_collections.pop()
            if anchor:
                sizes[anchor] = nodes - before
        else:
            nodes += 1
        if len(open_collections) > NESTING_LIMIT:
            raise InputError(TOO_DEEP, name, line)
        if aliased > _ALIAS_GROWTH_LIMIT:
            raise InputError("its aliases grow past the limit of a million values", name, line)
