"""What every command starts from: the repository, its workspace, its content and its change."""

from __future__ import annotations

import contextlib
import functools
import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from validate_core.change import base as bases
from validate_core.change.diff import Change
from validate_core.change.git import Repository
from validate_core.change.snapshot import OwnFiles, Snapshot
from validate_core.change.tree import Tree
from validate_core.config import stray_settings
from validate_core.config.validate_yaml import CONFIG_NAMES, read_config
from validate_core.errors import Halt, InputError
from validate_core.host.interfaces import PlanContext
from validate_core.host.registry import PLUGIN_FAULTS, Host, describe_fault, installed
from validate_core.masking.secrets import mask_variables
from validate_core.outputs import aside, known_folders, lifecycle
from validate_core.records.check import Config
from validate_core.records.finding import Finding, fingerprint
from validate_core.records.run import Request
from validate_core.system.leftovers import SCRATCH_PREFIX, track_run
from validate_core.system.processes import pass_variables
from validate_core.system.state import locked
from validate_core.workspace import Workspace


class Session:
    """One command's view of a repository. Each part is computed on first use."""

    def __init__(
        self, request: Request, repository: Repository, temp_dir: Path, kind: type[Workspace] | None
    ) -> None:
        self.request = request
        self.repository = repository
        self.temp_dir = temp_dir
        self.host: Host = installed()
        self._workspace_class = kind
        #: What the plan should say about how the base was chosen.
        self.notes: list[str] = []

    @functools.cached_property
    def workspace(self) -> Workspace:
        for kind in [self._workspace_class] if self._workspace_class else self.host.workspaces:
            with self._plugin_errors(kind.name):
                if found := kind.open(self.request, self.repository):
                    return found
        if self.request.epic:
            raise InputError("--epic needs a plugin that knows epics, and none applies here")
        return Workspace(self.request, self.repository)

    @functools.cached_property
    def snapshot(self) -> Snapshot:
        return Snapshot(self.repository, self.temp_dir, self.own_files, self._byproducts())

    @functools.cached_property
    def own_files(self) -> OwnFiles:
        own = known_folders.own_files(self.repository, self.request.out)
        for kind in self._workspace_classes:
            with self._plugin_errors(kind.name):
                own += kind.own_files(self.repository)
        return own

    @functools.cached_property
    def config(self) -> Config:
        config = self.config_of(self.snapshot.tree)
        mask_variables(config.secrets, trusted=False)
        return config

    def config_of(self, tree: Tree) -> Config:
        return self.workspace.configure(read_config(tree), tree)

    @functools.cached_property
    def change(self) -> Change:
        self.refuse_stray_settings()
        named = self.request.base
        base = bases.named_base(self.repository, named) if named else self.default_base
        change = self._change_against(base)
        # Safe: a config that can't be read names no secrets, and the guard answers for it.
        with contextlib.suppress(InputError):
            is_edited = any(path.lower() in CONFIG_NAMES for path in change.paths)
            at_base = read_config(change.base_tree) if is_edited else self.config
            mask_variables(at_base.secrets, trusted=True)
            self._pass_variables(at_base)
        return change

    def _pass_variables(self, at_base: Config) -> None:
        """Hand on the tokens that the base names too: a change can't help itself to one."""
        pass_variables(name for name in self.config.pass_env if name in at_base.pass_env)
        if added := [name for name in self.config.pass_env if name not in at_base.pass_env]:
            self.notes.append(f"`pass_env: {', '.join(added)}` counts once the base has it.")

    @functools.cached_property
    def default_base(self) -> bases.Base:
        """The base of a run that has no `--base`."""
        if self.config.base:
            return self._configured_base(self.config.base)
        return bases.default_base(self.repository, self._leaves_a_change, self.request.since)

    @property
    def chosen_base(self) -> str | None:
        """The ref that `--base` named, unless a run without it would check the same change."""
        if self.request.base:
            # Safe: where no default can be found, the one that was named is reported.
            with contextlib.suppress(InputError):
                if self.default_base.commit == self.change.base:
                    return None
        return self.request.base

    @property
    def findings(self) -> Sequence[Finding]:
        """A note on a base that leaves commits out, so that none are hidden in silence."""
        base = None if self.request.base else self.default_base
        if not (base and base.caveat):
            return ()
        mark = fingerprint("base", base.ref)
        return [Finding("base-chosen", "base", base.caveat, ".", mark, blocks=False)]

    def refuse_stray_settings(self) -> None:
        """Raise InputError for a config or lens in the current folder that would not be used."""
        for path in stray_settings.settings_below_root(self.repository, self.request.folder):
            if self.repository.root / path == self.request.manifest:
                continue
            bars = self.workspace.bars(self.config, self.snapshot.tree)
            is_named = path in (self.config.quality, self.config.measure)
            if not (is_named or any(bar.location.startswith(f"{path}:") for bar in bars)):
                raise stray_settings.refusal(path)

    @property
    def whole(self) -> bool:
        return self.request.everything or not self.change.files

    @property
    def scoped(self) -> bool:
        """True if the base has `regression: scoped` too: a change can't excuse its own tests."""
        if self.config.regression != "scoped" or self.whole:
            return False
        try:
            return self.config_of(self.change.base_tree).regression == "scoped"
        except InputError:
            # Safe: the whole suite then runs.
            return False

    def plan_context(self, tree: Tree, config: Config, wanted: frozenset[str]) -> PlanContext:
        root, always_audit = self.repository.root, self.workspace.always_audit
        return PlanContext(root, tree, self.change, config, wanted, self.whole, always_audit)

    @property
    def staging(self) -> Path:
        """The folder that is written to in place of the output folder within `hiding_own_files`."""
        return self.temp_dir / "out"

    def published(self, staged: Path) -> str:
        """Return the path that reports show for a file in `staging`, once it has been moved."""
        return self.repository.display(self.workspace.out / staged.relative_to(self.staging))

    def hiding_own_files(self) -> contextlib.AbstractContextManager[None]:
        """Keep our files out of the work tree, where the project's tools would read them."""
        records: list[Path] = []
        for kind in self._workspace_classes:
            with self._plugin_errors(kind.name):
                records += kind.records(self.repository)
        return lifecycle.hiding_own_files(
            self.repository, self.workspace.out, self.staging, records
        )

    def recording_outputs(self) -> contextlib.AbstractContextManager[None]:
        """Record as ours what the block writes to the output folder."""
        return lifecycle.recording_outputs(self.repository, self.workspace.out)

    @property
    def _workspace_classes(self) -> list[type[Workspace]]:
        return [*self.host.workspaces, *([self._workspace_class] if self._workspace_class else [])]

    def _change_against(self, base: bases.Base) -> Change:
        return Change(self.snapshot, base.commit, base.ref)

    def _leaves_a_change(self, base: bases.Base) -> bool:
        return bool(self._change_against(base).files)

    def _configured_base(self, name: str) -> bases.Base:
        """Return the base for `base: name` in validate.yaml, unless the change may not choose it.

        A change could hide itself by setting `base` to its own commits.
        """
        named = bases.configured_base(self.repository, name)
        try:
            usual = bases.default_base(self.repository, self._leaves_a_change)
        except InputError:
            # Safe: with no default branch to hold it against, the verdict says so.
            caveat = f"The base is {named.ref}, by validate.yaml; no default branch confirms it."
            return replace(named, caveat=caveat)
        if not self._sets_base(usual, name):
            return named
        if usual.commit == named.commit:
            return usual
        said = f"This change sets `base: {name}` itself"
        may_choose = bases.is_other_branch(self.repository, name) and self._leaves_a_change(named)
        if may_choose and not bases.pull_request_target():
            if not self._sets_base(named, name):
                said = f"{named.ref} sets `base: {name}`"
            return replace(named, caveat=f"{said}; without it the base would be {usual.ref}.")
        self.notes.append(f"{said}, so it is measured against {usual.ref}.")
        return usual

    def _sets_base(self, base: bases.Base, name: str) -> bool:
        """Return whether `base: name` is new since `base`."""
        try:
            return read_config(self._change_against(base).base_tree).base != name
        except InputError:
            # Safe: a config that can't be read vouches for nothing.
            return True

    @contextlib.contextmanager
    def _plugin_errors(self, plugin: str) -> Iterator[None]:
        """Mark `plugin` as broken if the block raises. A run then gives it an `error` record."""
        try:
            yield
        except (InputError, Halt):
            raise
        except PLUGIN_FAULTS as error:
            self.host.broken[plugin] = describe_fault(error)

    def _byproducts(self) -> Sequence[str]:
        patterns: list[str] = []
        for name, runner in self.host.runners.items():
            with self._plugin_errors(name):
                patterns += runner.byproducts(self.repository.root)
        return list(dict.fromkeys(patterns))


@contextlib.contextmanager
def open_session(
    request: Request,
    kind: type[Workspace] | None = None,
    *,
    lock: bool = False,
    on_wait: Callable[[], None] = lambda: None,
) -> Iterator[Session]:
    """Yield a session. `lock` takes the work tree's lock, and calls `on_wait` if it is held."""
    repository = Repository.containing(request.folder)
    with contextlib.ExitStack() as stack:
        if lock:
            if os.environ.get("VALIDATE_ROOT") == str(repository.root):
                raise InputError(
                    "a check can't start a run in the repository that is being checked"
                )
            stack.enter_context(locked(repository.state_dir / "run.lock", on_wait))
        folder = tempfile.TemporaryDirectory(prefix=SCRATCH_PREFIX, ignore_cleanup_errors=True)
        temp_dir = Path(stack.enter_context(folder)).resolve()
        if lock:
            stack.enter_context(track_run(repository.state_dir / "running.json", temp_dir))
            # A run that was killed has left them there.
            aside.put_back(repository)
        try:
            yield Session(request, repository, temp_dir, kind)
        except SystemExit as error:
            raise InputError(f"a plugin tried to end the run: {describe_fault(error)}") from None
