"""Loads the plugins, and keeps one that breaks from taking the run with it."""

from __future__ import annotations

import functools
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pluggy

from validate_core.errors import InputError
from validate_core.host import hooks
from validate_core.host.entry_points import entry_points
from validate_core.lazy import lazy_imports
from validate_core.system import processes

with lazy_imports():
    import traceback
    from importlib import metadata

if TYPE_CHECKING:
    import click

    from validate_core.host.analyses import Analysis
    from validate_core.host.interfaces import GuardRule, Reader, Reporter, Runner
    from validate_core.host.languages import Language
    from validate_core.host.measures import Measure
    from validate_core.tools.definition import Tool
    from validate_core.workspace import Workspace

#: What a plugin may throw. `sys.exit(0)` in one must not end the run with a pass.
PLUGIN_FAULTS = (Exception, SystemExit)
KINDS = (
    *("runners", "languages", "tools", "measures", "analyses"),
    *("readers", "reporters", "guard_rules", "workspaces", "commands"),
)


@dataclass(frozen=True)
class Plugin:
    name: str
    distribution: str
    version: str


def describe_fault(error: BaseException) -> str:
    """Return an exception and the line that raised it, without a traceback."""
    if isinstance(error, InputError) and error.path:
        # It already cites the line at fault, as for a tool's definition.
        return str(error)
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} ({frame.filename}:{frame.lineno})"


def _import_hint(error: BaseException) -> str:
    """Return a hint for a plugin that failed to load because validate runs in its folder."""
    name = error.name if isinstance(error, ModuleNotFoundError) else None
    if not (name and (os.path.isdir(name) or os.path.isfile(f"{name}.py"))):
        return ""
    return ". validate imports nothing from the folder that it runs in: move the plugin to `src/`"


def _extending(language: Language, fallback: Language) -> Language:
    """Return `language`, with the fallback's value for each member that it does not define."""
    bases = (type(language), type(fallback))
    both: type[Language] = type(bases[0].__name__, bases, {"is_fallback": False})
    extended = object.__new__(both)
    vars(extended).update(vars(language))
    return extended


def _over_fallback(kind: str, *rivals: tuple[str, Any]) -> tuple[str, Any] | None:
    """Return which of two plugins' items of one name counts, if just one is a fallback."""
    fallbacks = [item for _, item in rivals if getattr(item, "is_fallback", False)]
    if kind not in ("languages", "runners", "measures") or len(fallbacks) != 1:
        return None
    plugin, item = next(rival for rival in rivals if rival[1] is not fallbacks[0])
    return plugin, _extending(item, fallbacks[0]) if kind == "languages" else item


