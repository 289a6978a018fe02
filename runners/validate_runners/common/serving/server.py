"""Starting the product, waiting until it answers, and stopping it."""

from __future__ import annotations

import contextlib
import logging
import re
import socket
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from validate_core.api import (
    CheckError,
    Job,
    Location,
    Running,
    Surface,
    http,
    project_environments,
    project_variables,
)
from validate_runners.common.serving import addresses
from validate_runners.common.serving.addresses import Address
from validate_runners.common.serving.start_scripts import StartCommand, detect_start

logger = logging.getLogger(__name__)

_MOST_BODY_BYTES = 2000
#: A start command that exited with 0 may have left a server in the background.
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
    """The product failed to start by its own fault, and not by the machine's."""

    def __init__(self, message: str, place: Location | None) -> None:
        super().__init__(message, cause="code")
        self.place = place


@dataclass(frozen=True)
class ProductServer:
    """A running product, and the address at which it answers."""

    target: Address
    running: Running


def start_command(job: Job, surface: Surface) -> StartCommand:
    """Return the surface's `start`, else the project's own. Raise CheckError if neither exists."""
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


@contextlib.contextmanager
def serving(job: Job, start: StartCommand, surface: Surface) -> Iterator[ProductServer]:
    """Start the product, yield it once it answers, and stop it afterwards."""
    target = addresses.parse_address(surface.target)
    may_choose_its_port = target.port is None and not addresses.takes_port(start.command)
    target = _with_free_port(target)
    port, cwd = target.port or 0, job.settings.root / start.folder
    variables = project_variables(job, start.folder)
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
    """Return the innermost line of the repository in a stack trace."""
    python_frames, other_frames = [], []
    for frame in _FRAME.finditer(output):
        if frame[1]:
            python_frames.append(Location(frame[1], int(frame[2])))
        else:
            other_frames.append(Location(frame[3], int(frame[4])))
    # Python prints the innermost frame last; the others print it first.
    ordered = [*reversed(python_frames), *other_frames]
    return next(filter(None, map(job.places.place, ordered)), None)


def request(
    target: Address, method: str, path: str, body: str | None, timeout: float
) -> http.Response:
    """Send one request to the product. Raise `http.NoResponse` if it doesn't answer."""
    headers = {"Accept": "application/json, */*"}
    content = None
    if body is not None:
        headers["Content-Type"] = "application/json"
        content = body.encode()
    url = target.url(path)
    return http.request_locally(
        method, url, timeout=timeout, limit=_MOST_BODY_BYTES, headers=headers, body=content
    )


def _build(job: Job, command: str, cwd: Path, variables: dict[str, str | None]) -> None:
    outcome = job.run(command, cwd=cwd, env=variables)
    message = f"`{command}` ended with exit {outcome.exit}\n{outcome.tail()}"
    if outcome.exit in NOT_FOUND:
        raise CheckError(message)
    if outcome.exit:
        raise StartError(message, location_in(job, outcome.tail(60)))


def _with_free_port(target: Address) -> Address:
    """Return `target` with a port. Raise CheckError if its own is in use."""
    if target.port is None:
        with socket.create_server(("127.0.0.1", 0)) as spare:
            return replace(target, port=spare.getsockname()[1])
    try:
        http.connect_locally(target.host, target.port, 2).close()
    except OSError:
        # Safe: nothing listens there, so problem answers later is the product.
        return target
    raise CheckError(
        f"port {target.port} is in use, so problem answers there is not this product: stop that "
        "process, or put {port} in `start` and `target`"
    )


def _wait_for_answer(
    job: Job, running: Running, target: Address, seconds: float, may_choose_its_port: bool
) -> Address:
    """Return the address that answers within `seconds`, or raise CheckError."""
    began = time.monotonic()
    deadline, exit_code = began + seconds, None
    while (left := deadline - time.monotonic()) > 0:
        candidates = [target]
        if may_choose_its_port and time.monotonic() - began > 1:
            candidates += _announced_address(running, target)
        answering = next((each for each in candidates if _answers(each, left)), None)
        exit_code = running.wait(0 if answering else 0.05)
        if exit_code:
            break
        if answering:
            logger.debug("%s: the product answers on port %s", job.check.check_id, answering.port)
            return answering
        if exit_code == 0:
            deadline = min(deadline, time.monotonic() + _BACKGROUND_S)
            time.sleep(0.05)
    output = running.output.tail()
    if exit_code in NOT_FOUND:
        raise CheckError(f"`{job.command}` could not run (exit {exit_code})\n{output}")
    for environment in project_environments(job, job.check.cwd):
        environment.raise_if_not_installed(running.output.tail(60))
    problem = f"did not answer on port {target.port} within {seconds:g} s"
    if exit_code is not None:
        problem = f"ended with exit {exit_code} before it answered"
    raise StartError(
        f"`{job.command}` {problem}\n{output}".strip(), location_in(job, running.output.tail(60))
    )


def _announced_address(running: Running, target: Address) -> list[Address]:
    """Return the address that a product which ignores $PORT has printed, if any."""
    found = _ANNOUNCED.search(running.output.tail(60))
    if not found or not 1024 <= int(found[1]) < 65536:
        return []
    return [replace(target, host="localhost", port=int(found[1]))]


def _answers(target: Address, seconds: float) -> bool:
    try:
        request(target, "GET", target.path or "/", None, seconds)
    except http.NoResponse:
        # Safe: the wait goes on, and a product that never answers has failed.
        return False
    return True
