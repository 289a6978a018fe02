"""Finding Cargo, and what its answers depend on outside the repository."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path

from validate_core.api import Job, join_path, programs
from validate_runners.rust import workspaces

INSTALL = "install Rust from https://rustup.rs"


def cache_key(job: Job) -> str | None:
    """Return None if the build uses a folder outside the repository."""
    rustc, tree = job.which("rustc"), job.settings.tree
    root = workspaces.root_of(tree, job.check.cwd)
    if not rustc or any(map(workspaces.is_outside, workspaces.used_folders(tree, root))):
        return None
    # The folder decides which toolchain rustup picks.
    version = job.ask([rustc, "-vV"])
    if version.exit:
        return None
    lock_path = join_path(root, workspaces.LOCK_FILE)
    lock = job.settings.origin / lock_path
    untracked = lock.read_bytes() if lock_path not in tree and lock.is_file() else b""
    configs = map(programs.file_signature, config_files(job.settings.origin / root, job.env))
    return "\n".join([version.text, hashlib.sha256(untracked).hexdigest(), *configs])


def config_files(folder: Path, env: Mapping[str, str]) -> list[Path]:
    """Return the files with Cargo's own settings that apply in a folder."""
    home = Path(env.get("CARGO_HOME") or os.path.expanduser("~/.cargo"))
    folders = [*(each / ".cargo" for each in (folder, *folder.parents)), home]
    files = (each / name for each in folders for name in ("config.toml", "config"))
    return [file for file in files if os.path.isfile(file)]


def lock_flags(job: Job, words: list[str]) -> list[str]:
    """Return what to add to `words` to keep Cargo from rewriting a tracked lock file."""
    tree = job.settings.tree
    is_tracked = join_path(workspaces.root_of(tree, job.check.cwd), workspaces.LOCK_FILE) in tree
    is_needed = is_tracked and not job.settings.is_copy
    return ["--locked"] if is_needed and {"--locked", "--frozen"}.isdisjoint(words) else []
