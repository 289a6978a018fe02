"""What the hooks store about one agent session, in the git folder."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from validate_core.api import InputError, Repository, fingerprint, locked, read_record, write_json

_MAX_AGE_S = 30 * 86_400


@dataclass(frozen=True)
class SessionState:
    #: The files and the commit at the user's last prompt.
    prompt_tree: str | None = None
    prompt_head: str | None = None
    #: The files that the stop hook last validated.
    validated_tree: str | None = None
    #: The agent was blocked, and has been neither validated nor allowed to stop since.
    block_open: bool = False
    #: The fingerprints that each block since the prompt named.
    blocks: tuple[tuple[str, ...], ...] = ()
    #: Edits by file, since the run at `passed_at` in which every check passed.
    edits: Mapping[str, int] = field(default_factory=dict)
    passed_at: float | None = None
    #: What had changed outside the tree by the last prompt, since the verdict before it.
    prompt_drift: str | None = None


def load(repository: Repository, session_id: str) -> SessionState:
    try:
        return read_record(_path(repository, session_id), SessionState)
    except InputError:
        # Safe: with no stored state, nothing is let through unchecked.
        return SessionState()


def update(
    repository: Repository, session_id: str, change_state: Callable[[SessionState], SessionState]
) -> SessionState:
    """Store and return the changed state. It takes a lock, as agents call tools in parallel."""
    path = _path(repository, session_id)
    with locked(path.with_name("lock")):
        if not path.exists():
            _delete_old_sessions(path.parent)
        state = change_state(load(repository, session_id))
        write_json(path, state)
    return state


def _path(repository: Repository, session_id: str) -> Path:
    return repository.state_dir / f"hooks/{fingerprint(session_id)}.json"


def _delete_old_sessions(folder: Path) -> None:
    for path in folder.glob("*.json"):
        # Safe: this only clears away old sessions.
        with contextlib.suppress(OSError):
            if path.stat().st_mtime < time.time() - _MAX_AGE_S:
                path.unlink()
