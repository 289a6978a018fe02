"""The team's own assertions, which `lhci assert` holds the reports of this run to."""

from __future__ import annotations

import json
import shutil
from collections.abc import Iterable

from validate_core.api import Evidence, Fault, Job, Location, Sample
from validate_runners.frontend import apps
from validate_runners.frontend.lighthouse_reports import Report, path_of
from validate_runners.frontend.lighthouserc import Config
from validate_runners.frontend.page_measures import ASSERTIONS


def measure(job: Job, config: Config, reports: Iterable[Report]) -> Evidence:
    """Count the failed assertions. `lhci autorun` would also upload the reports."""
    program = job.which("lhci", search_path=apps.search_path(job))
    if not config.assertions:
        return _unmeasured("no lighthouserc has assertions, so the bar needs a number")
    if not program:
        return _unmeasured("lhci was not found; add the package `@lhci/cli`")
    saved = job.out / ".lighthouseci"
    shutil.rmtree(saved, ignore_errors=True)
    saved.mkdir()
    for number, report in enumerate(reports):
        (saved / f"lhr-{number}.json").write_text(json.dumps(report))
    assertions = dict(config.assertions)
    if budgets := assertions.get("budgetsFile"):
        assertions["budgetsFile"] = str(job.cwd / str(budgets))
    file = job.out / "assertions.json"
    file.write_text(json.dumps({"ci": {"assert": assertions}}, default=str))
    command = [program, "assert", f"--config={file}"]
    outcome = job.run(command, cwd=job.out, env={"NO_UPDATE_NOTIFIER": "1"})
    results = saved / "assertion-results.json"
    found = json.loads(results.read_bytes()) if results.is_file() else None
    failed = [each for each in found or () if each["level"] == "error" and not each["passed"]]
    if found is None or bool(outcome.exit) != bool(failed):
        return _unmeasured(f"`lhci assert` ended with exit {outcome.exit}\n{outcome.tail()}")
    samples = (Sample(ASSERTIONS, 1, Location(config.path), _described(each)) for each in failed)
    return Evidence(measures={ASSERTIONS: len(failed)}, samples=tuple(samples))


def _unmeasured(reason: str) -> Evidence:
    # Safe: the bar on the assertions stays unmeasured, and the other bars keep their numbers.
    return Evidence(notes=(Fault(reason, rule=ASSERTIONS),))


def _described(result: Report) -> str:
    audit = ".".join(filter(None, (result.get("auditId"), result.get("auditProperty"))))
    found = f"{audit} is {result.get('actual')} on {path_of(result['url'])}"
    return f"{found}, and must be {result['operator']} {result['expected']}"
