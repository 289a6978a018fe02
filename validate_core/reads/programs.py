"""What can be known about a program that a check started."""

from __future__ import annotations

import itertools
import os
import re
import shutil
from collections.abc import Sequence

from validate_core.lazy import lazy_imports

with lazy_imports():
    from validate_core.toolkit import shell

_SHELLS = ("sh", "bash", "dash")
# Standard libraries start these to learn of the machine. They read nothing that a person edits.
_SYSTEM_PROGRAMS = frozenset(
    {"uname", "arch", "getconf", "ldconfig", "ldd", "nproc", "sysctl", "sw_vers", "lsb_release"}
    | {"true", "false", "echo", "sleep"}
)
_PLAIN_FILE_OPTIONS = ("-b", "--brief", "-L", "--mime", "--mime-type")
_COMPLEX_SYNTAX = re.compile(r"[|<>`\n]|\$\(|(?<!&)&(?!&)")
_REMOTE = re.compile(r"\w+://|[\w.-]+@[\w.-]+:")
_ASKS_REMOTE = frozenset({"clone", "fetch", "ls-remote", "pull", "push"})


def commands(words: Sequence[str], cwd: str, search_path: str) -> list[list[str]]:
    """Return the commands inside `sh -c` if they are a plain chain, or else the command."""
    is_shell = len(words) == 3 and os.path.basename(words[0]) in _SHELLS and words[1] == "-c"
    if not is_shell or _COMPLEX_SYNTAX.search(words[2]):
        return [list(words)]
    script = shell.parse(words[2])
    if not script.is_valid or any(command.inside for command in script.commands):
        # Safe: the shell itself is a program that can't be bounded.
        return [list(words)]
    chain = [[str(word) for word in command.words] for command in script.commands]
    # A name that is no program may be the shell's own, as `.` and `cd` are.
    is_plain = all(command and find(command[0], cwd, search_path) for command in chain)
    return chain if chain and is_plain else [list(words)]


def find(name: str, cwd: str, search_path: str) -> str | None:
    """Return the file that a shell would start for `name`, or None."""
    if "/" not in name:
        folders = (os.path.join(cwd, folder) for folder in search_path.split(os.pathsep))
        return shutil.which(name, path=os.pathsep.join(folders))
    path = os.path.join(cwd, name)
    return path if os.path.isfile(path) else None


def is_bounded(program: str, followed: str) -> bool:
    """Return whether `program` reads nothing of note, or runs in the `followed` interpreter."""
    name = os.path.basename(program)
    if name in _SYSTEM_PROGRAMS:
        return True
    try:
        with open(program, "rb") as file:
            start = file.readline(300)
    except OSError:
        return False
    if start.startswith(b"#!"):
        words = [os.path.basename(word) for word in os.fsdecode(start[2:]).split()]
        words = words[1:] if words[:1] == ["env"] else words
        # An option may shut the observer out.
        name = words[0] if len(words) == 1 else ""
    return bool(followed) and name.startswith(followed)


def files_examined(command: Sequence[str], cwd: str) -> list[str]:
    """Return all that a plain call of `file` reads. Standard libraries start it."""
    paths = [os.path.join(cwd, word) for word in command[1:] if word not in _PLAIN_FILE_OPTIONS]
    is_plain = os.path.basename(command[0]) == "file" and all(map(os.path.isfile, paths))
    return paths if is_plain else []


def git_folder(command: Sequence[str], cwd: str) -> str:
    """Return the folder in which a git command looks for its repository."""
    folder = cwd
    for before, word in itertools.pairwise(command):
        if before in ("-C", "--git-dir"):
            folder = os.path.join(folder, word)
        elif word.startswith("--git-dir="):
            folder = os.path.join(folder, word.partition("=")[2])
    return folder


def reaches_remote(command: Sequence[str], *, in_own_repository: bool) -> bool:
    """Return whether a git command may contact a repository that the check didn't make."""
    if _ASKS_REMOTE.isdisjoint(command):
        return False
    return not in_own_repository or any(map(_REMOTE.match, command))
