"""Scratch copies of the base or of the work tree, made without touching the user's."""

from __future__ import annotations

import hashlib
import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from validate_core.change.git import Git
from validate_core.change.snapshot import Snapshot, alternates_line
from validate_core.change.tree import Tree, matcher

#: Files to lay over a version of the repository; None removes one.
Overlay = Mapping[str, bytes | None]

_LARGEST_IGNORED_FILE = 50_000_000


def overlaid(tree: Tree, overlay: Overlay) -> dict[str, str]:
    """The entries that `tree` would have with `overlay`."""
    entries = dict(tree.entries)
    for path, content in overlay.items():
        if content is None:
            entries.pop(path, None)
        else:
            mode = "100755" if entries.get(path, "").startswith("100755") else "100644"
            blob = hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False)
            entries[path] = f"{mode} {blob.hexdigest()}"
    return entries


def make_copy(
    snapshot: Snapshot, tree: Tree, commit: str | None, overlay: Overlay, root: Path
) -> None:
    """Check `tree` out at `root`, as a repository of its own, since tools and tests expect one."""
    repository = snapshot.repository
    root.mkdir(parents=True)
    git = Git(root)
    is_sha256 = len(next(iter(tree.entries.values()), "")) > 64
    git.output("init", "-q", "--template=", *(["--object-format=sha256"] if is_sha256 else []))
    (root / ".git/objects/info/alternates").write_bytes(alternates_line(snapshot.objects))
    for name in ("shallow", "packed-refs"):
        if (repository.common_dir / name).is_file():
            shutil.copy(repository.common_dir / name, root / ".git")
    if commit:
        (root / ".git/HEAD").write_text(commit + "\n")
    rows = (f"{entry}\t{path}" for path, entry in tree.entries.items())
    git.feed(rows, "update-index", "-z", "--index-info")
    # A partial clone lacks the files outside its sparse checkout; the copy can do without them too.
    git.attempt("checkout-index", "--all", "--force")
    for path in tree.submodules:
        if (repository.root / path).is_dir():
            leave_out = shutil.ignore_patterns(".git")
            shutil.copytree(
                repository.root / path, root / path, True, leave_out, dirs_exist_ok=True
            )
    _copy_ignored_files(snapshot, root)
    _lay_over(root, overlay)


def _copy_ignored_files(snapshot: Snapshot, root: Path) -> None:
    """Loose ignored files, such as a generated version module, are often needed to run at all."""
    is_byproduct = matcher(snapshot.byproducts)
    for path in snapshot.ignored:
        source, target = snapshot.repository.root / path, root / path
        is_small = source.is_file() and source.stat().st_size < _LARGEST_IGNORED_FILE
        if is_small and not is_byproduct(path) and _is_free(root, target):
            shutil.copy(source, target)


def _is_free(root: Path, target: Path) -> bool:
    is_taken = target.exists() or target.is_symlink()
    return not is_taken and target.parent.is_dir() and _is_inside(target, root)


def _is_inside(path: Path, root: Path) -> bool:
    # `Path.resolve` raises on a link that loops.
    return Path(os.path.realpath(path)).is_relative_to(root)


def _lay_over(root: Path, overlay: Overlay) -> None:
    for path, content in overlay.items():
        target = root / path
        # A symbolic link could lead back into the user's files.
        if not _is_inside(target.parent, root):
            continue
        if content is None or target.is_symlink():
            target.unlink(missing_ok=True)
        if content is not None:
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(content)
            if content.startswith(b"#!"):
                target.chmod(0o755)
