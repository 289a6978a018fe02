"""A repository's branches: which is the default, and which one the work was cut from."""

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Mapping
from typing import NamedTuple

from validate_core.change.git import Repository

USUAL_DEFAULTS = ("main", "master", "trunk", "develop")
# Git doesn't record where a branch began, and only its name tells a shared one from a topic.
_LONG_LIVED = re.compile(
    r"main|master|trunk|dev|devel|develop|development|next|staging|integration|stable"
    r"|(releases?|stable|support|maint|maintenance)[/-].+|v?\d+(\.\d+)*\.(\d+|x)"
)
# Unfinished work is often pushed to these, to try it.
_TRIAL_BRANCHES = ("staging", "integration")
# The messages in git's reflog.
_MADE_HERE = re.compile(r"commit|cherry-pick|revert|am:|.*: Merge made by")
_REBASED = re.compile(r".* onto ([0-9a-f]{40,})")
_PUSHED = "update by push"
_POINTED = "branch: "


class Branch(NamedTuple):
    #: None for a local branch.
    remote: str | None
    name: str

    @property
    def label(self) -> str:
        return f"{self.remote}/{self.name}" if self.remote else self.name

    @property
    def ref(self) -> str:
        """The full ref, since a tag or a local branch may be named `origin/main` too."""
        return f"refs/{'remotes' if self.remote else 'heads'}/{self.label}"


