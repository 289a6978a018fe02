"""Which files hold which tool's settings, and how to read them."""

from __future__ import annotations

import functools
import posixpath
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from validate_core.api import (
    InputError,
    Location,
    Tool,
    folder_of,
    lazy_imports,
    settings,
    syntax,
)
from validate_plugins.guard.known_tools import (
    EVERY_SCANNER,
    all_tools,
    family_of,
    hint_words,
    normalize_word,
)
from validate_plugins.guard.language_queries import is_installed_dependency

with lazy_imports():
    from validate_plugins.guard.configs import code_rows

_MAX_CHARACTERS = 10_000_000
_FOREIGN_FOLDER = re.compile(r"(^|/)(vendor|third_party|(__)?fixtures?(__)?|testdata)/")
_BASELINE_NAME = re.compile(r"\.?([\w-]+[._-])?baseline(\.(json|txt|xml))?")
_LIST_NAME = re.compile(r".*(ignore|baseline(\.\w+)?)", re.DOTALL)
_FORMAT_BY_SUFFIX = {
    ".toml": "toml",
    ".yaml": "yaml",
    ".yml": "yaml",
    ".json": "json",
    ".jsonc": "json",
    ".xml": "xml",
}


def _for_every_scanner(tool: Tool) -> Tool:
    return tool._replace(guard=tool.guard._replace(obeyed_by=EVERY_SCANNER))


#: Two kinds of file that belong to no one tool, and that any scanner may obey.
GITIGNORE = _for_every_scanner(Tool("git", ignore_files=(".gitignore",)))
BASELINE = _for_every_scanner(Tool("baseline", exclusions=("*",)))


@dataclass(frozen=True)
class Setting:
    """One value in a settings file, or one item of a list."""

    #: The family of its tool, or its section in a shared file if no known tool has that.
    family: str
    #: Its keys with slashes between, alike in each spelling and file: "report/failunder".
    key: str
    value: str
    #: Its last keys, as they are written.
    name: str
    path: str
    line: int
    #: The definition of its tool. It is empty for an unknown tool.
    tool: Tool = field(compare=False, repr=False)

    @property
    def full_key(self) -> str:
        """The string "family/key", which the patterns in tools' definitions match."""
        return f"{self.family}/{self.key}"

    @property
    def place(self) -> Location:
        return Location(self.path, self.line)

    @property
    def folder(self) -> str:
        return folder_of(self.path)

    def __str__(self) -> str:
        return f"`{self.name}: {self.value:.120}`"


def is_config(path: str) -> bool:
    """Return whether `path` holds the settings of a known tool, and is the project's own."""
    if not (_tools_of(path) or owners_of(path)):
        return False
    return not (is_installed_dependency(path) or _FOREIGN_FOLDER.search(path))


def owners_of(path: str) -> list[Tool]:
    """Return the tools that have the whole file to themselves, one for each family."""
    owners: dict[str, Tool] = {}
    for tool in _tools_of(path):
        if "" in tool.sections_in(path):
            owners.setdefault(family_of(tool), tool)
    if not _tools_of(path) and _BASELINE_NAME.fullmatch(posixpath.basename(path)):
        return [BASELINE]
    return list(owners.values())


def read_settings(path: str, content: str) -> Sequence[Setting] | None:
    """Return the file's settings, or None if we can't read it, although its tool may be able to."""
    if len(content) > _MAX_CHARACTERS:
        return None
    if not content.strip():
        return []
    found = []
    for owner in owners_of(path):
        rows = _read_rows(owner, path, content)
        if rows is None:
            return None
        found += [_setting(row, path, owner) for row in rows]
    if sharing := [tool for tool in _tools_of(path) if any(tool.sections_in(path))]:
        rows = _read_rows(sharing[0], path, content)
        if rows is None:
            return None
        found += [_setting(row, path, None) for row in rows if row.keys]
    return found


