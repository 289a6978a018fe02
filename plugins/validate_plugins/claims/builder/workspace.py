"""A profile as a workspace of the pipeline."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from validate_core.api import Bar, Change, Config, InputError, Request, Run, Scope, Tree
from validate_plugins.claims.builder.checks import gate_bars, gate_checks, probe_checks
from validate_plugins.claims.builder.model import Profile
from validate_plugins.claims.builder.profile_parser import read_profile
from validate_plugins.claims.workspace import ClaimsWorkspace, read_at_base


class ProfileWorkspace(ClaimsWorkspace):
    """The guard holds a change to the profile of its base, as it does to validate.yaml."""

    name = "builder"
    role: ClassVar[str] = "gates"
    profile: ClassVar[Profile]
    cwd: ClassVar[str]

    _base_tree: Tree | None = None
    _before: Profile | None = None

    @property
    def out(self) -> Path:
        return self.repository.root / ".validate/builder" / self.role

    def scope(self, change: Change) -> Scope:
        self._base_tree = change.base_tree
        self._before = (
            read_at_base(change, self.profile.path, read_profile) if self.guarded else None
        )
        return super().scope(change)

    def configure(self, config: Config, tree: Tree) -> Config:
        profile = self._profile_in(tree)
        checks = (
            *gate_checks(profile.gates, self.cwd),
            *probe_checks(profile.probes, self.cwd, self.role),
        )
        return replace(config, detect=False, surface=None, checks=checks)

    def bars(self, config: Config, tree: Tree) -> Sequence[Bar]:
        return tuple(gate_bars(self._profile_in(tree).gates))

    def _profile_in(self, tree: Tree) -> Profile:
        return self._before if self._before and tree is self._base_tree else self.profile


def require_observations(run: Run, request: Request) -> None:
    """A sign-off says what was seen, which `--accept` alone does not."""
    manual = {gate.id for gate in run.gates}
    bare = {flag.strip().rstrip("=").lower() for flag in request.accept}
    for note in run.verdict.notes:
        if note.id in manual and note.fingerprint in bare:
            raise InputError(f'say what was observed: --accept "{note.fingerprint}=<what you saw>"')
