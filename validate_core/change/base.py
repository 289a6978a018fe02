"""Chooses the commit that the change is compared with."""

from __future__ import annotations

import json
import os
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from validate_core.change.branches import USUAL_DEFAULTS, Branch, Branches
from validate_core.change.git import Repository
from validate_core.errors import InputError


@dataclass(frozen=True)
class Base:
    #: The merge base; None before the first commit.
    commit: str | None
    ref: str | None
    #: A note for the report, if this base leaves commits out of the change.
    caveat: str | None = None


def named_base(repository: Repository, name: str) -> Base:
    """Return the merge base with `name`, or with a remote's branch of that name."""
    if _is_commit(repository, name):
        return _merge_base(repository, name, [name])
    return _with_branch(repository, Branches(repository).shared_copies(name), name)


def configured_base(repository: Repository, name: str) -> Base:
    """Like `named_base`, but a branch means its shared copy, not a stale or unpushed one."""
    copies = Branches(repository).shared_copies(name)
    return _with_branch(repository, copies, name) if copies else named_base(repository, name)


def default_base(
    repository: Repository, leaves_a_change: Callable[[Base], bool], since: str | None = None
) -> Base:
    """Return the merge base with a pull request's target, or else with the parent branch."""
    branches = Branches(repository)
    if target := pull_request_target():
        if copies := branches.on_remotes(target)[:1]:
            return _with_branch(repository, copies, target)
        return named_base(repository, target)
    name = _default_branch(repository, branches)
    if name is None or name == repository.branch:
        return _on_default_branch(repository, branches.shared_copies(name) if name else [], since)
    base = _with_branch(repository, branches.shared_copies(name), name)
    if not base.commit:
        return base
    for parent, commit in branches.cut_from(name, base.commit):
        # A branch that holds all of the work is a copy of it, whatever its name.
        if leaves_a_change(Base(commit, parent.label)):
            return Base(commit, parent.label, _left_out(repository, base, parent, commit))
    return base


def pull_request_target() -> str | None:
    """Return the branch or commit that this CI job's change is to be merged into."""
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
    """Return whether `name` is a branch, and neither the current one nor its remote copy."""
    fitting = [b for b in Branches(repository).all if name in (b.name, b.label)]
    return bool(fitting) and all(branch.name != repository.branch for branch in fitting)


def _github_event() -> dict[str, Any]:
    try:
        event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
    except (KeyError, OSError, ValueError):
        # Safe: the base is then found from the branches, as on a person's machine.
        return {}
    return event if isinstance(event, dict) else {}


def _default_branch(repository: Repository, branches: Branches) -> str | None:
    """Return the default branch's name, or None if it can only be the current branch."""
    hosted = _github_event().get("repository") or {}
    if name := os.environ.get("CI_DEFAULT_BRANCH") or hosted.get("default_branch"):
        return name
    heads = branches.heads
    remote = next((r for r in ("origin", "upstream", *sorted(heads)) if r in heads), None)
    pointed = heads.get(remote or "")
    # A clone's origin/HEAD is just the branch that its source had checked out.
    if pointed and (pointed != repository.branch or pointed in USUAL_DEFAULTS):
        return pointed
    usual = [name for name in USUAL_DEFAULTS if branches.has(name)]
    # A local `main` that was made beside the team's `master` is not the default branch.
    shared = [name for name in usual if name != "develop" and branches.on_remotes(name)]
    if not shared and {"main", "master"} <= set(usual) and branches.is_only_a_name("main"):
        return "master"
    if shared or usual:
        return (shared or usual)[0]
    remote = remote or next(iter(branches.remotes), "origin")
    fetched = repository.git.ask("config", "--get-all", f"remote.{remote}.fetch")
    if pointed and fetched and "*" in fetched:
        return pointed
    if (name := repository.git.ask("config", "init.defaultBranch")) and branches.has(name):
        return name
    if not repository.head:
        return None
    is_alone = len(branches.all) <= 1 and not any(branch.remote for branch in branches.all)
    if is_alone and not (fetched and remote == "origin") and not _is_shallow(repository):
        return next((branch.name for branch in branches.all), None)
    raise InputError(
        "can't tell which branch this work is based on, as in a shallow or single-branch clone. "
        f"Fetch it with `{_fetch_command(repository, 'main')}` (or its real name), or name it with "
        "`--base`; `--base HEAD` checks what is uncommitted"
    )


