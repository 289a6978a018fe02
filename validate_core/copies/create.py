"""Creates a scratch copy: its files, and the variables that keep a run inside it."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from validate_core.change.snapshot import Snapshot
from validate_core.change.tree import Tree
from validate_core.copies import ignored
from validate_core.copies.checkout import Overlay, add_to_index, apply_overlay, check_out
from validate_core.copies.mirror import Mirror
from validate_core.toolkit.globs import matcher

if TYPE_CHECKING:
    from validate_core.host.interfaces import Runner


def make_copy(
    snapshot: Snapshot,
    entries: Mapping[str, str],
    commit: str | None,
    root: Path,
    *,
    overlay: Overlay,
    began_ns: int | None = None,
    is_clean: bool = False,
) -> None:
    """Write the files of `entries` with `overlay`, and the ignored ones. Install nothing.

    A clean copy gets no ignored folder, where an old build could be.
    """
    origin, began_ns = snapshot.repository.root, began_ns or time.time_ns()
    is_byproduct = matcher(snapshot.byproducts)

    def is_left_out(path: str) -> bool:
        return is_byproduct(path) or bool(snapshot.own.owns(path))

    mirror = Mirror(origin, root, is_left_out, began_ns)
    check_out(snapshot, entries, commit, mirror)
    apply_overlay(root, overlay)
    add_to_index(root, overlay)
    if (origin / ".validate").is_dir() and not os.path.lexists(root / ".validate"):
        # A check may write its report there.
        (root / ".validate").mkdir()
    listed = (*snapshot.ignored, *snapshot.nested)
    # git lists a link to a folder as a file.
    wanted = [p for p in listed if not is_byproduct(p.rstrip("/") + "/" * (origin / p).is_dir())]
    ignored.add_ignored([p for p in wanted if not (is_clean and p.endswith("/"))], mirror)
    ignored.add_neighbours(snapshot, Mirror(origin.parent, root.parent, is_byproduct, began_ns))


def copy_variables(
    runners: Iterable[Runner], origin: Path, copy: Path, tree: Tree, env: Mapping[str, str]
) -> dict[str, str]:
    """Return `env` as a process in the copy gets it."""
    env = dict(env)
    for runner in runners:
        env |= runner.isolate(origin, copy, tree, env)
    return {name: _relocated(value, origin, copy) for name, value in env.items()}


def _relocated(value: str, origin: Path, copy: Path) -> str:
    """Return `value` with each path into the work tree pointed at the copy, if it is there."""

    def moved(found: re.Match[str]) -> str:
        path = f"{copy}{found[1] or ''}"
        return path if os.path.exists(path) else found[0]

    return re.sub(rf"{re.escape(str(origin))}(/[^\s:;,'\"]*)?(?![^\s:;,'\"])", moved, value)
