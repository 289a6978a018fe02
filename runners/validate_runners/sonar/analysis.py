"""Running the scanner, and waiting for the server to process that upload."""

from __future__ import annotations

import os
import shlex
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from validate_core.api import CheckError, Evidence, Job, ProcessResult
from validate_runners.sonar import gate, settings
from validate_runners.sonar.client import Client
from validate_runners.sonar.runner import INSTALL, PROGRAMS

_RECEIPT = "report-task.txt"
# Ours, then where the scanners for the command line, Maven, Gradle and .NET leave it.
_RECEIPTS = [
    f"{folder}/{_RECEIPT}"
    for folder in ("{out}", ".scannerwork", "target/sonar", "build/sonar", ".sonarqube/out/.sonar")
]
_LONGEST_PAUSE_S = 5


def run(job: Job) -> Evidence:
    if job.settings.is_copy:
        raise CheckError("a scratch copy is never analysed: that would replace the real analysis")
    token = os.environ.get("SONAR_TOKEN", "").strip()
    if not (token.isascii() and token.isprintable()):
        raise CheckError("SONAR_TOKEN holds characters that no token has")
    client = Client(job, settings.host(job), token)
    stale = job.existing(_RECEIPTS)
    outcome = _scan(job, client.host, token)
    fresh = [path for path, stamp in job.existing(_RECEIPTS).items() if stale.get(path) != stamp]
    if not fresh:
        raise _no_upload(client, outcome)
    receipt = settings.parse_properties(fresh[0].read_text(errors="replace"))
    if not receipt.get("ceTaskId"):
        raise CheckError(f"the scanner's {_RECEIPT} has no ceTaskId")
    try:
        evidence = gate.read(job, client, _await_task(job, client, receipt))
    except (KeyError, TypeError, AttributeError) as error:
        cause = f"{client.host} gave an answer that Sonar's API doesn't describe: {error!r}"
        raise CheckError(cause, cause="service") from None
    if outcome.exit and not evidence.faults:
        raise CheckError(f"the scanner ended with exit {outcome.exit}\n{outcome.tail()}")
    return replace(evidence, exit=outcome.exit)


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
        f"-Dsonar.scanner.metadataFilePath={job.out / _RECEIPT}",
    )
    outcome = job.run([program, *arguments, *ours], env=env)
    job.command = shlex.join([os.path.basename(program), *arguments])
    job.reproduce = job.from_root(f"{job.command} -Dsonar.qualitygate.wait=true")
    return outcome


def _no_upload(client: Client, outcome: ProcessResult) -> CheckError:
    """The scanner fails alike whether the project or the server is at fault, so ask the server."""
    said = f"the scanner uploaded no analysis (exit {outcome.exit})\n{outcome.tail()}"
    if outcome.exit in (0, 126, 127):
        return CheckError(said)
    try:
        state = client.get("api/system/status").get("status", "UP")
    except CheckError as error:
        return CheckError(
            f"{error}\n{said}" if error.cause == "service" else said, cause=error.cause
        )
    if state != "UP":
        return CheckError(f"{client.host} is {state}\n{said}", cause="service")
    return CheckError(said)


def _await_task(job: Job, client: Client, receipt: Mapping[str, str]) -> dict[str, Any]:
    """By its id at our host: the addresses in the receipt are not used."""
    task_id, pause = receipt["ceTaskId"], 0.25
    while (task := client.get("api/ce/task", id=task_id)["task"])["status"] in (
        "PENDING",
        "IN_PROGRESS",
    ):
        if job.seconds_left <= pause:
            cause = f"{client.host} had not processed the analysis after {job.check.timeout:g} s"
            raise CheckError(cause, cause="service")
        client.pause(pause)
        pause = min(2 * pause, _LONGEST_PAUSE_S)
    if task["status"] != "SUCCESS" or not task.get("analysisId"):
        why = task.get("errorMessage", "")
        raise CheckError(f"the server's task {task_id} gave no analysis: {task['status']}\n{why}")
    return {"componentKey": receipt.get("projectKey", ""), **receipt, **task}
