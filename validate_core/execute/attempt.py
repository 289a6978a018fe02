"""One run of one check by its runner, with whatever goes wrong turned into evidence."""

from __future__ import annotations

import functools
import logging
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from validate_core.errors import Cause, CheckError, InputError
from validate_core.host.interfaces import Runner
from validate_core.host.registry import PLUGIN_FAULTS, describe_fault
from validate_core.inputs.text import read_text
from validate_core.jobs.job import Job
from validate_core.lazy import lazy_imports
from validate_core.records.check import slug
from validate_core.records.evidence import Diagnostic, Evidence, Fault, Value
from validate_core.records.finding import fingerprint
from validate_core.records.measures import is_label

with lazy_imports():
    from validate_core.execute import printed

logger = logging.getLogger(__name__)

_NUMBER = re.compile(r"[+-]?(\d{1,18}(\.\d*)?|\.\d+)", re.ASCII)


@dataclass(frozen=True)
class Attempt:
    """What a check gave, before it has a status. The cache and the shards store these."""

    evidence: Evidence
    command: str = ""
    reproduce: str | None = None
    #: False if no process ran to its end, so that `evidence.exit` means nothing.
    ended: bool = True
    #: The end of its output, to cite where it gave nothing better.
    tail: str = ""
    duration_s: float = 0
    #: Set afterwards: its failing exit code at the base, where it was run there.
    base_exit: int | None = None
    #: Set afterwards: the files kept for the report, from the output folder.
    attachments: tuple[str, ...] = ()


def run_attempt(runner: Runner | None, job: Job) -> Attempt:
    """Return the attempt of `runner`, which is None if its plugin is broken."""

    def run() -> Evidence:
        if runner is None:
            raise CheckError(job.check.reason)
        if not job.cwd.is_dir():
            raise CheckError(f"its folder `{job.check.cwd}` does not exist", cause="code")
        return runner.run(job)

    return collect_evidence(job, run, f"runner `{job.check.runner}`")


def collect_evidence(job: Job, run: Callable[[], Evidence], plugin: str) -> Attempt:
    """Call `run`, and return its evidence. An exception becomes an error that names `plugin`."""
    started = time.monotonic()
    try:
        evidence = job.places.resolve(run())
        stated = _stated_measures(job)
        evidence = _printed_measures(job, stated) + evidence + stated
    except CheckError as error:
        evidence = _error_evidence(job, str(error), error.cause)
    except InputError as error:
        evidence = _error_evidence(job, str(error), "code")
    except PLUGIN_FAULTS as error:
        logger.debug("%s: the runner raised an exception", job.check.check_id, exc_info=True)
        message = f"the {plugin} failed: {describe_fault(error)}"
        evidence = _error_evidence(job, message, "environment")
    if evidence.diagnostics:
        evidence = replace(evidence, diagnostics=_with_content(evidence.diagnostics, job))
    tail = job.last.tail() if job.last and evidence.exit else ""
    ended = job.last is not None or not evidence.errors
    command, seconds = job.command or job.check.command or "", time.monotonic() - started
    return Attempt(evidence, command, job.reproduce, ended, tail, round(seconds, 3))


def _error_evidence(job: Job, message: str, cause: Cause) -> Evidence:
    job.log(message.partition("\n")[0])
    exit_code = job.last.exit if job.last else 0
    return Evidence(exit=exit_code, errors=(Fault(message.strip()),), cause=cause)


def _printed_measures(job: Job, stated: Evidence) -> Evidence:
    if not (job.check.printed and job.last):
        return Evidence()
    known = set(map(slug, stated.measures))
    names = [name for name in job.check.printed if slug(name) not in known]
    rows = [name for name in names if is_label(name)]
    names = [name for name in names if name not in rows]
    is_card = (job.check.declared_at or "").rpartition(":")[0].endswith(".yaml")
    found = printed.printed_measures(names, job.last.lines(), last_counts=is_card) if names else {}
    if rows:
        found |= printed.labelled_measures(rows, job.last.lines())
    return Evidence(measures=found)


def _stated_measures(job: Job) -> Evidence:
    """Return the `name=value` lines that the check wrote to $VALIDATE_MEASURES."""
    path = Path(job.env["VALIDATE_MEASURES"])
    if not path.exists():
        return Evidence()
    measures: dict[str, Value] = {}
    for number, line in enumerate(read_text(path, "$VALIDATE_MEASURES").split("\n"), 1):
        name, equals, text = (part.strip() for part in line.partition("="))
        if not line.strip() or name.startswith("#"):
            continue
        if not (name and equals):
            raise InputError(
                f"expected `name=value`, not `{line:.80}`", "$VALIDATE_MEASURES", number
            )
        value: Value = text
        if _NUMBER.fullmatch(text):
            value = float(text) if "." in text else int(text)
        if measures.setdefault(name, value) != value:
            cause = f"`{name}` is given as both {measures[name]} and {value}"
            raise InputError(cause, "$VALIDATE_MEASURES", number)
    return Evidence(measures=measures)


def line_digest(line: str) -> str | None:
    """Return the default `content` of a diagnostic on `line`, or None for a blank line."""
    letters = "".join(line.split())
    return fingerprint(letters) if letters else None


def _with_content(found: tuple[Diagnostic, ...], job: Job) -> tuple[Diagnostic, ...]:
    """Return each with a digest of its source line. The line itself may hold a secret."""

    @functools.cache
    def lines_of(path: str) -> list[str]:
        return job.settings.tree.read_source(path).split("\n")

    # A minified file has all its findings on one long line.
    @functools.cache
    def digest_at(path: str, line: int) -> str | None:
        return line_digest("".join(lines_of(path)[line - 1 : line]))

    def content(diagnostic: Diagnostic) -> str:
        place = diagnostic.place
        if place and place.line and (digest := digest_at(place.path, place.line)):
            return digest
        return fingerprint(diagnostic.message.replace(str(job.settings.root), ""))

    return tuple(d if d.content else replace(d, content=content(d)) for d in found)
