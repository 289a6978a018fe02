"""The last stored key of each check, by which `--verbose` tells why the cache missed.

It lies in the git folder, holds only digests, and has no say in what is cached.
"""

from __future__ import annotations

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass, field

from validate_core.change.diff import Change
from validate_core.change.git import Repository
from validate_core.errors import InputError
from validate_core.execute.cache_inputs import PathTest
from validate_core.execute.cache_keys import FILE_STATES, FILES, VARIABLES, CacheKey
from validate_core.reads.machine_state import digest
from validate_core.system.state import read_record, write_json

_MOST_NAMED = 5


@dataclass(frozen=True)
class KeySummary:
    parts: Mapping[str, str]
    variables: Mapping[str, str]
    #: The merge base, and the tree's entry for each input file that differs from it.
    base: str | None
    files: Mapping[str, str]


@dataclass(frozen=True)
class _History:
    checks: Mapping[str, KeySummary] = field(default_factory=dict)


def summarize(key: CacheKey, change: Change, is_input: PathTest | None) -> KeySummary:
    entries = change.tree.entries
    return KeySummary(
        parts={name: digest(part)[:8] for name, part in key.parts.items()},
        # Too short to tell a secret's value by.
        variables={name: digest(value)[:4] for name, value in key.parts[VARIABLES]},
        base=change.base,
        files={path: entries.get(path, "") for path in filter(is_input, change.paths)},
    )


def save(repository: Repository, summaries: Mapping[str, KeySummary]) -> None:
    # Safe: only an explanation is lost.
    with contextlib.suppress(OSError):
        history = _History({**_load(repository), **summaries})
        write_json(repository.state_dir / "cache-keys.json", history)


def explain_miss(repository: Repository, check_id: str, new: KeySummary) -> str:
    """Return why there is no entry for the key `new`."""
    old = _load(repository).get(check_id)
    if old is None:
        return "no entry, as none of its results has been stored from this work tree"
    details = {VARIABLES: _differing(old.variables, new.variables)}
    if old.base == new.base:
        details[FILES] = _differing(old.files, new.files)
    changed = [part for part in new.parts if old.parts.get(part) != new.parts[part]]
    if not changed:
        return "no entry, as its result has been removed from the cache"
    if FILES in changed and FILE_STATES in changed:
        changed.remove(FILE_STATES)
    changes = [_with_names(part, details.get(part, [])) for part in changed]
    return "changed since its last stored result: " + "; ".join(changes)


def _load(repository: Repository) -> Mapping[str, KeySummary]:
    try:
        return read_record(repository.state_dir / "cache-keys.json", _History).checks
    except InputError:
        # Safe: only an explanation is lost.
        return {}


def _differing(old: Mapping[str, str], new: Mapping[str, str]) -> list[str]:
    return sorted(name for name in {*old, *new} if old.get(name) != new.get(name))


def _with_names(part: str, names: list[str]) -> str:
    if len(names) > _MOST_NAMED:
        names = [*names[:_MOST_NAMED], f"{len(names) - _MOST_NAMED} more"]
    return f"{part} ({', '.join(names)})" if names else part
