"""What steers a result from outside the repository: variables, programs and our own code."""

from __future__ import annotations

import contextlib
import os
import re
import sys
import zlib
from collections.abc import Mapping
from pathlib import Path

# Any variable may steer a test, so all count but those that differ between equal shells or jobs.
_OF_THE_SHELL = re.compile(
    r"_|PWD|OLDPWD|SHLVL|COLUMNS|LINES|DISPLAY|HOSTNAME|WINDOWID|INVOCATION_ID|JOURNAL_STREAM"
    r"|NO_COLOR|COLORTERM|SYSTEMD_EXEC_PID|PYTEST_CURRENT_TEST|TERM(INFO.*|CAP|_.*)?|TMUX.*"
    r"|SSH_(AUTH_SOCK|AGENT_PID|CLIENT|CONNECTION|TTY)|XDG_SESSION.*|VSCODE_.*"
    r"|CLAUDE(CODE|_CODE_.*|_PROJECT_DIR|_ENV_FILE|_PLUGIN_.*|_SESSION_ID)"
)
_OURS = re.compile(r"VALIDATE_(MEASURES|ROOT|PROCESS|CACHE_DIR|DEBUG|SESSION_ID|COMMENT_KEY)")
# Outside its service, a name with one of these starts is the project's own.
_OF_THE_JOB = {
    "GITHUB_ACTIONS": ("GITHUB_", "RUNNER_", "ACTIONS_"),
    "GITLAB_CI": ("CI_", "GITLAB_"),
}
# Windows' folders under WSL take seconds to list.
_WINDOWS_DRIVE = re.compile(r"/mnt/[a-z]/")


def steering_variables(env: Mapping[str, str], command: str) -> list[tuple[str, str]]:
    of_the_job = tuple(start for sign, all_ in _OF_THE_JOB.items() if sign in env for start in all_)

    def steers(name: str) -> bool:
        if name.startswith(of_the_job):
            return name in command
        return not (_OF_THE_SHELL.fullmatch(name) or _OURS.fullmatch(name))

    return sorted((name, value) for name, value in env.items() if steers(name))


def programs_on(search_path: str) -> list[tuple[str, int, int]]:
    """Each program with its size and time, since a script or a test may start any of them."""
    programs = []
    folders = (f for f in search_path.split(os.pathsep) if f.startswith("/"))
    for folder in dict.fromkeys(map(os.path.realpath, folders)):
        if _WINDOWS_DRIVE.match(folder):
            continue
        with contextlib.suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                with contextlib.suppress(OSError):
                    if entry.is_file() and (stat := entry.stat()).st_mode & 0o111:
                        programs.append((entry.path, stat.st_size, stat.st_mtime_ns))
    return sorted(programs)


def code_of(package: str) -> list[tuple[int, float]]:
    """Changes whenever the package is upgraded or edited."""
    file = getattr(sys.modules.get(package), "__file__", None)
    if file is None:
        return []
    paths = [file]
    if file.endswith("__init__.py"):
        for top, folders, names in os.walk(os.path.dirname(file)):
            folders[:] = sorted(set(folders) - {"__pycache__"})
            paths += (f"{top}/{name}" for name in sorted(names))
    if os.environ.get("CI"):
        # Each job installs it anew, so only its content can tell.
        return [(len(code), zlib.crc32(code)) for code in (Path(p).read_bytes() for p in paths)]
    return [(stat.st_size, stat.st_mtime) for stat in map(os.stat, paths)]
