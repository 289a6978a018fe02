"""Starts every process, each in a group of its own that never outlives us."""

from __future__ import annotations

import contextlib
import fnmatch
import itertools
import logging
import os
import select
import shlex
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from validate_core.masking.secrets import mask

logger = logging.getLogger(__name__)

# `git rev-parse --local-env-vars`. Set by a git hook, they turn a test's `git init` on the
# real repository. A test holds this list to git's, which saves a process on every start.
GIT_LOCAL_VARIABLES = frozenset(
    {
        "GIT_ALTERNATE_OBJECT_DIRECTORIES",
        "GIT_COMMON_DIR",
        "GIT_CONFIG",
        "GIT_CONFIG_COUNT",
        "GIT_CONFIG_PARAMETERS",
        "GIT_DIR",
        "GIT_GRAFT_FILE",
        "GIT_IMPLICIT_WORK_TREE",
        "GIT_INDEX_FILE",
        "GIT_INTERNAL_SUPER_PREFIX",
        "GIT_NO_REPLACE_OBJECTS",
        "GIT_OBJECT_DIRECTORY",
        "GIT_PREFIX",
        "GIT_REPLACE_REF_BASE",
        "GIT_SHALLOW_FILE",
        "GIT_WORK_TREE",
    }
)
#: The tokens that are meant for us. Plugins add theirs as they load.
_private_variables = {
    "GH_ENTERPRISE_TOKEN",
    "GH_TOKEN",
    "GITHUB_ENTERPRISE_TOKEN",
    "GITHUB_TOKEN",
    "GITLAB_TOKEN",
    "GL_TOKEN",
}
_passed_variables: set[str] = set()
_MARKER = "VALIDATE_PROCESS"
#: In the environment of all that we start, by which it is found even after it leaves its group.
OUR_MARK = f"<{os.getpid()}-{time.time_ns():x}."
_GRACE_S = 2

_numbers = itertools.count()
_running: set[Process] = set()
_registry = threading.Lock()
_stopping = threading.Event()


def withhold_variables(names: Iterable[str]) -> None:
    """Keep these environment variables from every process that is not given them explicitly."""
    _private_variables.update(names)


def pass_variables(patterns: Iterable[str]) -> None:
    """Stop withholding the variables that match one of `patterns`."""
    _passed_variables.update(patterns)


def inherited_environment() -> dict[str, str]:
    """Return the user's environment, without git's local variables and our own tokens."""
    passed = (fnmatch.filter(_private_variables, pattern) for pattern in _passed_variables)
    hidden = GIT_LOCAL_VARIABLES | _private_variables.difference(*passed)
    env = {name: value for name, value in os.environ.items() if name not in hidden}
    if "PRE_COMMIT" in env and any(Path(sys.prefix).glob(".install_state_v*")):
        # pre-commit has activated the environment that it made for us, which is not the project's.
        env.pop("VIRTUAL_ENV", None)
        env["PATH"] = env.get("PATH", "").removeprefix(f"{sys.prefix}/bin{os.pathsep}")
    return env


def shell_arguments(command: str) -> list[str]:
    """Return the arguments that run a user's command with `pipefail`.

    A script of several lines stops at its first failure.
    """
    stop_early = ["-e"] if "\n" in command.strip() else []
    return ["bash", *stop_early, "-o", "pipefail", "-c", command]


