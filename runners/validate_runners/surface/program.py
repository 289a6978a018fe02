"""The `cli` surface: run the target, and require success."""

from __future__ import annotations

import re
import shlex
from dataclasses import replace

from validate_core.api import CheckError, Evidence, Fault, Job, Surface, code_spans, parse_yaml
from validate_runners.surface import addresses, product
from validate_runners.surface.addresses import Target

_LEAD_IN = re.compile(r"^(\$|[Rr]un:?|[Ee]xecute:?) +")
_REMARK = re.compile(r" +(\(.*\)\.?|[—–] .*)$")
_QUOTED = re.compile(r"\"[^\"]*\"|'[^']*'")
_PROSE = re.compile(r" (the|an|and|then|your|its?|with|from|that|to|of|in) |<[a-z][\w -]*>|\w\.$")
_VARIABLES = re.compile(r"^(\w+=\S* +)+")


def check(job: Job, surface: Surface, served: Target | None) -> Evidence:
    variables = product.project_environment(job, job.check.cwd)
    command = job.check.command or _command(job, surface, variables["PATH"] or "")
    if served and served.port:
        command = addresses.with_port(command, served.port)
        variables["VALIDATE_SURFACE_URL"] = served.url(served.path or "/")
    outcome = job.run(command, env=variables)
    said = outcome.tail()
    if outcome.exit in (126, 127):
        raise CheckError(f"`{job.command}` could not run (exit {outcome.exit})\n{said}")
    evidence = job.read_reports(*job.check.reports)
    if outcome.exit and not any(test.failed for test in evidence.tests or ()):
        message = f"`{command}` ended with exit {outcome.exit}\n{said}".strip()
        evidence += Evidence(faults=(Fault(message, product.place_in(job, said)),))
    if surface.start and not served:
        evidence += Evidence(notes=(Fault("`start` was not run: it has no {port} to wait on"),))
    return replace(evidence, exit=outcome.exit)


def _command(job: Job, surface: Surface, search_path: str) -> str:
    target = surface.target or ""
    if target and (job.check.options.get("target") or target == _configured(job)):
        return target
    # An epic's target is written for a person. Prose must not reach the shell, where
    # "export the orders" succeeds.
    candidates = list(code_spans(target)) or [_REMARK.sub("", target)]
    for candidate in candidates:
        command = _LEAD_IN.sub("", candidate.strip())
        if _is_command(job, command, search_path, is_code="`" in target):
            return command
    said = f"the target `{target}` is no command that can be run" if target else "it has no target"
    raise CheckError(
        f"the cli surface can't be measured: {said}\n"
        "Add to validate.yaml:\nsurface:\n  type: cli\n  target: <the command to run>",
        cause="code",
    )


def _configured(job: Job) -> str | None:
    tree = job.site.tree
    name = tree.find_typed("validate.yaml", "validate.yml")
    return name and parse_yaml(tree.read_typed(name), name)["surface"]["target"].text("").strip()


def _is_command(job: Job, text: str, search_path: str, *, is_code: bool) -> bool:
    bare = _QUOTED.sub("''", addresses.with_port(text, 0))
    if re.search(r"<[a-z][\w -]*>", bare) if is_code else _PROSE.search(bare):
        return False
    try:
        first = next(iter(shlex.split(_VARIABLES.sub("", text))), "")
    except ValueError:
        return False
    return first == "cd" or bool(first and job.which(first, search_path=search_path))