def _on_default_branch(repository: Repository, copies: Sequence[Branch], since: str | None) -> Base:
    """Return the last pushed commit as the base, or `since` if that is earlier."""
    head = repository.head
    base = Base(head, head and "HEAD")
    if head and copies and copies[0].remote:
        base = _with_branch(repository, copies, copies[0].name)
    if since and base.commit:
        start = repository.git.ask("merge-base", base.commit, since)
        if start and start != base.commit:
            return Base(start, start[:10])
    return base


def _left_out(repository: Repository, usual: Base, parent: Branch, commit: str) -> str:
    """Return the note that a base on a parent branch leaves commits out of the change."""
    count = int(repository.git.output("rev-list", "--count", f"{usual.commit}..{commit}", "--"))
    where = "" if parent.remote else ", which is on no remote"
    return (
        f"The base is {parent.label}{where}. That leaves out {count} commit{'s' * (count != 1)} "
        f"that {usual.ref} lacks; `--base {usual.ref}` checks them too."
    )


def _with_branch(repository: Repository, copies: Sequence[Branch], name: str) -> Base:
    if not copies:
        raise InputError(
            f"the base `{name}` is not in this repository: "
            f"run `{_fetch_command(repository, name)}`, or name another with `--base`"
        )
    base = _merge_base(repository, copies[0].label, [copy.ref for copy in copies])
    if len(copies) == 1 or not base.commit:
        return base
    # A fork's copy may be behind the project's.
    for copy in copies:
        if repository.git.ask("merge-base", base.commit, copy.ref) == base.commit:
            return replace(base, ref=copy.label)
    return base


def _merge_base(repository: Repository, label: str, refs: Sequence[str]) -> Base:
    """Return the newest commit that HEAD shares with any of `refs`."""
    git = repository.git
    commit = git.ask("merge-base", "HEAD", *refs)
    if (repository.git_dir / "MERGE_HEAD").exists():
        # What a merge in progress brings in from the base is no part of the change.
        merged = git.ask("merge-base", "MERGE_HEAD", *refs)
        if commit and merged and git.ask("merge-base", commit, merged) == commit:
            commit = merged
    if commit:
        return Base(commit, label)
    if not repository.head:
        return Base(None, None)
    if _is_shallow(repository):
        raise InputError(
            f"this clone is too shallow to hold the merge base with `{label}`: "
            f"run `{_fetch_command(repository, label)}`"
        )
    raise InputError(f"HEAD shares no history with `{label}`: name another base with `--base`")


def _is_commit(repository: Repository, name: str) -> bool:
    question = ("rev-parse", "-q", "--verify", "--end-of-options", f"{name}^{{commit}}")
    return bool(repository.git.ask(*question))


def _fetch_command(repository: Repository, ref: str) -> str:
    remotes = Branches(repository).remotes or ["origin"]
    remote = next((name for name in remotes if ref.startswith(f"{name}/")), remotes[0])
    name = ref.removeprefix(f"{remote}/")
    is_commit = len(name) in (40, 64) and not name.strip("0123456789abcdef")
    refspec = name if is_commit else f"+refs/heads/{name}:refs/remotes/{remote}/{name}"
    depth = ["--unshallow"] if _is_shallow(repository) else []
    return shlex.join(["git", "fetch", *depth, remote, refspec])


def _is_shallow(repository: Repository) -> bool:
    return (repository.common_dir / "shallow").exists()