def _tools_of(path: str) -> Sequence[Tool]:
    # One test for all tools rules out nearly every path.
    if not _all_tools_as_one().is_setting(path):
        return ()
    return [tool for tool in (*all_tools(), GITIGNORE) if tool.is_setting(path)]


@functools.cache
def _all_tools_as_one() -> Tool:
    tools = (*all_tools(), GITIGNORE)
    globs = (glob for tool in tools for glob in (*tool.settings, *tool.ignore_files))
    return Tool("", settings=tuple(globs))


def _read_rows(tool: Tool, path: str, content: str) -> list[settings.Row] | None:
    reader = tool.load(tool.settings_reader) if tool.settings_reader else None
    try:
        if tool.is_ignore_file(path) or _LIST_NAME.fullmatch(posixpath.basename(path)):
            return list(settings.line_rows(content))
        return list(reader(content) if reader else _rows_by_format(tool, path, content))
    except (InputError, ValueError, RecursionError):
        # Safe: `config_edits` takes an unreadable file for an exclusion.
        return None


def _rows_by_format(tool: Tool, path: str, content: str) -> Iterable[settings.Row]:
    if syntax.can_parse(path):
        return code_rows.code_rows(path, content)
    match _FORMAT_BY_SUFFIX.get(posixpath.splitext(path)[1], tool.settings_format):
        case "toml":
            return settings.toml_rows(content, scope_keys=hint_words("scope_keys"))
        case "yaml":
            return settings.yaml_rows(content)
        case "json":
            return settings.json_rows(content)
        case "xml":
            return settings.xml_rows(content)
    return settings.ini_rows(content, unsplit_keys=hint_words("unsplit_keys"))


def _setting(row: settings.Row, path: str, owner: Tool | None) -> Setting:
    """Return the setting for a row. With no `owner`, its first key says whose it is."""
    keys = _normalized(row.keys)
    section_tool = _tools_by_section().get(keys[0]) if keys else None
    tool = owner or section_tool or Tool(keys[0], check_class="build")
    family = family_of(tool)
    if owner is None and keys[0] in _ignore_sections():
        keys = ["ignore"]
    elif owner is None or (section_tool and family_of(section_tool) == family):
        keys = keys[1:]
    value = row.value.lower() if row.value.lower() in ("true", "false") else row.value
    name = ".".join(row.keys[-2:]) or family
    return Setting(family, "/".join(keys), value, name, path, row.line, tool)


def _normalized(written: Sequence[str]) -> list[str]:
    keys = [normalize_word(key) for key in written]
    if len(keys) > 1 and keys[0] == "tool":
        return keys[1:]
    for prefix, tool in _override_prefixes().items():
        if written and written[0].startswith(prefix):
            scope = written[0].removeprefix(prefix)
            return [normalize_word(tool.name), "overrides", scope, *keys[1:]]
    return keys


def _section_of(entry: str) -> str:
    """Return the key that starts the section in "FILE:SECTION", or "" for a whole file."""
    return _normalized(re.split("[.:]", entry.partition(":")[2]))[0]


@functools.cache
def _tools_by_section() -> Mapping[str, Tool]:
    """Map each section to its tool. A family's name is a section in any shared file."""
    found: dict[str, Tool] = {}
    for tool in all_tools():
        entries = (*tool.settings, *tool.ignore_files)
        for section in filter(None, map(_section_of, entries)):
            found.setdefault(section, tool)
        if entries:
            found.setdefault(normalize_word(family_of(tool)), tool)
    return found


@functools.cache
def _ignore_sections() -> frozenset[str]:
    sections = (_section_of(entry) for tool in all_tools() for entry in tool.ignore_files)
    return frozenset(filter(None, sections))


@functools.cache
def _override_prefixes() -> Mapping[str, Tool]:
    return {tool.guard.override_prefix: tool for tool in all_tools() if tool.guard.override_prefix}
