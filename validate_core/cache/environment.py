"""What affects a result from outside the repository: variables, programs and our own code."""

from __future__ import annotations

import contextlib
import functools
import os
import re
import sys
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path

from validate_core.host.language_lookup import all_languages, cache_folders

# Any variable may affect a test. These differ between equal shells, so they count only for a check
# that reads them.
_SESSION_VARIABLES = re.compile(
    r"_|PWD|OLDPWD|SHLVL|HOSTNAME|WINDOWID|INVOCATION_ID|JOURNAL_STREAM|SYSTEMD_EXEC_PID"
    r"|TERM|TERMINFO(_DIRS)?|TERMCAP|TERM_(PROGRAM(_VERSION)?|SESSION_ID)"
    r"|TMUX(_PANE)?|SSH_(AUTH_SOCK|AGENT_PID|CLIENT|CONNECTION|TTY)|XDG_SESSION_.*|VSCODE_.*"
    r"|CLAUDE(CODE|_CODE_.*|_PROJECT_DIR|_ENV_FILE|_PLUGIN_.*|_SESSION_ID)"
)
#: Libraries shape their output by these, so they count unless an observer saw that none was read.
OF_THE_DISPLAY = ("COLUMNS", "LINES", "DISPLAY", "NO_COLOR", "COLORTERM")
# These are in the key, but say how a shell is set up and nothing of the project.
_SHELL_VARIABLES = re.compile(
    r"PATH|HOME|USER|LOGNAME|SHELL|LANG(UAGE)?|LC_.*|TMPDIR|EDITOR|VISUAL|PAGER|PS\d|FORCE_COLOR"
    r"|VIRTUAL_ENV.*|CONDA_.*|XDG_.*|GIT_.*|PRE_COMMIT.*"
)
_OWN_VARIABLES = re.compile(
    r"VALIDATE_(MEASURES|READS|ROOT|BASE|CHANGED|NO_INSTALL|PROCESS|CACHE_DIR|DEBUG|SESSION_ID|COMMENT_KEY)"
)
# Outside its service, a name with one of these prefixes is the project's own.
_CI_PREFIXES = {
    "GITHUB_ACTIONS": ("GITHUB_", "RUNNER_", "ACTIONS_"),
    "GITLAB_CI": ("CI_", "GITLAB_"),
}
# Windows' folders under WSL take seconds to list.
_WINDOWS_DRIVE = re.compile(r"/mnt/[a-z]/")


def steering_variables(env: Mapping[str, str], command: str) -> list[tuple[str, str]]:
    """Return the variables that are part of every check's cache key, with their values."""
    ci_prefixes = _ci_prefixes(env)

    def steers(name: str) -> bool:
        if name.startswith(ci_prefixes):
            return name in command
        return not (_differs_by_session(name) or _OWN_VARIABLES.fullmatch(name))

    return sorted((name, value) for name, value in env.items() if steers(name))


def unkeyed(names: Iterable[str], env: Mapping[str, str]) -> list[str]:
    """Return those of `names` that `steering_variables` leaves out, whether set or not."""
    ci_prefixes = _ci_prefixes(env)
    return [name for name in names if name.startswith(ci_prefixes) or _differs_by_session(name)]


def may_be_the_projects(name: str) -> bool:
    """Return whether a new value of the variable may mean more than a different shell."""
    return not (
        _differs_by_session(name)
        or _SHELL_VARIABLES.fullmatch(name)
        or _OWN_VARIABLES.fullmatch(name)
    )


def _differs_by_session(name: str) -> bool:
    if name in OF_THE_DISPLAY or _SESSION_VARIABLES.fullmatch(name):
        return True
    return name in _test_session_variables()


@functools.cache
def _test_session_variables() -> frozenset[str]:
    """Return the variables by which a test tool tells its children which test is running."""
    return frozenset(name for each in all_languages() for name in each.commands.session_variables)


def _ci_prefixes(env: Mapping[str, str]) -> tuple[str, ...]:
    return tuple(
        prefix for ci, prefixes in _CI_PREFIXES.items() if ci in env for prefix in prefixes
    )


def programs_on_path(search_path: str) -> list[tuple[str, int, int]]:
    """Return each program with its size and time, since a script or a test may start any."""
    programs = []
    folders = (f for f in search_path.split(os.pathsep) if f.startswith("/"))
    for folder in dict.fromkeys(map(os.path.realpath, folders)):
        if _WINDOWS_DRIVE.match(folder):
            continue
        # Safe: what can't be seen here can't be started, and changes the list once it can.
        with contextlib.suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                with contextlib.suppress(OSError):
                    if entry.is_file() and (stat := entry.stat()).st_mode & 0o111:
                        programs.append((entry.path, stat.st_size, stat.st_mtime_ns))
    return sorted(programs)


def package_state(package: str) -> list[tuple[int, float]]:
    """Return a value that changes whenever the package is upgraded or edited."""
    file = getattr(sys.modules.get(package), "__file__", None)
    if file is None:
        return []
    paths = [file]
    if file.endswith("__init__.py"):
        for top, folders, names in os.walk(os.path.dirname(file)):
            folders[:] = sorted(set(folders) - set(cache_folders()))
            paths += (f"{top}/{name}" for name in sorted(names))
    if os.environ.get("CI"):
        # Each job installs it anew, so only its content can tell.
        return [(len(code), zlib.crc32(code)) for code in (Path(p).read_bytes() for p in paths)]
    return [(stat.st_size, stat.st_mtime) for stat in map(os.stat, paths)]
