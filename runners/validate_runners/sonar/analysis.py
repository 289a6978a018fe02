"""Runs the scanner, and waits for the server to process its upload."""

from __future__ import annotations

import os
import shlex
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from validate_core.api import CheckError, Evidence, Job, ProcessResult
from validate_runners.sonar import gate, settings
from validate_runners.sonar.client import SonarClient
from validate_runners.sonar.scanner import INSTALL, PROGRAMS

_TASK_FILE = "report-task.txt"
# Ours, then where the scanners for the command line, Maven, Gradle and .NET leave it.
_TASK_FILES = [
    f"{folder}/{_TASK_FILE}"
    for folder in ("{out}", ".scannerwork", "target/sonar", "build/sonar", ".sonarqube/out/.sonar")
]
_MAX_PAUSE_S = 5


def run(job: Job) -> Evidence:
    if job.settings.is_copy:
        raise CheckError("a scratch copy is never analysed: that would replace the real analysis")
    token = os.environ.get("SONAR_TOKEN", "").strip()
    if not (token.isascii() and token.isprintable()):
        raise CheckError("SONAR_TOKEN holds characters that no token has")
    client = SonarClient(job, settings.host(job), token)
    stale = job.existing(_TASK_FILES)
    result = _scan(job, client.host, token)
    fresh = [
        path
        for path, signature in job.existing(_TASK_FILES).items()
        if stale.get(path) != signature
    ]
    if not fresh:
        raise _no_upload_error(client, result)
    task_file = settings.parse_properties(fresh[0].read_text(errors="replace"))
    if not task_file.get("ceTaskId"):
        raise CheckError(f"the scanner's {_TASK_FILE} has no ceTaskId")
    try:
        evidence = gate.read(job, client, _await_task(job, client, task_file))
    except (KeyError, TypeError, AttributeError) as error:
        cause = f"{client.host} gave an answer that Sonar's API doesn't describe: {error!r}"
        raise CheckError(cause, cause="service") from None
    if result.exit and not evidence.faults:
        raise CheckError(f"the scanner ended with exit {result.exit}\n{result.tail()}")
    return replace(evidence, exit=result.exit)


def _scan(job: Job, host: str, token: str) -> ProcessResult:
    env = {"SONAR_HOST_URL": host, "SONAR_TOKEN": token or None}
    if command := job.check.command:
        if job.check.tool_bins:
            command = command.replace("{tool}", shlex.quote(job.find_tool()))
        return job.run(command, env=env)
    program = job.find_tool(*PROGRAMS, hint=f"get it with `{INSTALL}`")
    arguments = [f"-Dsonar.host.url={host}"]
    if branch := job.check.options.get("branch"):
        arguments.append(f"-Dsonar.branch.name={branch}")
    ours = (
        "-Dsonar.qualitygate.wait=false",
        f"-Dsonar.scanner.metadataFilePath={job.out / _TASK_FILE}",
    )
    result = job.run([program, *arguments, *ours], env=env)
    job.command = shlex.join([os.path.basename(program), *arguments])
    job.reproduce = job.from_root(f"{job.command} -Dsonar.qualitygate.wait=true")
    return result


def _no_upload_error(client: SonarClient, result: ProcessResult) -> CheckError:
    """Return the error for a scan that uploaded nothing.

    The scanner fails alike whether the project or the server is at fault, so this asks the server.
    """
    message = f"the scanner uploaded no analysis (exit {result.exit})\n{result.tail()}"
    if result.exit in (0, 126, 127):
        return CheckError(message)
    try:
        state = client.get("api/system/status").get("status", "UP")
    except CheckError as error:
        return CheckError(
            f"{error}\n{message}" if error.cause == "service" else message, cause=error.cause
        )
    if state != "UP":
        return CheckError(f"{client.host} is {state}\n{message}", cause="service")
    return CheckError(message)


def _await_task(job: Job, client: SonarClient, task_file: Mapping[str, str]) -> dict[str, Any]:
    """Return the finished task. Our own host is asked, not the address in the task file."""
    task_id, pause = task_file["ceTaskId"], 0.25
    while True:
        task = client.get("api/ce/task", id=task_id)["task"]
        if task["status"] not in ("PENDING", "IN_PROGRESS"):
            break
        if job.seconds_left <= pause:
            cause = f"{client.host} had not processed the analysis after {job.check.timeout:g} s"
            raise CheckError(cause, cause="service")
        client.pause(pause)
        pause = min(2 * pause, _MAX_PAUSE_S)
    if task["status"] != "SUCCESS" or not task.get("analysisId"):
        why = task.get("errorMessage", "")
        raise CheckError(f"the server's task {task_id} gave no analysis: {task['status']}\n{why}")
    return {"componentKey": task_file.get("projectKey", ""), **task_file, **task}
