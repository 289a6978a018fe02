"""Which commit the change is measured against."""

from __future__ import annotations

import json
import os
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from validate_core.change.git import Repository
from validate_core.errors import InputError

_USUAL_DEFAULTS = ("main", "master", "trunk", "develop")


@dataclass(frozen=True)
class Base:
    #: The merge base; None before the first commit.
    commit: str | None
    ref: str | None


def named_base(repository: Repository, name: str) -> Base:
    """The merge base with `name`, or with the remote's branch of that name."""
    for ref in (name, f"origin/{name}"):
        if repository.git.ask(
            "rev-parse", "-q", "--verify", "--end-of-options", f"{ref}^{{commit}}"
        ):
            return _merge_base(repository, ref)
    raise _missing(repository, name)


def default_base(repository: Repository, since: str | None = None) -> Base:
    """The merge base with the pull request's target in CI, else with the default branch."""
    refs = _branches(repository)
    if target := pull_request_target():
        remote = f"origin/{target}"
        return _merge_base(repository, remote) if remote in refs else named_base(repository, target)
    name = _default_branch(repository, refs)
    if name is None or name == repository.branch:
        if since and (start := repository.git.ask("merge-base", "HEAD", since)):
            return Base(start, start[:10])
        head = repository.head
        return Base(head, head and "HEAD")
    candidates = [ref for ref in (f"origin/{name}", name, f"upstream/{name}") if ref in refs]
    if not candidates:
        raise _missing(repository, name)
    return _merge_base(repository, *candidates)


def pull_request_target() -> str | None:
    """The branch or commit that this CI job's change is to be merged into."""
    merge_group = _github_event().get("merge_group") or {}
    return (
        os.environ.get("GITHUB_BASE_REF")
        or merge_group.get("base_sha")
        or os.environ.get("CI_MERGE_REQUEST_TARGET_BRANCH_SHA")
        or os.environ.get("CI_MERGE_REQUEST_DIFF_BASE_SHA")
        or os.environ.get("CI_MERGE_REQUEST_TARGET_BRANCH_NAME")
        or None
    )


def is_other_branch(repository: Repository, name: str) -> bool:
    """Whether `name` is a branch, and neither the current one nor its copy on a remote."""
    current = repository.branch
    is_own = current is not None and current in (name, name.partition("/")[2])
    refs = _branches(repository)
    return not is_own and (name in refs or f"origin/{name}" in refs)


def _github_event() -> dict[str, Any]:
    try:
        event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
    except (KeyError, OSError, ValueError):
        return {}
    return event if isinstance(event, dict) else {}


def _branches(repository: Repository) -> dict[str, str]:
    """Local and remote branches, each with the branch that it points to, if any."""
    row_format = "--format=%(refname:lstrip=2) %(symref:lstrip=3)"
    rows = repository.git.ask("for-each-ref", row_format, "refs/heads", "refs/remotes") or ""
    return {row.partition(" ")[0]: row.partition(" ")[2] for row in rows.splitlines()}


def _default_branch(repository: Repository, refs: Mapping[str, str]) -> str | None:
    """Its name; None if the current branch is the only one that there can be."""
    hosted = _github_event().get("repository") or {}
    if name := os.environ.get("CI_DEFAULT_BRANCH") or hosted.get("default_branch"):
        return name
    current, pointed = repository.branch, refs.get("origin/HEAD")
    # A clone's origin/HEAD is just the branch that its source had checked out.
    if pointed and (pointed != current or pointed in _USUAL_DEFAULTS):
        return pointed
    for name in _USUAL_DEFAULTS:
        if name in refs or f"origin/{name}" in refs:
            return name
    fetched = repository.git.ask("config", "--get-all", "remote.origin.fetch")
    if pointed and fetched and "*" in fetched:
        return pointed
    if (usual := repository.git.ask("config", "init.defaultBranch")) in refs:
        return usual
    if not repository.head:
        return None
    if not fetched and len(refs) <= 1 and not _is_shallow(repository):
        return next(iter(refs), None)
    raise InputError(
        "can't tell which branch this work is based on, as in a shallow or single-branch clone. "
        f"Fetch it with `{_fetch_command(repository, 'main')}` (or its real name), or name it with "
        "`--base`; `--base HEAD` checks what is uncommitted"
    )


def _merge_base(repository: Repository, ref: str, *same_branch: str) -> Base:
    """With several copies of one branch, the newest commit that HEAD shares with any."""
    git = repository.git
    commit = git.ask("merge-base", "HEAD", ref, *same_branch)
    if (repository.git_dir / "MERGE_HEAD").exists():
        # What a merge in progress brings in from the base is no part of the change.
        merged = git.ask("merge-base", "MERGE_HEAD", ref, *same_branch)
        if commit and merged and git.ask("merge-base", commit, merged) == commit:
            commit = merged
    if commit:
        return Base(commit, ref)
    if not repository.head:
        return Base(None, None)
    if _is_shallow(repository):
        raise InputError(
            f"this clone is too shallow to hold the merge base with `{ref}`: "
            f"run `{_fetch_command(repository, ref)}`"
        )
    raise InputError(f"HEAD shares no history with `{ref}`: name another base with `--base`")


def _missing(repository: Repository, name: str) -> InputError:
    return InputError(
        f"the base `{name}` is not in this repository: run `{_fetch_command(repository, name)}`, "
        "or name another with `--base`"
    )


def _fetch_command(repository: Repository, ref: str) -> str:
    name = ref.removeprefix("origin/")
    is_commit = len(name) in (40, 64) and not name.strip("0123456789abcdef")
    refspec = name if is_commit else f"+refs/heads/{name}:refs/remotes/origin/{name}"
    depth = ["--unshallow"] if _is_shallow(repository) else []
    return shlex.join(["git", "fetch", *depth, "origin", refspec])


def _is_shallow(repository: Repository) -> bool:
    return (repository.common_dir / "shallow").exists()
