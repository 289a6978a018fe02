"""The settings that decide which tests Cargo runs."""

from __future__ import annotations

import re

from validate_core.api import SuiteSettings, SuiteSettingsFile

_SWITCHES = (
    r"(?m)^[ \t]*(?:(?:test|doctest|harness|autotests) *= *false"
    r"|(?:required-features|default|default-members) *= *\[[^\]]*\])"
)
_TABLE_START = r"(?m)^(?=\[)"


def _restore_manifest(old: str, new: str) -> str:
    """Return today's manifest with the base's switches, table by table."""
    switches = {
        _table_id(table): re.findall(_SWITCHES, table) for table in re.split(_TABLE_START, old)
    }
    restored = []
    for table in re.split(_TABLE_START, new):
        before = switches.get(_table_id(table), [])
        if before != re.findall(_SWITCHES, table):
            table = "\n".join([re.sub(_SWITCHES, "", table), *before, ""])
        restored.append(table)
    return "".join(restored)


def _table_id(table: str) -> tuple[str, ...]:
    header = table.partition("\n")[0].strip()
    names = re.findall(r"(?m)^name *= *(\S+)", table) if header.startswith("[[") else []
    return header, *names


class RustSuiteSettings(SuiteSettings):
    files = (SuiteSettingsFile(r"Cargo\.toml", _SWITCHES, restore=_restore_manifest),)
    non_test_path = r"(^|/)Cargo\.toml$"
    build_logic_path = r"(^|/)build\.rs$"
