"""A runner's handle on the host while it runs one check."""

from __future__ import annotations

import contextlib
import functools
import os
import re
import shlex
import shutil
import sysconfig
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from validate_core.cache import environment
from validate_core.change.tree import Tree
from validate_core.errors import CheckError
from validate_core.host.registry import installed
from validate_core.jobs import process_result, report_freshness, reports
from validate_core.jobs.paths import PathResolver
from validate_core.jobs.process_result import ProcessResult
from validate_core.lazy import lazy_imports
from validate_core.records.evidence import Evidence
from validate_core.system import processes

with lazy_imports():
    from validate_core.copies import create

if TYPE_CHECKING:
    from validate_core.change.snapshot import Snapshot
    from validate_core.host.interfaces import Reader
    from validate_core.jobs.settings import RunSettings
    from validate_core.records.check import Check

#: A string is a user's command and goes to the shell; ours are argument lists.
Command = str | Sequence[str | Path]
#: Variables to set or, with None, to remove.
Env = Mapping[str, str | None]

_installing = threading.Lock()


class Job:
    """Starts a check's processes, keeps its log and its deadline, and reads its reports."""

    def __init__(
        self,
        check: Check,
        settings: RunSettings,
        *,
        temp_dir: Path,
        log: Path,
        readers: Sequence[Reader],
        snapshot: Snapshot,
        announce: Callable[[str], None] = lambda step: None,
    ) -> None:
        self.check = check
        self.settings = settings
        self.cwd = settings.root / check.cwd
        self._out = temp_dir / "out"
        #: What its processes inherit.
        self.env = dict(settings.variables or processes.inherited_environment())
        self.env["VALIDATE_MEASURES"] = str(temp_dir.with_suffix(".measures"))
        self.env["VALIDATE_ROOT"] = str(settings.root)
        self.env["VALIDATE_BASE"] = settings.change.base or ""
        self.env["VALIDATE_CHANGED"] = str(temp_dir.with_suffix(".changed"))
        #: The record's `command` and `reproduce`. The last `run` sets both; a runner may then
        #: set better ones. `reproduce` starts from the repository root.
        self.command = ""
        self.reproduce: str | None = None
        self.last: ProcessResult | None = None
        self.attachments: list[Path] = []
        #: Turns the paths that a tool prints into the tree's.
        self.places = PathResolver(settings.root, settings.origin, settings.tree, check.cwd)
        self._announce = announce
        self._log = log
        self._readers = readers
        self._snapshot = snapshot
        self._deadline = time.monotonic() + check.timeout
        self._installed = False
        self._is_in_copy = settings.is_copy
        self._stale = self.existing(check.reports)

    @property
    def site(self) -> RunSettings:
        """The first release's name for `settings`."""
        return self.settings

    @functools.cached_property
    def out(self) -> Path:
        """An empty folder of the check's own: `{out}` in users' commands. Many never need it."""
        self._out.mkdir(parents=True, exist_ok=True)
        return self._out

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def run(
        self,
        command: Command,
        *,
        cwd: Path | None = None,
        env: Env | None = None,
        stdout: Path | None = None,
    ) -> ProcessResult:
        """Run to the end, with output sent to the log, or standard output to the file `stdout`.

        Raises CheckError if it can't be started, or when the check's time is up.
        """
        self.command = command if isinstance(command, str) else shlex.join(map(str, command))
        self.reproduce = self._portable(self.command, cwd or self.cwd)
        with self.start(command, cwd=cwd, env=env, stdout=stdout) as running:
            exit_code = running.wait(self.seconds_left)
        if exit_code is None:
            said = running.output.tail()
            raise CheckError(f"timed out after {self.check.timeout:g} s\n{said}", cause="code")
        self.last = process_result.ended(running.output, exit_code)
        return self.last

    @contextlib.contextmanager
    def start(
        self,
        command: Command,
        *,
        cwd: Path | None = None,
        env: Env | None = None,
        stdout: Path | None = None,
    ) -> Iterator[Running]:
        """Start a server or the like. Leaving the block ends it and all its children."""
        if isinstance(command, str):
            arguments = processes.shell_arguments(self.expand(command))
        else:
            arguments = [str(word) for word in command]
        self._list_changed_files()
        self.log(f"$ {arguments[-1] if isinstance(command, str) else shlex.join(arguments)}")
        with contextlib.ExitStack() as stack:
            log = stack.enter_context(self._log.open("ab"))
            output = ProcessResult(0, self._log, log.tell())
            try:
                process = processes.Process(
                    arguments,
                    cwd=cwd or self.cwd,
                    env=self._environment(env),
                    stdout=stack.enter_context(stdout.open("wb")) if stdout else log,
                    stderr=log,
                    label=label_of(self),
                )
            except OSError as error:
                raise CheckError(f"could not start {arguments[0]}: {error}") from None
            stack.enter_context(process)
            process.log("started")
            yield Running(process, output)

    def ask(
        self, arguments: Sequence[str | Path], *, cwd: Path | None = None, env: Env | None = None
    ) -> processes.Captured:
        """Ask a tool a short question, such as its version. Nothing is logged."""
        return processes.capture_for(
            label_of(self),
            [str(word) for word in arguments],
            cwd=cwd or self.cwd,
            env=self._environment(env),
            send=None,
            timeout=max(self.seconds_left, 1),
        )

    def run_declared(self, *, env: Env | None = None) -> Evidence:
        """Run the check's own `command`, and read the `reports` that it declares."""
        search_path = self._environment(env).get("PATH", "")
        command = self.check.command or ""
        if self.check.tool_bins:
            tool = self.find_tool(*self.check.tool_bins, search_path=search_path)
            command = command.replace("{tool}", shlex.quote(tool))
        ended = self.run(command, env=env)
        if doubted := report_freshness.maybe_touched(self._stale):
            self.log("a report may only have been touched, so the command runs again without it")
            Path(self.env["VALIDATE_MEASURES"]).unlink(missing_ok=True)
            with report_freshness.set_aside(doubted, self.out.parent) as put_back:
                ended = self.run(command, env=env)
            self._stale = {p: s for p, s in self._stale.items() if p not in doubted} | put_back
        if ended.exit in (126, 127):
            said = f"the command could not run (exit {ended.exit})\n{ended.tail()}"
            denied = re.search(r": (\S+): Permission denied$", ended.tail())
            if denied and (script := self.places.path(denied[1])):
                advice = f"make it executable: chmod +x {shlex.quote(script)}"
                raise CheckError(f"{said}\n{advice}", cause="code")
            raise CheckError(said)
        return Evidence(exit=ended.exit) + self.read_reports(*self.check.reports)

    def clean_copy(self) -> Path:
        """Return the root of a new scratch copy, with nothing installed or built in it.

        From then on `env` is the copy's, so that what a command installs is thrown away with it.
        """
        snapshot, origin, tree = self._snapshot, self.settings.origin, self.settings.tree
        root = self.out.parent / "copy" / origin.name
        create.make_copy(
            snapshot, tree.entries, snapshot.repository.head, root, overlay={}, is_clean=True
        )
        self.env = create.copy_variables(installed().runners.values(), origin, root, tree, self.env)
        self._is_in_copy = True
        return root

    def move_to_copy(self) -> None:
        """Go on in a scratch copy, with what is installed, for a command that may rewrite files."""
        if self._is_in_copy:
            return
        snapshot, origin, entries = self._snapshot, self.settings.origin, self.settings.tree.entries
        root, runners = self.out.parent / "copy" / origin.name, installed().runners.values()
        create.make_copy(snapshot, entries, snapshot.repository.head, root, overlay={})
        tree = Tree.on_disk(root, entries)
        for runner in runners:
            runner.prepare_copy(origin, root, tree)
        self.env = create.copy_variables(runners, origin, root, tree, self.env)
        self.settings = replace(self.settings, root=root, variables=self.env)
        self.cwd = root / self.check.cwd
        self.places = PathResolver(root, origin, self.settings.tree, self.check.cwd)
        self._is_in_copy = True

    def which(
        self,
        *names: str,
        folders: Sequence[Path] = (),
        bundled: bool = False,
        search_path: str | None = None,
    ) -> str | None:
        """Return the first of `names` in `folders`, among ours if `bundled`, or on the PATH."""
        ours = [sysconfig.get_path("scripts")] if bundled else []
        path = os.pathsep.join([*map(str, folders), *ours, search_path or self.env.get("PATH", "")])
        homes = (self.cwd, self.settings.origin / self.check.cwd)
        spellings = (str(home / name) if "/" in name else name for name in names for home in homes)
        return next(filter(None, (shutil.which(name, path=path) for name in spellings)), None)

    def find_tool(
        self,
        *names: str,
        folders: Sequence[Path] = (),
        bundled: bool = False,
        search_path: str | None = None,
        hint: str = "",
    ) -> str:
        """Return a program as `which` does, preferring `tool_bins` and trying `install` once.

        Raises CheckError, ending in `hint`, if there is still none.
        """
        names = self.check.tool_bins or names

        def look() -> str | None:
            return self.which(*names, folders=folders, bundled=bundled, search_path=search_path)

        found = look()
        if not found and self.check.install:
            with _installing:
                if not look():
                    self.install({"PATH": search_path} if search_path else None)
            found = look()
        if not found:
            if self.check.install_hint:
                hint = f"get it with `{self.check.install_hint}`"
            raise CheckError(f"{' or '.join(names)} was not found" + (f"; {hint}" if hint else ""))
        return found

    def install(self, env: Env | None = None) -> bool:
        """Run the check's `install`, unless it has none or has run. Says whether it ran now."""
        if not self.check.install or self._installed:
            return False
        self._installed = True
        ended = self.run(self.check.install, env=env)
        if ended.exit:
            raise CheckError(f"`install` failed with exit {ended.exit}\n{ended.tail()}")
        return True

    def existing(self, patterns: Sequence[str]) -> reports.FileStates:
        """Return the reports that are there now, to pass as `stale` once the tool has run."""
        return reports.file_states(self.cwd, self._out, patterns)

    def read_reports(
        self,
        *patterns: str | Path,
        stale: reports.FileStates | None = None,
        folders: Sequence[str] = (),
    ) -> Evidence:
        """Read reports in any known format: files, or globs from `cwd` or under `{out}`.

        A pattern with no report that this run wrote, or a broken report, goes into `errors`.
        Paths are looked up in the first of `folders`, and failing that in the others.
        """
        stale = self._stale if stale is None else stale
        settings, places = self.settings, self.places
        if folders:
            places = PathResolver(
                settings.root, settings.origin, settings.tree, folders[0], folders[1:]
            )
        return reports.read_all(patterns, self, self._readers, stale, places)

    def steering_variables(self) -> list[tuple[str, str]]:
        """Return the environment variables that a cached result is tied to."""
        return environment.steering_variables(self.env, self.check.command or "")

    def expand(self, command: str) -> str:
        """Return a user's command with `{out}` filled in."""
        if "{out}" not in command:
            return command
        return command.replace("{out}", shlex.quote(str(self.out)))

    def log(self, line: str) -> None:
        with self._log.open("a", encoding="utf-8", errors="backslashreplace") as log:
            log.write(line + "\n")

    def announce(self, step: str) -> None:
        """Tell the person who waits about a slow step, such as a download."""
        self.log(step)
        self._announce(step)

    def keep(self, path: Path) -> None:
        """Keep a file, such as a screenshot, with the artifacts."""
        self.attachments.append(path)

    def from_root(self, command: str, cwd: Path | None = None) -> str:
        """Return `command`, which runs in `cwd`, as one to run from the repository root."""
        folder = os.path.relpath(cwd or self.cwd, self.settings.root)
        if folder == ".":
            return command
        return f"cd {shlex.quote('./' + folder if folder.startswith('-') else folder)} && {command}"

    def _portable(self, command: str, cwd: Path) -> str:
        command = command.replace(str(self._out), "{out}")
        if "{out}" in command:
            command = "out=$(mktemp -d) && " + command.replace("{out}", "${out}")
        if "VALIDATE_CHANGED" in command:
            listing = 'git diff --name-only --diff-filter=d "$VALIDATE_BASE" >"$VALIDATE_CHANGED"'
            command = f"export VALIDATE_CHANGED=$(mktemp) && {listing} && {command}"
        if "VALIDATE_BASE" in command:
            command = f"export VALIDATE_BASE={self.env['VALIDATE_BASE']} && {command}"
        if "VALIDATE_MEASURES" in command:
            command = f"export VALIDATE_MEASURES=/dev/stdout && {command}"
        return self.from_root(command, cwd)

    def _list_changed_files(self) -> None:
        """Write the list to a file, as a variable can't hold more than 128 KiB."""
        listing, settings = Path(self.env["VALIDATE_CHANGED"]), self.settings
        if not listing.exists():
            paths = sorted(path for path in settings.change.paths if path in settings.tree)
            listing.write_bytes(os.fsencode("".join(f"{path}\n" for path in paths)))

    def _environment(self, changes: Env | None) -> dict[str, str]:
        merged = {**self.env, **(changes or {})}
        return {name: value for name, value in merged.items() if value is not None}


def label_of(job: Job) -> str:
    """Return the name that `--verbose` gives to a job."""
    check_id = job.check.check_id
    return f"{check_id} (scratch copy)" if job._is_in_copy else check_id


@dataclass(frozen=True)
class Running:
    """A process that `Job.start` began."""

    _process: processes.Process
    #: What it has logged so far.
    output: ProcessResult

    def wait(self, seconds: float) -> int | None:
        """Return its exit code, or None if it still runs after `seconds`."""
        exit_code = self._process.wait(seconds)
        processes.raise_if_stopped()
        return exit_code

    def stop(self) -> None:
        """End it now, with the children that left its group, even if it has itself ended."""
        self._process.stop()
