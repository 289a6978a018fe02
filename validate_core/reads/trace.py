"""What the observers inside a check's processes wrote to $VALIDATE_READS. See docs/speed.md."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from validate_core.reads import programs

VARIABLE = "VALIDATE_READS"
_LOOPBACK = re.compile(r"|localhost|0\.0\.0\.0|::1?|(::ffff:)?127\.[\d.]+")


@dataclass
class Trace:
    """The observed reads of one check. All paths are absolute."""

    #: An observer started, and one of them reports the variables that are read.
    is_observed: bool = False
    sees_variables: bool = False
    #: Some step ran with no observer; a native helper read its settings out of sight.
    has_blind_step: bool = False
    has_native_helper: bool = False
    #: Files whose content it read, before it wrote any of its own there.
    read: set[str] = field(default_factory=set)
    #: Paths of which it only asked whether they exist.
    probed: set[str] = field(default_factory=set)
    #: Each folder, followed by the endings of the files that matter in it, if not all do.
    listed: set[tuple[str, ...]] = field(default_factory=set)
    #: Folders that a helper searched to any depth.
    searched: set[str] = field(default_factory=set)
    #: What it created or overwrote whole, what it read back of that, and what else it altered.
    made: set[str] = field(default_factory=set)
    read_back: set[str] = field(default_factory=set)
    altered: set[str] = field(default_factory=set)
    variables: set[str] = field(default_factory=set)
    #: The folders in which it asked git about a repository that it hadn't made.
    asked_git: set[str] = field(default_factory=set)
    #: What it did that no key can cover, each to follow the word "it".
    unbounded: list[str] = field(default_factory=list)
    _listening: set[str] = field(default_factory=set)
    _connected: set[tuple[str, str]] = field(default_factory=set)

    @classmethod
    def load(cls, path: Path) -> Trace:
        trace = cls()
        if path.exists():
            for line in dict.fromkeys(os.fsdecode(path.read_bytes()).split("\0\n")[:-1]):
                try:
                    trace._add(*line.split("\0"))
                except (IndexError, TypeError, ValueError):
                    trace.unbounded.append("left a damaged record of what it read")
        for host, port in sorted(trace._connected):
            if not trace._is_own_server(host, port):
                trace.unbounded.append(f"connected to {host}:{port}".removesuffix(":"))
        return trace

    def is_own(self, path: str) -> bool:
        """Return whether the check made `path`, or a folder that holds it."""
        while path and path not in self.made:
            path = path.rpartition("/")[0]
        return bool(path)

    def has_written(self, path: str) -> bool:
        return path in self.altered or self.is_own(path)

    def _add(self, kind: str, *fields: str) -> None:
        if kind == "start":
            self.is_observed = True
            self.sees_variables |= "variables" in fields
        elif kind == "blind":
            self.has_blind_step = True
        elif kind == "native":
            self.has_native_helper = True
        elif kind == "variable":
            self.variables.update(fields)
        elif kind == "listen":
            self._listening.update(fields)
        elif kind == "connect":
            host, port = fields
            self._connected.add((host, port))
        elif kind == "run":
            self._add_process(*fields)
        elif kind == "unbounded":
            self.unbounded += fields
        else:
            self._add_path(kind, *fields)

    def _add_path(self, kind: str, spelled: str, *endings: str) -> None:
        path = plain_path(spelled)
        if kind == "made":
            self.made.add(path)
        elif kind == "altered":
            self.altered.add(path)
        elif self.is_own(path):
            if kind == "read":
                self.read_back.add(path)
        elif kind == "list":
            self.listed.add((path, *endings))
        else:
            paths = {"read": self.read, "probe": self.probed, "search": self.searched}.get(kind)
            if paths is None:
                raise ValueError(kind)
            paths.add(path)

    def _add_process(self, cwd: str, search_path: str, followed: str, *words: str) -> None:
        """Add a started command. `followed` names the interpreter that is observed too, if any."""
        for command in programs.commands(words, cwd, search_path):
            program = programs.find(command[0], cwd, search_path)
            name = os.path.basename(command[0])
            if program:
                self._add_path("read", program)
            elif "/" in command[0]:
                self._add_path("probe", os.path.join(cwd, command[0]))
            if name == "git":
                self._add_git(cwd, command)
            elif examined := programs.files_examined(command, cwd):
                for path in examined:
                    self._add_path("read", path)
            elif program and not programs.is_bounded(program, followed):
                self.unbounded.append(f"started `{name}`, whose reads can't be seen")

    def _add_git(self, cwd: str, command: list[str]) -> None:
        folder = plain_path(programs.git_folder(command, cwd))
        if programs.reaches_remote(command, in_own_repository=self.is_own(folder)):
            self.unbounded.append("had git ask another repository")
        elif not self.is_own(folder):
            self.asked_git.add(folder)

    def _is_own_server(self, host: str, port: str) -> bool:
        if not port:
            return host in self._listening or self.is_own(host)
        return bool(_LOOPBACK.fullmatch(host)) and port in self._listening


def plain_path(path: str) -> str:
    """Return `path` without `.` and `..`. What `..` means depends on the links before it."""
    if "/.." in path:
        before, dots, after = f"{path}/".rpartition("/../")
        if dots:
            path = os.path.join(os.path.realpath(before + dots), after.lstrip("/"))
    return os.path.normpath(path)
