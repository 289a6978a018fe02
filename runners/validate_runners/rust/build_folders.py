"""Where Cargo builds. Only a plain run in the work tree uses the user's `target/`.

Cargo names a crate's output alike in every copy of a workspace, and compares only the times of
files. A copy that built there would leave the base's code for the user's next `cargo test`.
"""

from __future__ import annotations

import contextlib
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

from validate_core.api import Job, Tree, cache_folder, fingerprint, folder_of, join_path, locked
from validate_runners.rust import toolchain, workspaces

_VARIABLES = ("CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR", "CARGO_BUILD_BUILD_DIR")


@contextlib.contextmanager
def reserved(job: Job, purpose: str = "") -> Iterator[dict[str, str | None]]:
    """Yield the variables that choose a run's build folder. `purpose` is for other flags.

    All copies of a workspace take turns in one folder, so dependencies are built only once.
    """
    run = job.settings
    if not (run.is_copy or purpose):
        yield {}
        return
    root = workspaces.root_of(run.tree, job.check.cwd)
    name = fingerprint(str(run.origin), root, run.is_copy, purpose)
    home = job.out if run.no_cache else cache_folder() / "cargo" / name
    target = home / "target"
    target.mkdir(parents=True, exist_ok=True)
    with locked(home / "lock"):
        if run.is_copy:
            _renew_sources(job)
            # Some tests start `target/debug/…` by that path.
            with contextlib.suppress(OSError):
                (run.root / root / "target").symlink_to(target)
        try:
            yield {**dict.fromkeys(_VARIABLES, str(target)), "CARGO_INCREMENTAL": "0"}
        finally:
            if run.no_cache:
                shutil.rmtree(target, ignore_errors=True)


def _renew_sources(job: Job) -> None:
    """Make the copy's files newer than all that an earlier copy built."""
    for path in job.settings.tree.files:
        with contextlib.suppress(FileNotFoundError):
            os.utime(job.settings.root / path, follow_symlinks=False)


def isolate(origin: Path, copy: Path, env: Mapping[str, str]) -> dict[str, str]:
    """Return the variables that keep a project's own commands out of the user's folders."""
    installed = copy.with_name(".cargo-install")
    search_path = os.pathsep.join([str(installed / "bin"), env.get("PATH", os.defpath)])
    variables = {"CARGO_INSTALL_ROOT": str(installed), "PATH": search_path}
    configs = (file.read_bytes() for file in toolchain.config_files(origin, env))
    is_moved = any(re.search(rb"(target|build)-dir\b", config) for config in configs)
    if is_moved or any(name in env for name in _VARIABLES):
        variables |= dict.fromkeys(_VARIABLES, str(copy / "target"))
    return variables


def copy_lock_files(origin: Path, copy: Path, tree: Tree) -> None:
    """Give the copy the versions that the work tree uses, where git holds no lock file."""
    for manifest in tree.named(workspaces.MANIFEST):
        path = join_path(folder_of(manifest), workspaces.LOCK_FILE)
        if (origin / path).is_file() and not os.path.lexists(copy / path):
            shutil.copyfile(origin / path, copy / path)
