"""What one run of a check read: as observed, or else as its command and files suggest."""

from __future__ import annotations

import functools
import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from validate_core.cache import environment
from validate_core.cache.store import cache_folder
from validate_core.change.tree import Tree, folder_of, is_within, join_path
from validate_core.jobs.job import Job
from validate_core.reads.file_kinds import is_junk_file, is_tool_settings
from validate_core.reads.ignored import PathTest
from validate_core.reads.machine_state import GIT, TAGS, query
from validate_core.reads.references import References, references_in, variable_names_in
from validate_core.reads.trace import Trace, plain_path
from validate_core.records.check import Check

#: What went unobserved: nothing, only the reading of settings and sources, or anything at all.
Unseen = Literal["nothing", "code", "anything"]

_MAX_TEXT_BYTES = 1_000_000
_WORD = re.compile(r"[\w./+@-]+")
_UNSTABLE = ("/proc/", "/sys/", "/dev/")
_SYSTEM_PATH = re.compile(r"/(usr|s?bin|lib\w*|etc|run|var/(lib|log|run|cache)|System)(/|$)")
_NEVER_RUN = re.compile(r"\.(md|rst|adoc|lock|svg)$|-lock\.\w+$|^\.(github/|gitlab-ci|circleci/)")


@dataclass
class RunInputs:
    """The queries for a `MachineState` that cover one run's inputs."""

    unseen: Unseen
    trace: Trace
    #: What it was seen to ask before it wrote there. These must not change while it runs.
    inputs: set[str] = field(default_factory=set)
    #: What it may have written itself.
    others: set[str] = field(default_factory=set)
    #: A guess that costs only a cache miss, and so is not for `status`.
    guesses: set[str] = field(default_factory=set)
    unbounded: list[str] = field(default_factory=list)
    #: Globs for the logs that its command, its scripts or its tests name.
    logs: set[str] = field(default_factory=set)


