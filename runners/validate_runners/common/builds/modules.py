"""A build of several modules, and the modules that a change or a job concerns."""

from __future__ import annotations

import functools
import logging
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from validate_core.api import Check, Job, PlanContext, Tree, folder_of, is_within

logger = logging.getLogger(__name__)

#: The option that keeps a check to some modules: their keys, one to a line.
MODULES = "modules"
_MAX_LISTED = 6
#: A build file in one of these is a test fixture or a template, not a project.
FIXTURE_PATH = re.compile(
    r"(^|/)(node_modules|vendor|_*fixtures?_*|test[_-]?(data|assets)|\.[^/]+"
    r"|src/(main|test|it|\w+Test))/",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Module:
    #: What names it in its build: its folder, or its project file where a folder may hold several.
    key: str
    folder: str
    #: The file that describes it.
    file: str
    #: The keys of the modules that it needs.
    uses: frozenset[str] = frozenset()


M = TypeVar("M", bound=Module)


@dataclass(frozen=True)
class Build(Generic[M]):
    folder: str
    modules: tuple[M, ...]
    #: False if the build files do more than we can read, so that no module may be left out.
    exact: bool = True

    def owners(self, path: str) -> Sequence[M]:
        """Return the modules in the nearest folder above `path` that has any."""
        while path != ".":
            path = folder_of(path)
            if path in self._by_folder:
                return self._by_folder[path]
        return ()

    def files(self, module: M, tree: Tree, *suffixes: str) -> list[str]:
        return [
            path for path in tree.under(module.folder, *suffixes) if module in self.owners(path)
        ]

    def with_dependencies(self, modules: Iterable[M]) -> list[M]:
        keys = {module.key for module in modules}
        uses = {module.key: module.uses for module in self.modules}
        pending = list(keys)
        while pending:
            new = uses.get(pending.pop(), frozenset()) - keys
            keys |= new
            pending += new
        return [module for module in self.modules if module.key in keys]

    def dependency_folders(self, folder: str) -> list[str]:
        """Return the folders of the modules in `folder` and of all that they depend on."""
        return [module.folder for module in self.with_dependencies(self._by_folder.get(folder, ()))]

    def affected(self, paths: Iterable[str]) -> list[M]:
        """Return the modules that hold `paths`, and their dependents.

        A shared file affects every module.
        """
        keys: set[str] = set()
        for owners in map(self.owners, paths):
            if not (self.exact and owners and self.is_leaf(owners[0])):
                return list(self.modules)
            keys.update(module.key for module in owners)
        while more := {m.key for m in self.modules if m.uses & keys} - keys:
            keys |= more
        return [module for module in self.modules if module.key in keys]

    def is_leaf(self, module: M) -> bool:
        return module.folder != "." and module.folder not in self._outer_folders

    @functools.cached_property
    def _by_folder(self) -> dict[str, list[M]]:
        by_folder: dict[str, list[M]] = {}
        for module in self.modules:
            by_folder.setdefault(module.folder, []).append(module)
        return by_folder

    @functools.cached_property
    def _outer_folders(self) -> set[str]:
        return {m.folder for folder in self._by_folder for m in self.owners(folder)}


def referenced_by_path(text: str, modules: Iterable[Module]) -> set[str]:
    """Return the keys of the modules whose folders a build file names in a path."""
    names = set(re.findall(r"""(?<=[/\\"'>])[^/\\"'<>\s]+(?=[/\\])|(?<=\.\.[/\\])[\w.-]+""", text))
    return {module.key for module in modules if posixpath.basename(module.folder) in names}


def split_by_change(check: Check, build: Build[M], context: PlanContext) -> Iterator[Check]:
    """Yield `check` for the modules that the change affects, and a second check for the rest.

    One process for many modules is far quicker than one for each. The host leaves the second check
    out, unless a bar needs it.
    """
    narrows = not context.whole and context.wanted.isdisjoint(check.provides)
    affected = build.affected(context.change.paths) if narrows else build.modules
    rest = [module for module in build.modules if module not in affected]
    if not affected or not any(map(build.is_leaf, rest)):
        outside = (m.folder for m in build.modules if not is_within(m.folder, build.folder))
        yield replace(check, folders=(build.folder, *outside))
        return
    reason = f"{check.reason}; the change affects {_list_folders(affected)}"
    logger.debug("%s: the change does not affect %s", check.check_id, _list_folders(rest))
    yield replace(_restricted_to(check, build, affected), reason=reason)
    yield replace(_restricted_to(check, build, rest), check_id=f"{check.check_id}-unaffected")


def selected_modules(job: Job, build: Build[M]) -> list[M]:
    """Return the modules that the job checks."""
    holders = [module for path in job.settings.only_tests for module in build.owners(path)]
    keys: Collection[str] = {module.key for module in holders}
    if not keys and MODULES in job.check.options:
        keys = job.check.options[MODULES].split("\n")
    if not (keys and build.exact):
        return list(build.modules)
    return [module for module in build.modules if module.key in keys]


def _restricted_to(check: Check, build: Build[M], modules: Sequence[M]) -> Check:
    folders = {
        module.folder for module in build.with_dependencies(modules) if build.is_leaf(module)
    }
    options = {**check.options, MODULES: "\n".join(module.key for module in modules)}
    return replace(check, options=options, folders=tuple(sorted(folders)))


def _list_folders(modules: Sequence[Module]) -> str:
    more = len(modules) - _MAX_LISTED
    names = ", ".join(module.folder for module in modules[:_MAX_LISTED])
    return f"{names} and {more} more" if more > 0 else names
