"""Under a git hook: how what is being committed or pushed differs from the work tree."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

from validate_core.change.git import Git
from validate_core.change.snapshot import Snapshot

_REGULAR = "100"


def pending_differences(snapshot: Snapshot, scratch: Path) -> dict[str, bytes | None] | None:
    """Return each file that differs, with its content in the commit, or None if absent there.

    Return None if nothing is being committed or pushed.
    """
    pending = _pending_tree(snapshot, scratch)
    if pending is None:
        return None
    rows = (row.partition("\t") for row in snapshot.git.names("ls-tree", "-r", "-z", pending))
    committed = {path: f"{meta[:6]} {meta.rpartition(' ')[2]}" for meta, _, path in rows}
    on_disk = snapshot.tree.entries
    differences: dict[str, bytes | None] = dict.fromkeys(sorted(on_disk.keys() - committed.keys()))
    for path, entry in committed.items():
        is_same = entry[7:] == on_disk.get(path, "")[7:]
        if not is_same and entry.startswith(_REGULAR) and not snapshot.own.owns(path):
            question = ("cat-file", "--filters", f"--path={path}", entry[7:])
            differences[path] = snapshot.git.output(*question)
    return differences


def is_push() -> bool:
    """Return whether pre-commit runs us as a pre-push hook."""
    return bool(os.environ.get("PRE_COMMIT") and os.environ.get("PRE_COMMIT_REMOTE_NAME"))


def _pending_tree(snapshot: Snapshot, scratch: Path) -> str | None:
    """Return a tree-ish for what is being committed or pushed, or None."""
    repository = snapshot.repository
    if is_push():
        return repository.head
    # Git names the index to its commit hooks. With `commit -a` or a path, it is a temporary one.
    named = os.environ.get("GIT_INDEX_FILE")
    if not (named or os.environ.get("PRE_COMMIT")):
        return None
    index = (repository.root / named).resolve() if named else repository.git_dir / "index"
    if index.parent != repository.git_dir or not index.is_file() or snapshot.unmerged:
        # Safe: the hook is another repository's, or git refuses the commit itself.
        return None
    copy = shutil.copy2(index, scratch / "pending-index")
    git = Git(repository.root, {**snapshot.git.env, "GIT_INDEX_FILE": str(copy)})
    return git.output("write-tree").decode().strip()