class Process:
    """A running process group. Leaving the `with` block ends all that is left of it."""

    def __init__(
        self,
        arguments: Sequence[str],
        *,
        cwd: Path,
        env: Mapping[str, str],
        stdout: IO[bytes] | int,
        stderr: IO[bytes] | int,
        stdin: int = subprocess.DEVNULL,
        label: str = "validate",
    ) -> None:
        """Start the process. `label` says on whose behalf, for the log."""
        self._description = (label, arguments, cwd)
        self._started = time.monotonic()
        self._marker = f"{OUR_MARK}{next(_numbers)}>"
        with _registry:
            raise_if_stopped()
            try:
                self.popen = subprocess.Popen(
                    arguments,
                    cwd=cwd,
                    env={**env, _MARKER: os.environ.get(_MARKER, "") + self._marker},
                    stdin=stdin,
                    stdout=stdout,
                    stderr=stderr,
                    start_new_session=True,
                )
            except OSError as error:
                self.log(f"could not start ({error.strerror})")
                raise
            _running.add(self)

    def __enter__(self) -> Process:
        return self

    def __exit__(self, *_: object) -> None:
        was_running = self.popen.poll() is None
        if was_running:
            self.stop()
        self._signal_group(signal.SIGKILL)
        with _registry:
            _running.discard(self)
        ending = "stopped" if was_running else f"exit {self.popen.returncode}"
        self.log(f"{ending} after {time.monotonic() - self._started:.2f}s")

    def log(self, event: str) -> None:
        if logger.isEnabledFor(logging.INFO):
            label, arguments, cwd = self._description
            # Masked before it is quoted, which could break up a secret.
            command = shlex.join(mask(str(word)) for word in arguments)
            logger.info("%s: %s in %s: %s", label, event, cwd, command)

    def wait(self, timeout: float) -> int | None:
        """Return the exit code, or None if it still runs after `timeout` seconds."""
        timeout = min(max(timeout, 0), 1e6)
        if self.popen.poll() is None and hasattr(os, "pidfd_open"):
            # `Popen.wait` polls, which adds up to 50 ms to every command.
            # Safe: the plain wait below takes over.
            with contextlib.suppress(OSError), open(os.pidfd_open(self.popen.pid), "rb", 0) as pid:
                ended = select.poll()
                ended.register(pid, select.POLLIN)
                return self.popen.wait() if ended.poll(timeout * 1000) else None
        try:
            return self.popen.wait(timeout)
        except subprocess.TimeoutExpired:
            return None

    def stop(self) -> None:
        """Ask the group to end, then end it, along with children that left the group."""
        self._signal_group(signal.SIGTERM)
        self.wait(_GRACE_S)
        self._signal_group(signal.SIGKILL)
        self.popen.wait()
        end_marked(self._marker)

    def _signal_group(self, number: int) -> None:
        # Safe: the group has ended.
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self.popen.pid, number)


def end_marked(mark: str) -> None:
    """Kill the processes that carry `mark`. Only Linux shows their environments."""
    for entry in Path("/proc").glob("[0-9]*"):
        # Safe: it has ended, or is another user's.
        with contextlib.suppress(OSError):
            if mark.encode() in (entry / "environ").read_bytes():
                os.kill(int(entry.name), signal.SIGKILL)


def end_all() -> None:
    """End every process that we started, also servers that earlier checks left behind."""
    with stopped():
        end_marked(OUR_MARK)
    _stopping.set()


@contextlib.contextmanager
def stopped() -> Iterator[None]:
    """End every process. Within the block, a thread that starts or awaits one is interrupted."""
    with _registry:
        _stopping.set()
        running = list(_running)
    stoppers = [threading.Thread(target=process.stop) for process in running]
    for stopper in stoppers:
        stopper.start()
    for stopper in stoppers:
        stopper.join()
    yield
    _stopping.clear()


def raise_if_stopped() -> None:
    if _stopping.is_set():
        raise KeyboardInterrupt


@dataclass(frozen=True)
class Captured:
    """The exit code and output of a command that `capture` ran."""

    exit: int
    stdout: bytes
    stderr: bytes

    @property
    def text(self) -> str:
        return os.fsdecode(self.stdout).strip()


def capture(
    arguments: Sequence[str],
    *,
    cwd: Path,
    env: Mapping[str, str] | None = None,
    send: bytes | None = None,
    timeout: float | None = 60,
) -> Captured:
    """Run a short command and return its output. A missing program gives 127, a timeout 124."""
    return capture_for("validate", arguments, cwd, env, send, timeout)


def capture_for(
    label: str,
    arguments: Sequence[str],
    cwd: Path,
    env: Mapping[str, str] | None,
    send: bytes | None,
    timeout: float | None,
) -> Captured:
    """Do as `capture`, with `label` in the log."""
    pipe = subprocess.PIPE
    try:
        with Process(
            arguments,
            cwd=cwd,
            env=inherited_environment() if env is None else env,
            stdin=subprocess.DEVNULL if send is None else pipe,
            stdout=pipe,
            stderr=pipe,
            label=label,
        ) as process:
            stdout, stderr = process.popen.communicate(send, timeout)
            return Captured(process.popen.returncode, stdout, stderr)
    except subprocess.TimeoutExpired:
        return Captured(124, b"", f"{arguments[0]}: no answer in {timeout} s".encode())
    except OSError as error:
        return Captured(127, b"", os.fsencode(f"{arguments[0]}: {error.strerror}"))