class InputCollector:
    """Collects a run's inputs. Use it while the files exist: a scratch copy is soon gone."""

    def __init__(self, scratch: Path, suffixes: Sequence[str]) -> None:
        self._scratch = str(scratch)
        self._suffixes = tuple(suffixes)
        self._real_folder = functools.cache(os.path.realpath)
        self._references: dict[tuple[str, str], References] = {}
        self._settings: dict[Tree, list[str]] = {}
        self._variable_names: dict[str, frozenset[str]] = {}

    def collect(
        self, job: Job, trace: Trace, steps: Sequence[Check], is_input: PathTest | None
    ) -> RunInputs:
        """Return the inputs of `steps`, which `trace` covers. `is_input` is None if uncached."""
        found = RunInputs(_unseen(trace, steps), trace, unbounded=list(trace.unbounded))
        self._add_observed(job, found)
        variable_names = set[str]()
        if found.unseen != "nothing":
            variable_names |= self._add_referenced(job, found, steps, is_input)
            self._add_inherited(job, found)
        if is_input:
            variable_names |= self._variable_names_read(job, trace)
            names = environment.unkeyed({*variable_names, *trace.variables}, job.env)
            names += () if trace.sees_variables else environment.OF_THE_DISPLAY
            found.guesses.update(query("variable", name) for name in names)
        return found

    def _add_observed(self, job: Job, found: RunInputs) -> None:
        trace, root = found.trace, str(job.settings.root)
        asked: list[tuple[str, ...]] = [("read", path) for path in trace.read]
        asked += [("search", path) for path in trace.searched if not is_within(path, root)]
        asked += [("probe", path) for path in trace.probed - trace.read if not is_junk_file(path)]
        asked += [("list", *row) for row in trace.listed if row[0] != tempfile.gettempdir()]
        for kind, path, *endings in asked:
            if place := self._lasting_path(job, path, is_file=kind == "read"):
                is_output = kind == "probe" and trace.has_written(path)
                if not is_output or is_within(path, root):
                    queries = found.others if is_output else found.inputs
                    queries.add(query(kind, place, *endings))
        if not job.settings.is_copy:
            kept = (path for path in trace.read_back if is_within(path, root))
            found.others.update(query("read", path) for path in kept)
        if trace.is_own(root):
            found.unbounded.append("was seen to replace a folder that holds the work tree")
        for folder in trace.asked_git:
            if is_within(self._real_folder(folder), root):
                found.inputs.add(GIT)
            else:
                found.unbounded.append(f"asked git about {folder}")

    def _lasting_path(self, job: Job, path: str, *, is_file: bool) -> str | None:
        """Return the path that stands for `path` once the run is over, or None if none need."""
        if path.startswith(_UNSTABLE) or is_within(path, self._cache):
            return None
        if not is_within(path, self._scratch):
            return path
        folder, name = os.path.split(path)
        real = f"{self._real_folder(folder)}/{name}"
        real = os.path.realpath(real) if os.path.islink(real) else real
        if not is_within(real, self._scratch):
            return real
        # A copy's tree is in its key. Its other files came from the work tree, or were built.
        name = real.removeprefix(f"{job.settings.root}/")
        if is_file and name != real and name not in job.settings.tree:
            original = f"{job.settings.origin}/{name}"
            return original if os.path.exists(original) else None
        return None

    @functools.cached_property
    def _cache(self) -> str:
        return str(cache_folder())

    def _variable_names_read(self, job: Job, trace: Trace) -> set[str]:
        """Return the possible variables in the tracked files read. Observers miss some uses."""
        tree, variable_names = job.settings.tree, set[str]()
        for path in trace.read:
            name = path.removeprefix(f"{job.settings.root}/")
            if name in tree and not _NEVER_RUN.search(name):
                if tree.entries[name] not in self._variable_names:
                    self._variable_names[tree.entries[name]] = variable_names_in(_text(path))
                variable_names |= self._variable_names[tree.entries[name]]
        return variable_names

    def _add_referenced(
        self, job: Job, found: RunInputs, steps: Sequence[Check], is_input: PathTest | None
    ) -> set[str]:
        """Add what the command and its files refer to, and return the possible variables."""
        line = "\n".join(" ".join(_words_of(step)) for step in steps)
        in_command = references_in(line)
        if in_command.asks_git:
            found.inputs.add(GIT)
        if "://" in line:
            found.unbounded.append("names an address in its command")
        variable_names, places = (
            set(in_command.variable_names),
            set(self._outside(job, job.check.cwd, in_command.paths)),
        )
        found.logs |= in_command.logs
        scripts = _scripts_named(job, line)
        for path in self._files_to_search(job, found.unseen, scripts, is_input):
            key = (path, job.settings.tree.entries[path])
            if key not in self._references:
                self._references[key] = references_in(_text(f"{job.settings.root}/{path}"))
            references = self._references[key]
            variable_names |= references.variable_names
            if references.logs and (path in scripts or job.settings.tree.is_test(path)):
                found.logs |= references.logs
            places.update(self._outside(job, folder_of(path), references.paths))
            if references.asks_git and found.unseen == "anything":
                found.others.add(TAGS)
                found.guesses.add(GIT)
        # A tool may have a search path of its own, in a variable that is named after it.
        for name in {*variable_names, f"{job.check.tool.upper()}PATH"} - {"PATH"}:
            values = filter(None, job.env.get(name, "").split(os.pathsep))
            paths = [value for value in values if value.startswith(("/", "../"))]
            if not name.endswith(("HOME", "ROOT", "_ENV", "PWD", "TMPDIR")):
                places.update(self._outside(job, job.check.cwd, paths))
        for place in sorted(places):
            self._add_place(job, found, place)
        return variable_names

    def _files_to_search(
        self, job: Job, unseen: Unseen, named: set[str], is_input: PathTest | None
    ) -> set[str]:
        """Return the tracked files that could direct the tool to other files."""
        tree, check = job.settings.tree, job.check
        if unseen == "anything" and (is_input or check.check_class == "tests"):
            texts = set(filter(is_input, tree.files) if is_input else tree.under(check.cwd))
        else:
            texts = set(filter(is_input or bool, self._settings_in(tree)))
        return {path for path in texts | named if path in tree and not _NEVER_RUN.search(path)}

    def _settings_in(self, tree: Tree) -> list[str]:
        if tree not in self._settings:
            self._settings[tree] = list(filter(is_tool_settings, tree.files))
        return self._settings[tree]

    def _outside(self, job: Job, folder: str, paths: Iterable[str]) -> Iterator[str]:
        """Yield where `paths` lead out of the work tree, from `folder` or from the check's."""
        origin = str(job.settings.origin)
        for path in paths:
            if path.startswith("../"):
                near = os.path.normpath(f"{origin}/{folder}/{path}")
                if is_within(near, origin) and any(_existing_variants(near)):
                    continue
                places = {near, os.path.normpath(f"{origin}/{job.check.cwd}/{path}")}
            else:
                places = {plain_path(os.path.expanduser(path))}
            for place in places:
                is_around = is_within(origin, place) or is_within(place, origin)
                is_passing = place.startswith(_UNSTABLE) or is_within(place, self._cache)
                if not (is_around or is_passing) and os.path.isdir(os.path.dirname(place)):
                    yield place

    def _add_place(self, job: Job, found: RunInputs, place: str) -> None:
        """Add a path outside the tree. Code and settings may lead anywhere, unlike data."""
        found.others.add(query("probe", place))
        for path in _existing_variants(place):
            is_folder = os.path.isdir(path)
            if _SYSTEM_PATH.match(path) or (is_folder and _is_tools_home(path)):
                continue
            if is_folder or path.endswith(self._suffixes) or is_tool_settings(path):
                found.unbounded.append(f"may read {path}, outside the work tree")
                folder = path if is_folder else os.path.dirname(path)
                is_wide = is_within(str(job.settings.origin), folder) or _is_tools_home(folder)
                found.others.add(query("read", path) if is_wide else query("search", folder))
            else:
                found.others.add(query("read", path))

    def _add_inherited(self, job: Job, found: RunInputs) -> None:
        """The settings that tools look for above the project, and in the user's folders."""
        home = job.env.get("HOME", "/")
        configs = job.env.get("XDG_CONFIG_HOME") or f"{home}/.config"
        folders = {*map(str, job.settings.origin.parents), home, f"{configs}/{job.check.tool}"}
        for folder in folders - {tempfile.gettempdir()}:
            found.others.add(query("settings", folder))