class Host:
    def __init__(self) -> None:
        self._manager = pluggy.PluginManager("validate")
        self._manager.add_hookspecs(hooks)
        self._entries = entry_points()
        self._registered: dict[str, dict[str, tuple[str, Any]]] = {}
        #: Why each broken plugin failed. A run turns each into an `error` record.
        self.broken: dict[str, str] = {}
        #: Why the plugins can't be used together. It stops all but the lookup of a command, so
        #: that the command can answer in its own way: to an agent, a hook's exit 2 means "block".
        self.refusal: InputError | None = None
        for entry in self._entries:
            try:
                plugin = entry.load()
            except PLUGIN_FAULTS as error:
                self.broken[entry.name] = describe_fault(error) + _import_hint(error)
                continue
            try:
                self._register(entry.name, plugin)
            except InputError as error:
                self.refusal = self.refusal or error
                if self._manager.get_plugin(entry.name) is plugin:
                    self._manager.unregister(name=entry.name)

    @property
    def plugins(self) -> Sequence[Plugin]:
        described = (
            (entry.name, metadata.Distribution.at(entry.metadata)) for entry in self._entries
        )
        return [Plugin(name, each.name, each.version) for name, each in described]

    @functools.cached_property
    def runners(self) -> Mapping[str, Runner]:
        return {runner.name: runner for runner in self._all_of("runners")}

    @functools.cached_property
    def languages(self) -> Mapping[str, Language]:
        return {each.name: each for each in self._all_of("languages")}

    @functools.cached_property
    def tools(self) -> Mapping[str, Tool]:
        return {each.name: each for each in self._all_of("tools")}

    @functools.cached_property
    def measures(self) -> Mapping[str, Measure]:
        return {each.name: each for each in self._all_of("measures")}

    @functools.cached_property
    def analyses(self) -> Mapping[str, Analysis]:
        return {each.name: each for each in self._all_of("analyses")}

    @property
    def readers(self) -> Sequence[Reader]:
        return self._all_of("readers")

    @property
    def reporters(self) -> Sequence[Reporter]:
        return self._all_of("reporters")

    @property
    def guard_rules(self) -> Sequence[GuardRule]:
        return self._all_of("guard_rules")

    @property
    def workspaces(self) -> Sequence[type[Workspace]]:
        return self._all_of("workspaces")

    @property
    def commands(self) -> Sequence[click.Command]:
        """The plugins' commands, even after a refusal. A name that two claim is left out."""
        return [command for _, command in self._collected("commands").values()]

    def registered(self, kind: str) -> Mapping[str, tuple[str, Any]]:
        """Return each item of one kind by its name, with the plugin that registered it."""
        found = self._collected(kind)
        if self.refusal:
            raise self.refusal
        return found

    def _collected(self, kind: str) -> Mapping[str, tuple[str, Any]]:
        if kind not in self._registered:
            self._registered[kind] = self._collect(kind)
        return self._registered[kind]

    def _all_of(self, kind: str) -> list[Any]:
        return [item for _, item in self.registered(kind).values()]

    def _register(self, name: str, plugin: object) -> None:
        processes.withhold_variables(getattr(plugin, "validate_private_variables", ()))
        needed = getattr(plugin, "validate_api_version", hooks.API_VERSION)
        if needed != hooks.API_VERSION:
            raise InputError(
                f"the plugin `{name}` needs version {needed} of the plugin API, and this validate "
                f"has version {hooks.API_VERSION}: upgrade one of them, or uninstall the plugin"
            )
        if self._manager.has_plugin(name):
            raise InputError(f"two installed plugins are named `{name}`: uninstall one")
        try:
            self._manager.register(plugin, name)
            self._manager.check_pending()
        except (pluggy.PluginValidationError, ValueError) as error:
            raise InputError(f"the plugin `{name}` is refused: {error}") from None
        callers = self._manager.get_hookcallers(plugin) or ()
        if any(i.wrapper or i.hookwrapper for caller in callers for i in caller.get_hookimpls()):
            raise InputError(f"the plugin `{name}` is refused: hooks can't be wrapped")

    def _is_built_in(self, name: str) -> bool:
        module = getattr(self._manager.get_plugin(name), "__name__", "")
        return module.startswith("validate_runners.")

    def _collect(self, kind: str) -> dict[str, tuple[str, Any]]:
        found: dict[str, tuple[str, Any]] = {}
        duplicates: set[str] = set()
        # One at a time, so that a failure can be pinned on its plugin.
        for hook in getattr(self._manager.hook, f"validate_{kind}").get_hookimpls():
            try:
                named = [(str(item.name), item) for item in hook.function() or ()]
            except PLUGIN_FAULTS as error:
                self.broken[hook.plugin_name] = describe_fault(error)
                continue
            for name, item in named:
                if name in found and kind == "tools":
                    # A release that gains a tool must not break the plugin that already had it.
                    ours = [self._is_built_in(each) for each in (found[name][0], hook.plugin_name)]
                    if ours[0] != ours[1]:
                        found[name] = (hook.plugin_name, item) if ours[0] else found[name]
                        continue
                rivals = (found[name], (hook.plugin_name, item)) if name in found else None
                if rivals and (winner := _over_fallback(kind, *rivals)):
                    found[name] = winner
                    continue
                if name in found:
                    duplicates.add(name)
                    self.refusal = self.refusal or InputError(
                        f"the plugins `{found[name][0]}` and `{hook.plugin_name}` both register "
                        f"`{name}` among the {kind.replace('_', ' ')}: uninstall one"
                    )
                found[name] = (hook.plugin_name, item)
        return {name: each for name, each in found.items() if name not in duplicates}


@functools.cache
def installed() -> Host:
    """Return the plugins of this environment, which are loaded once."""
    return Host()


def installed_languages() -> Mapping[str, Language]:
    """Return the languages that plugins register, by name."""
    return installed().languages


def installed_tools() -> Mapping[str, Tool]:
    """Return the tools that plugins register, by name."""
    return installed().tools


def installed_measures() -> Mapping[str, Measure]:
    """Return the measures that plugins register, by name."""
    return installed().measures


def learnings() -> dict[str, Path]:
    """Return the knowledge base that the installed runners bring: each tool's `<tool>.md`."""
    folders = (runner.learnings for runner in installed().runners.values() if runner.learnings)
    return {path.stem: path for folder in folders for path in sorted(folder.glob("*.md"))}
