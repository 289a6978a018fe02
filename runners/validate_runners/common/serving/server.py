"""Starting the product, waiting until it answers, and stopping it."""

from __future__ import annotations

import contextlib
import os
import re
import socket
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from validate_core.api import CheckError, Job, Location, Running, Surface
from validate_runners.common.npm.installed import raise_if_not_installed
from validate_runners.common.npm.packages import package_at, script_environment
from validate_runners.common.serving import addresses, calls
from validate_runners.common.serving.addresses import Address
from validate_runners.common.serving.start_scripts import StartCommand, detect_start
from validate_runners.python.environment import activated

#: A start command that ended well may have left a server in the background.
_BACKGROUND_S = 15
_ANNOUNCED = re.compile(
    r"\b(?:listening|running|serving|local|started|available)\b.*?"
    r"(?:(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):|\bport:? +)(\d{4,5})\b",
    re.I,
)
_FRAME = re.compile(r'File "([^"]+)", line (\d+)|(?:file://)?([\w@./-]+\.\w+):(\d+)')
#: The shell's exit codes for a program that can't be run.
NOT_FOUND = (126, 127)


class StartError(CheckError):
    """The product's own fault, as against a machine that can't run it."""

    def __init__(self, message: str, place: Location | None) -> None:
        super().__init__(message, cause="code")
        self.place = place


@dataclass(frozen=True)
class ProductServer:
    """A product that answers."""

    target: Address
    running: Running


def start_command(job: Job, surface: Surface) -> StartCommand:
    if surface.start:
        return StartCommand(surface.start, job.check.cwd)
    found = detect_start(
        job.settings.tree,
        job.check.cwd,
        pages=surface.type == "web_dashboard",
        port_is_free=addresses.parse_address(surface.target).port is None,
    )
    if found is None:
        raise CheckError(
            "nothing says how to start the product, and it has no single start script of its own\n"
            f"Add to validate.yaml:\nsurface:\n  type: {surface.type}\n"
            "  start: <the command that serves it on {port}>\n  target: http://127.0.0.1:{port}/",
            cause="code",
        )
    return found


def project_environment(job: Job, folder: str) -> dict[str, str | None]:
    """The project's virtual environment and its packages' programs, ahead of the PATH."""
    variables: dict[str, str | None] = {"PATH": job.env.get("PATH", os.defpath)}
    # Safe: the product may need no Python. If it does, it fails to start.
    with contextlib.suppress(CheckError):
        if "VIRTUAL_ENV" in (python := activated(job)) or job.settings.config.python:
            variables |= python
    if package := package_at(job.settings.tree, folder):
        path = script_environment(job, package)["PATH"].removesuffix(job.env.get("PATH", ""))
        variables["PATH"] = path + (variables["PATH"] or "")
    return variables


@contextlib.contextmanager
def serving(job: Job, start: StartCommand, surface: Surface) -> Iterator[ProductServer]:
    target = addresses.parse_address(surface.target)
    may_choose_its_port = target.port is None and not addresses.takes_port(start.command)
    target = _with_free_port(target)
    port, cwd = target.port or 0, job.settings.root / start.folder
    variables = project_environment(job, start.folder)
    variables |= {"PORT": str(port), "BROWSER": "none", "PYTHONUNBUFFERED": "1"}
    if start.build:
        _build(job, start.build, cwd, variables)
    job.command = start.command
    job.reproduce = job.from_root(
        f"export PORT=8000 && {addresses.with_port(job.command, 8000)}", cwd
    )
    with job.start(addresses.with_port(start.command, port), cwd=cwd, env=variables) as running:
        try:
            seconds = min(surface.start_timeout, job.seconds_left)
            yield ProductServer(
                _wait_for_answer(job, running, target, seconds, may_choose_its_port), running
            )
        finally:
            running.stop()


def location_in(job: Job, output: str) -> Location | None:
    """The innermost line of the repository in a stack trace."""
    frames = [(m[1] or m[3], int(m[2] or m[4]), bool(m[1])) for m in _FRAME.finditer(output)]
    # Python prints the innermost frame last; the others print it first.
    ordered = [f for f in reversed(frames) if f[2]] + [f for f in frames if not f[2]]
    return next(filter(None, (job.places.place(Location(*frame[:2])) for frame in ordered)), None)


def _build(job: Job, command: str, cwd: Path, variables: dict[str, str | None]) -> None:
    outcome = job.run(command, cwd=cwd, env=variables)
    said = f"`{command}` ended with exit {outcome.exit}\n{outcome.tail()}"
    if outcome.exit in NOT_FOUND:
        raise CheckError(said)
    if outcome.exit:
        raise StartError(said, location_in(job, outcome.tail(60)))


def _with_free_port(target: Address) -> Address:
    if target.port is None:
        with socket.create_server(("127.0.0.1", 0)) as spare:
            return replace(target, port=spare.getsockname()[1])
    try:
        calls.connect(target, 2).close()
    except OSError:
        # Safe: nothing listens there, so what answers later is the product.
        return target
    raise CheckError(
        f"port {target.port} is in use, so what answers there is not this product: stop that "
        "process, or put {port} in `start` and `target`"
    )


def _wait_for_answer(
    job: Job, running: Running, target: Address, seconds: float, may_move: bool
) -> Address:
    began = time.monotonic()
    deadline, exit_code = began + seconds, None
    while (left := deadline - time.monotonic()) > 0:
        candidates = [target]
        if may_move and time.monotonic() - began > 1:
            candidates += _announced(running, target)
        answering = next((each for each in candidates if _answers(each, left)), None)
        exit_code = running.wait(0 if answering else 0.05)
        if exit_code:
            break
        if answering:
            return answering
        if exit_code == 0:
            deadline = min(deadline, time.monotonic() + _BACKGROUND_S)
            time.sleep(0.05)
    said = running.output.tail()
    if exit_code in NOT_FOUND:
        raise CheckError(f"`{job.command}` could not run (exit {exit_code})\n{said}")
    if package := package_at(job.settings.tree, job.check.cwd):
        raise_if_not_installed(job, package, running.output.tail(60))
    what = f"did not answer on port {target.port} within {seconds:g} s"
    if exit_code is not None:
        what = f"ended with exit {exit_code} before it answered"
    raise StartError(
        f"`{job.command}` {what}\n{said}".strip(), location_in(job, running.output.tail(60))
    )


def _announced(running: Running, target: Address) -> list[Address]:
    """Where a product that ignores $PORT says that it listens."""
    found = _ANNOUNCED.search(running.output.tail(60))
    if not found or not 1024 <= int(found[1]) < 65536:
        return []
    return [replace(target, host="localhost", port=int(found[1]))]


def _answers(target: Address, seconds: float) -> bool:
    try:
        calls.call(target, "GET", target.path or "/", None, seconds)
    except calls.NO_ANSWER:
        # Safe: the wait goes on, and a product that never answers has failed.
        return False
    return True