def _unseen(trace: Trace, steps: Sequence[Check]) -> Unseen:
    if trace.has_blind_step or trace.unbounded or any(step.command for step in steps):
        return "anything"
    if trace.is_observed and len(steps) == 1:
        return "code" if trace.has_native_helper else "nothing"
    return "code" if all(step.check_class in ("lint", "scan") for step in steps) else "anything"


def _scripts_named(job: Job, line: str) -> set[str]:
    named = {path for word in _WORD.findall(line) if (path := job.places.path(word))}
    if "make" in line.split():
        named.add(join_path(job.check.cwd, "Makefile"))
    return named


def _words_of(check: Check) -> list[str]:
    return [check.command or "", *check.inputs, *check.tool_bins, *check.options.values()]


def _text(path: str) -> str:
    """Return a file's text, or "" if it is large or binary and so refers to nothing."""
    try:
        if os.path.isfile(path) and os.path.getsize(path) <= _MAX_TEXT_BYTES:
            content = Path(path).read_bytes()
            return "" if b"\0" in content else os.fsdecode(content)
    except OSError:
        # Safe: the tool can't read it either.
        pass
    return ""


def _existing_variants(path: str) -> Iterator[str]:
    """Yield `path`, or else the files that add a suffix to it, as an import would."""
    if os.path.exists(path):
        yield path
    else:
        folder, name = os.path.split(path)
        yield from map(str, Path(folder).glob(f"{name}.*"))


def _is_tools_home(folder: str) -> bool:
    """Return whether other programs keep writing there, as in `~/.cache` or `/var/tmp`."""
    home = os.path.expanduser("~")
    return folder in (home, "/var/tmp", tempfile.gettempdir()) or folder.startswith(f"{home}/.")
