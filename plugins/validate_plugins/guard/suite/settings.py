"""The parts of tools' settings that decide which tests run, and how."""

from __future__ import annotations

import configparser
import json
import posixpath
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from validate_core.api import Change, Location

_WHOLE_FILE = re.compile(
    r"\.?pytest\.(ini|toml)|(jest|vitest|playwright|ava|karma)[.\w-]*\.(conf(ig)?|workspace)\.\w+"
    r"|\.mocharc(\.\w+)?|mocha\.opts|junit-platform\.properties|testng\.xml|maven\.config"
    r"|.*\.runsettings|xunit\.runner\.json|node\.config\.json"
)
_PACKAGE_KEYS = ("jest", "mocha", "ava", "vitest")
_BALANCED = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
#: For files that also hold dependencies, which the new code may need.
_PIECES = {
    "pom.xml": re.compile(
        r"<configuration>(?:(?!</configuration>).)*?"
        r"<(?:(?:ex|in)cludes|excludedGroups|groups|skip\w*|test|testFailureIgnore|testExcludes"
        r"|rerunFailingTestsCount|suiteXmlFiles)>.*?</configuration>"
        r"|<(skipTests|skipITs|maven\.test\.[\w.]+|surefire\.(?!version)[\w.]+|test|groups"
        r"|excludedGroups|testSourceDirectory)>[^<]*</\1>",
        re.DOTALL,
    ),
    ".gradle": re.compile(
        r"^[ \t]*(?:(?:tasks\.)?test|tasks\.\w+[(<][^{\n]*\b[tT]est\b[^{\n]*)\s*"
        + _BALANCED
        + r"|^[ \t]*(?:tasks\.)?test\.\w+.*",
        re.MULTILINE,
    ),
    ".csproj": re.compile(
        r"<Compile\s+Remove=[^>]*/>|<(VSTestTestCaseFilter|RunSettingsFilePath)>[^<]*</\1>"
        r"|<IsTestProject>\s*false\s*</IsTestProject>",
        re.IGNORECASE,
    ),
    "vite": re.compile(r"\btest\s*:\s*" + _BALANCED),
}
_MEMBERS = re.compile(r"<module>[^<]*</module>|[\w\\/.-]+\.csproj|(?<=['\"]):?[\w:-]+(?=['\"])")
_XML_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)


@dataclass(frozen=True)
class SettingsEdit:
    path: str
    #: What concerns tests, on each side.
    before: str
    after: str
    #: The file as it is now, with the base's settings for tests; None if it should not exist.
    restored: bytes | None
    #: The line that most likely matters.
    place: Location


def settings_edits(change: Change) -> Iterator[SettingsEdit]:
    for path in sorted(change.paths):
        name = posixpath.basename(path)
        if not _is_settings(name) or "node_modules/" in path:
            continue
        old, new = change.base_tree.read_source(path), change.tree.read_source(path)
        before, after = _about_tests(name, old), _about_tests(name, new)
        if name.endswith((".sln", ".slnx", "pom.xml")) or name.startswith("settings.gradle"):
            left_out = set(_MEMBERS.findall(old)) - set(_MEMBERS.findall(_XML_COMMENT.sub("", new)))
            is_member = (m for m in left_out if name != "pom.xml" or m.startswith("<module>"))
            before += "".join(sorted(is_member))
        # A folder that is all new has no tests of the base to steer.
        is_old_ground = bool(change.base_tree.under(posixpath.dirname(path) or "."))
        if before.split() != after.split() and is_old_ground:
            restored = _restored(name, old, new).encode() if path in change.base_tree else None
            yield SettingsEdit(path, before, after, restored, _place(change, path, new, after))


def _is_settings(name: str) -> bool:
    others = ("pyproject.toml", "setup.cfg", "tox.ini", "package.json")
    return bool(name in others or _WHOLE_FILE.fullmatch(name) or _pieces(name) or ".sln" in name)


def _pieces(name: str) -> re.Pattern[str] | None:
    kind = "vite" if name.startswith("vite.config.") else name.removesuffix(".kts")
    kind = ".csproj" if name.startswith("Directory.Build.") else kind
    return next((pattern for end, pattern in _PIECES.items() if kind.endswith(end)), None)


def _about_tests(name: str, content: str) -> str:
    if pattern := _pieces(name):
        return "\n".join(match[0] for match in pattern.finditer(_XML_COMMENT.sub("", content)))
    try:
        if name == "pyproject.toml":
            return _listed(tomllib.loads(content).get("tool", {}).get("pytest"))
        if name == "package.json":
            return _listed(_of_package(json.loads(content or "{}")))
        if name in ("setup.cfg", "tox.ini"):
            parser = configparser.RawConfigParser(strict=False)
            parser.read_string(content)
            return _listed({s: dict(parser[s]) for s in ("pytest", "tool:pytest") if s in parser})
    except (ValueError, AttributeError, RecursionError, configparser.Error):
        # Safe: all of it then counts as being about tests, so any edit calls for a replay.
        return content
    return "" if ".sln" in name else content


def _listed(value: object) -> str:
    return json.dumps(value, indent=0, sort_keys=True, default=str) if value else ""


def _of_package(package: dict[str, Any]) -> dict[str, Any]:
    scripts = {n: s for n, s in package.get("scripts", {}).items() if "test" in n}
    chosen = {key: package[key] for key in _PACKAGE_KEYS if key in package}
    return chosen | ({"scripts": scripts} if scripts else {})


def _restored(name: str, old: str, new: str) -> str:
    if name == "package.json":
        try:
            was, now = json.loads(old), json.loads(new)
            kept = {key: value for key, value in now.items() if key not in _PACKAGE_KEYS}
            others = {n: s for n, s in now.get("scripts", {}).items() if "test" not in n}
            wanted = _of_package(was)
            return json.dumps(kept | wanted | {"scripts": others | wanted.get("scripts", {})})
        except (ValueError, AttributeError, RecursionError):
            # Safe: the replay gets the base's whole file.
            return old
    pattern = _pieces(name)
    if pattern is None:
        return old
    pieces = [match[0] for match in pattern.finditer(old)]
    spliced = pattern.sub(lambda _: pieces.pop(0) if pieces else "", new)
    lost_module = set(re.findall("<module>.*", old)) - set(
        re.findall("<module>.*", _XML_COMMENT.sub("", new))
    )
    return old if pieces or lost_module or not new else spliced


def _place(change: Change, path: str, content: str, about_tests: str) -> Location:
    lines, words = content.split("\n"), set(re.findall(r"\w+", about_tests))
    changed = sorted(change.changed_lines(path))

    def weight(number: int) -> int:
        return len(words.intersection(re.findall(r"\w+", "".join(lines[number - 1 : number]))))

    return Location(path, max(changed, key=weight, default=None))
