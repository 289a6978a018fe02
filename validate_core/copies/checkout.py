"""The tracked files of a scratch copy, as a checkout in the user's repository would have them."""

from __future__ import annotations

import hashlib
import os
import shutil
from collections.abc import Collection, Mapping
from pathlib import Path

from validate_core.change.git import Git, Repository
from validate_core.change.snapshot import Snapshot, alternates_line
from validate_core.change.tree import Tree
from validate_core.copies.mirror import LARGE_FILE, Mirror
from validate_core.errors import InputError

#: Files to lay over a version of the repository; None removes a file or a folder.
Overlay = Mapping[str, bytes | None]


def overlaid(tree: Tree, overlay: Overlay) -> dict[str, str]:
    """Return the entries that `tree` would have with `overlay`."""
    entries = dict(tree.entries)
    for path, content in overlay.items():
        if content is None:
            entries.pop(path, None)
        else:
            mode = "100755" if entries.get(path, "").startswith("100755") else "100644"
            blob = hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False)
            entries[path] = f"{mode} {blob.hexdigest()}"
    return entries


def check_out(
    snapshot: Snapshot, entries: Mapping[str, str], commit: str | None, mirror: Mirror
) -> None:
    """Check `entries` out as a repository of its own, since tools and tests expect one."""
    repository, root = snapshot.repository, mirror.copy
    root.mkdir(parents=True)
    is_sha256 = len(next(iter(entries.values()), "")) > 64
    git = _new_repository(root, snapshot.objects, is_sha256=is_sha256)
    _copy_history(repository, commit, git)
    rows = (f"{entry}\t{path}" for path, entry in entries.items())
    git.feed(rows, "update-index", "-z", "--index-info")

    # The user's repository knows the filters, such as large-file storage, and the line ends.
    filtering = Git(repository.root, {**snapshot.git.env, "GIT_INDEX_FILE": f"{root}/.git/index"})
    on_disk = _taken_from_disk(snapshot, entries, filtering)
    _write_files(filtering, [path for path in entries if path not in on_disk], snapshot, root)
    mirror.add_files(on_disk)
    for path in snapshot.tree.submodules:
        if path in entries:
            _add_submodule(path, mirror, is_sha256=is_sha256)
    mirror.redirect_links(path for path, entry in entries.items() if entry.startswith("120000"))


def apply_overlay(root: Path, overlay: Overlay) -> None:
    """Write and remove the files of `overlay` in the copy at `root`."""
    for path, content in overlay.items():
        target = root / path
        # A symbolic link could lead back into the user's files.
        if not Path(os.path.realpath(target.parent)).is_relative_to(root):
            continue
        if target.is_symlink() or (content is None and not target.is_dir()):
            target.unlink(missing_ok=True)
        elif content is None:
            shutil.rmtree(target)
        if content is not None:
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(content)
            if content.startswith(b"#!"):
                target.chmod(0o755)


def add_to_index(root: Path, overlay: Overlay) -> None:
    """Stage the overlay's files, since a check may ask git which files there are."""
    written = [path for path, content in overlay.items() if content is not None]
    inside = [path for path in written if (root / path).parent.resolve() == (root / path).parent]
    Git(root).feed(inside, "update-index", "--add", "--replace", "-z", "--stdin")


def _new_repository(root: Path, objects: Path, *, is_sha256: bool) -> Git:
    """Create a repository that borrows `objects`, and writes none there."""
    git = Git(root)
    git.output("init", "-q", "--template=", *(["--object-format=sha256"] if is_sha256 else []))
    (root / ".git/objects/info/alternates").write_bytes(alternates_line(objects))
    return git


def _add_submodule(path: str, mirror: Mirror, *, is_sha256: bool) -> None:
    mirror.add_folder(path)
    if (mirror.origin / path / ".git").exists() and (mirror.copy / path).is_dir():
        users = Repository.containing(mirror.origin / path)
        git = _new_repository(mirror.copy / path, users.common_dir / "objects", is_sha256=is_sha256)
        _copy_history(users, users.head, git)
        git.output("read-tree", users.head or "--empty")


def _copy_history(repository: Repository, commit: str | None, git: Git) -> None:
    """Copy branches, tags and remotes, since a build may take its version from them."""
    git_dir = git.root / ".git"
    if (repository.common_dir / "shallow").is_file():
        shutil.copy(repository.common_dir / "shallow", git_dir)
    refs = repository.git.output("for-each-ref", "--format=%(objectname) %(refname)")
    # Some build tools read this file themselves, and refuse one with no header.
    (git_dir / "packed-refs").write_bytes(b"# pack-refs with: sorted \n" + refs)
    if commit:
        branch = repository.git.ask("symbolic-ref", "-q", "HEAD")
        git.output("update-ref", "--no-deref", branch or "HEAD", commit)
        if branch:
            git.output("symbolic-ref", "HEAD", branch)
    settings = repository.git.attempt("config", "-z", "--get-regexp", r"^remote\..*\.(url|fetch)$")
    for row in os.fsdecode(settings.stdout).split("\0")[:-1]:
        name, _, value = row.partition("\n")
        git.output("config", "--add", "--", name, value)
        # Nothing that runs in the copy may push.
        git.output("config", f"{name.rpartition('.')[0]}.pushurl", os.devnull)


def _taken_from_disk(snapshot: Snapshot, entries: Mapping[str, str], git: Git) -> set[str]:
    """Return the filtered or large files that can come from the work tree instead of git."""
    root, current = snapshot.repository.root, snapshot.tree.entries
    same = [p for p, entry in entries.items() if entry[:3] == "100" and current.get(p) == entry]
    asked = os.fsencode("".join(f"{path}\0" for path in same))
    fields = os.fsdecode(git.output("check-attr", "--stdin", "-z", "filter", send=asked))
    taken = set()
    for path, name in zip(same, fields.split("\0")[2::3], strict=True):
        try:
            size = os.stat(f"{root}/{path}").st_size
        except OSError:
            continue  # Safe: git writes it instead.
        if size > LARGE_FILE or name not in ("unspecified", "unset"):
            taken.add(path)
    return taken


def _write_files(git: Git, paths: Collection[str], snapshot: Snapshot, root: Path) -> None:
    sent = os.fsencode("".join(f"{path}\0" for path in paths))
    command = ("checkout-index", "--force", f"--prefix={root}/", "-z", "--stdin")
    done = git.attempt(*command, send=sent, offline=bool(snapshot.absent))
    if done.exit == 0:
        return
    # Safe: a partial clone lacks what is outside its sparse checkout, and tests there are counted.
    lacking = {path for path in paths if not os.path.lexists(root / path)}
    if not lacking or lacking.difference(snapshot.absent):
        raise InputError(f"git could not write its files: {os.fsdecode(done.stderr).strip()}")