class Branches:
    def __init__(self, repository: Repository) -> None:
        self._git = repository.git
        self._current = repository.branch
        self.all: set[Branch] = set()
        #: The branch that each remote's HEAD names.
        self.heads: dict[str, str] = {}
        self._tracked: dict[str, Branch] = {}
        self._reflogs: dict[Branch, list[tuple[str, str]]] = {}
        row_format = "--format=%(refname) %(symref) %(upstream)"
        rows = self._git.output("for-each-ref", row_format, "refs/heads", "refs/remotes")
        for row in rows.decode("utf-8", "surrogateescape").split("\n")[:-1]:
            ref, target, upstream = row.split(" ")
            branch = self._parse(ref)
            if branch.remote and branch.name == "HEAD":
                if target:
                    self.heads[branch.remote] = self._parse(target).name
                continue
            self.all.add(branch)
            if upstream:
                self._tracked[branch.name] = self._parse(upstream)

    @functools.cached_property
    def remotes(self) -> list[str]:
        """The remotes, with the likeliest home of the project first."""
        names = (self._git.ask("remote") or "").split("\n")
        return sorted(filter(None, names), key=_rank)

    def has(self, name: str) -> bool:
        return any(branch.name == name for branch in self.all)

    def tracked_by(self, name: str | None) -> Branch | None:
        tracked = self._tracked.get(name or "")
        return tracked if tracked in self.all else None

    def on_remotes(self, name: str) -> list[Branch]:
        found = [branch for branch in self.all if branch.remote and branch.name == name]
        return sorted(found, key=lambda branch: _rank(branch.remote or ""))

    def shared_copies(self, name: str) -> list[Branch]:
        """Return the copies of a branch that the team shares, or else the local one.

        A local copy may be stale or hold unpushed commits, and so may a backup or a deploy target.
        """
        copies, tracked = self.on_remotes(name), self.tracked_by(name)
        home = tracked.remote if tracked in copies and tracked else "origin"
        if chosen := [copy for copy in copies if copy.remote in (home, "upstream")] or copies:
            return chosen
        if tracked and tracked.remote and _LONG_LIVED.fullmatch(tracked.name):
            return [tracked]
        return [Branch(None, name)] if Branch(None, name) in self.all else []

    def is_only_a_name(self, name: str) -> bool:
        """Return whether a local branch was only ever pointed at commits, and got none itself."""
        entries = self._reflog(Branch(None, name))
        return bool(entries) and all(message.startswith(_POINTED) for _, message in entries)

    def cut_from(self, default: str, start: str) -> list[tuple[Branch, str]]:
        """Return the branches that the work forked from since `start`, latest first.

        Each comes with the commit of the fork. `start` is the merge base with `default`.
        """
        tips = {b: tip for b in self._possible_parents(default) if (tip := self._own_tip(b))}
        if not tips:
            return []
        ours = self._git.output("rev-list", "--topo-order", "HEAD", f"^{start}", "--").decode()
        age = {commit: number for number, commit in enumerate(ours.split())}
        if not age:
            return []
        made_here = self._made_here()
        found = []
        for branch, line in self._first_parent_commits(tips, start).items():
            if branch.name in _TRIAL_BRANCHES and not self._was_started_from(branch):
                # A fresh clone has no reflog to say which commits are the work's.
                copies = self.on_remotes(self._current or "")
                if any(self._git.ask("rev-parse", copy.ref) in line for copy in copies):
                    continue
            # That a branch has since taken in some of the work doesn't make it the work's base.
            taken = [number for number, commit in enumerate(line, 1) if commit in made_here]
            shared = [commit for commit in line[max(taken, default=0) :] if commit in age]
            if shared:
                found.append((branch, shared[0]))
        return sorted(found, key=lambda pair: age[pair[1]])

    def _possible_parents(self, default: str) -> list[Branch]:
        tracked = self.tracked_by(self._current)
        found: list[Branch] = []
        if tracked and _LONG_LIVED.fullmatch(tracked.name):
            found += [tracked] if tracked.remote else self.shared_copies(tracked.name)
        elif tracked and tracked.name != self._current and self._is_someone_elses(tracked):
            found.append(tracked)
        # A release branch shares `develop`'s commits, and is not its parent.
        if not _LONG_LIVED.fullmatch(self._current or ""):
            names = {branch.name for branch in self.all if _LONG_LIVED.fullmatch(branch.name)}
            found += [copy for name in sorted(names) for copy in self.shared_copies(name)]
        if self.on_remotes(default):
            # The team has a remote, so a branch that is only here holds unpushed work.
            found = [branch for branch in found if branch.remote]
        return [branch for branch in found if branch.name not in (default, self._current)]

    def _is_someone_elses(self, branch: Branch) -> bool:
        """Return whether it is a remote branch that this clone never pushed to."""
        pushes = (message for _, message in self._reflog(branch) if message == _PUSHED)
        return branch.remote is not None and not any(pushes)

    def _was_started_from(self, branch: Branch) -> bool:
        messages = [f"branch: Created from {name}" for name in (branch.label, branch.ref)]
        is_named = any(
            message in messages for _, message in self._reflog(Branch(None, self._current or ""))
        )
        return is_named or branch == self.tracked_by(self._current)

    def _own_tip(self, branch: Branch) -> str | None:
        """Return the branch's tip before this clone moved it to another branch's commits."""
        if branch.remote and self._was_started_from(branch):
            return self._git.ask("rev-parse", branch.ref)
        local = self._reflog(Branch(None, branch.name))
        its_own = {commit for commit, message in local if not message.startswith(_POINTED)}
        moves = 0
        for commit, message in self._reflog(branch):
            if commit in its_own or not message.startswith((_PUSHED, _POINTED)):
                break
            moves += 1
        then = f"{branch.ref}@{{{moves}}}" if moves else branch.ref
        return self._git.ask("rev-parse", "-q", "--verify", then)

    def _made_here(self) -> set[str]:
        """Return the commits that were made on the current branch, also by a rebase."""
        entries = self._reflog(Branch(None, self._current or ""))
        made = {commit for commit, message in entries if _MADE_HERE.match(message)}
        for (commit, message), (before, _) in itertools.pairwise(entries):
            if rebased := _REBASED.fullmatch(message):
                new = self._git.ask("rev-list", commit, f"^{rebased[1]}", f"^{before}", "--")
                made.update((new or "").split())
        return made

    def _reflog(self, branch: Branch) -> list[tuple[str, str]]:
        """Return each commit that the branch was moved to, with git's reason, newest first."""
        if branch in self.all and branch not in self._reflogs:
            arguments = ("log", "-g", "--no-show-signature", "--format=%H %gs", branch.ref, "--")
            # Safe: a base that leaves no change is passed over, and any other is in a note.
            rows = filter(None, (self._git.ask(*arguments) or "").split("\n"))
            self._reflogs[branch] = [row.partition(" ")[::2] for row in rows]
        return self._reflogs.get(branch, [])

    def _first_parent_commits(
        self, tips: Mapping[Branch, str], start: str
    ) -> dict[Branch, list[str]]:
        """Return each branch's commits since `start`, newest first, less those merged in."""
        arguments = ("rev-list", "--first-parent", "--parents", *tips.values(), f"^{start}", "--")
        rows = self._git.output(*arguments)
        parents = {ids[0]: ids[1:2] for ids in map(str.split, rows.decode().splitlines())}
        lines: dict[Branch, list[str]] = {}
        for branch, commit in tips.items():
            lines[branch] = []
            while commit in parents:
                lines[branch].append(commit)
                commit = next(iter(parents[commit]), "")
        return lines

    def _parse(self, ref: str) -> Branch:
        if not ref.startswith("refs/remotes/"):
            return Branch(None, ref.removeprefix("refs/heads/"))
        label = ref.removeprefix("refs/remotes/")
        # A remote's name may hold a slash.
        known = self.remotes if label.count("/") > 1 else []
        fitting = [name for name in known if label.startswith(f"{name}/")]
        remote = max(fitting, key=len, default=label.partition("/")[0])
        return Branch(remote, label.removeprefix(f"{remote}/"))


def _rank(remote: str) -> tuple[bool, bool, str]:
    return remote != "origin", remote != "upstream", remote
