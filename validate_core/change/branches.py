"""A repository's branches: which is the default, and which one the work was cut from."""

from __future__ import annotations

import functools
import re
from collections.abc import Sequence
from typing import NamedTuple

from validate_core.change.git import Repository

USUAL_DEFAULTS = ("main", "master", "trunk", "develop")
# Git doesn't record where a branch began, and only a name tells a team's line from a topic.
_LONG_LIVED = re.compile(
    r"main|master|trunk|dev|devel|develop|development|next|staging|integration|stable"
    r"|(releases?|stable|support|maint|maintenance)[/-].+|v?\d+(\.\d+)*\.(\d+|x)"
)
_MADE_HERE = ("commit", "cherry-pick", "revert", "am:")


class Branch(NamedTuple):
    #: None for a local branch.
    remote: str | None
    name: str

    @property
    def label(self) -> str:
        return f"{self.remote}/{self.name}" if self.remote else self.name

    @property
    def ref(self) -> str:
        """In full, since a tag or a local branch may be named `origin/main` too."""
        return f"refs/{'remotes' if self.remote else 'heads'}/{self.label}"


class Branches:
    def __init__(self, repository: Repository) -> None:
        self._git = repository.git
        self._current = repository.branch
        self.all: set[Branch] = set()
        #: The branch that each remote's HEAD names.
        self.heads: dict[str, str] = {}
        self._tracked: dict[str, Branch] = {}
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
        """With the likeliest home of the project first."""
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
        """The copies of a branch that the team has. The local one counts if there is no other.

        A local copy may be stale or hold unpushed commits, and so may a backup or a deploy target.
        """
        copies, tracked = self.on_remotes(name), self.tracked_by(name)
        home = tracked.remote if tracked in copies and tracked else "origin"
        if chosen := [copy for copy in copies if copy.remote in (home, "upstream")] or copies:
            return chosen
        if tracked and tracked.remote and _LONG_LIVED.fullmatch(tracked.name):
            return [tracked]
        return [Branch(None, name)] if Branch(None, name) in self.all else []

    def cut_from(self, default: str, start: str) -> tuple[Branch, str] | None:
        """The branch that the work left later than it left `default` at `start`, and where."""
        candidates = self._possible_parents(default)
        if not candidates:
            return None
        ours = self._git.output("rev-list", "--topo-order", "HEAD", f"^{start}", "--").decode()
        age = {commit: number for number, commit in enumerate(ours.split())}
        made_here = self._made_here()
        found = []
        for branch, line in self._lines(candidates, start).items() if age else ():
            # That a branch has since taken in some of the work doesn't make it the work's base.
            taken = [number for number, commit in enumerate(line, 1) if commit in made_here]
            shared = [commit for commit in line[max(taken, default=0) :] if commit in age]
            found += [(branch, shared[0])] if shared else []
        return min(found, key=lambda pair: age[pair[1]], default=None)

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
        return [branch for branch in found if branch.name not in (default, self._current)]

    def _is_someone_elses(self, branch: Branch) -> bool:
        """A topic branch that was pushed from here is more of the same unmerged work."""
        pushes = (said for _, said in self._reflog(branch) if said == "update by push")
        return branch.remote is not None and not any(pushes)

    def _made_here(self) -> set[str]:
        """The commits that were made on the current branch."""
        entries = self._reflog(Branch(None, self._current)) if self._current else []
        return {commit for commit, said in entries if said.startswith(_MADE_HERE)}

    def _reflog(self, branch: Branch) -> list[tuple[str, str]]:
        # Safe: with no reflog the base is shown all the same, as a note on the verdict.
        rows = self._git.ask(
            "log", "-g", "--no-show-signature", "--format=%H %gs", branch.ref, "--"
        )
        return [(row.partition(" ")[0], row.partition(" ")[2]) for row in (rows or "").split("\n")]

    def _lines(self, branches: Sequence[Branch], start: str) -> dict[Branch, list[str]]:
        """Each one's own commits since `start`, newest first, without what was merged into it."""
        refs = [branch.ref for branch in branches]
        tips = self._git.output("rev-parse", *refs).decode().split()
        rows = self._git.output("rev-list", "--first-parent", "--parents", *tips, f"^{start}", "--")
        parents = {ids[0]: ids[1:2] for ids in map(str.split, rows.decode().splitlines())}
        lines: dict[Branch, list[str]] = {}
        for branch, commit in zip(branches, tips, strict=True):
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
