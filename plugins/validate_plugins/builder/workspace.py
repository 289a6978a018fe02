"""A profile as a workspace of the pipeline."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from validate_core.api import Bar, Change, Config, InputError, Request, Run, Scope, Tree, Workspace
from validate_plugins.builder.checks import gate_bars, gate_checks, probe_checks
from validate_plugins.builder.model import Profile
from validate_plugins.builder.reading import read_profile


class ProfileWorkspace(Workspace):
    """The guard holds a change to the profile of its base, as it does to validate.yaml."""

    name = "builder"
    sets_status = False
    role: ClassVar[str] = "gates"
    profile: ClassVar[Profile]
    cwd: ClassVar[str]

    _base_tree: Tree | None = None
    _before: Profile | None = None

    @property
    def out(self) -> Path:
        return self.repository.root / ".validate/builder" / self.role

    def scope(self, change: Change) -> Scope:
        self._base_tree, path = change.base_tree, change.old_path(self.profile.path)
        if self.guarded and path and path in change.base_tree:
            try:
                self._before = read_profile(change.base_tree, path)
            except InputError:
                self._before = None  # A change must be able to mend it.
        return super().scope(change)

    def configure(self, config: Config, tree: Tree) -> Config:
        profile = self._in(tree)
        checks = (
            *gate_checks(profile.gates, self.cwd),
            *probe_checks(profile.probes, self.cwd, self.role),
        )
        return replace(config, detect=False, surface=None, checks=checks)

    def bars(self, config: Config, tree: Tree) -> Sequence[Bar]:
        return tuple(gate_bars(self._in(tree).gates))

    def _in(self, tree: Tree) -> Profile:
        return self._before if self._before and tree is self._base_tree else self.profile


def require_observations(run: Run, request: Request) -> None:
    """A sign-off says what was seen, which `--accept` alone does not."""
    manual = {gate.id for gate in run.gates}
    bare = {flag.strip().rstrip("=").lower() for flag in request.accept}
    for note in run.verdict.notes:
        if note.id in manual and note.fingerprint in bare:
            raise InputError(f'say what was observed: --accept "{note.fingerprint}=<what you saw>"')
