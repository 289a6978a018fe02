"""The `web_dashboard` surface: open each page in the browser, and judge what it shows."""

from __future__ import annotations

from collections.abc import Iterator

from validate_core.api import Evidence, Fault, Job, Surface, programs
from validate_runners.common.browser import driver
from validate_runners.common.browser.probe.messages import Visit
from validate_runners.common.browser.visits import abbreviated, faults_of, request_for
from validate_runners.common.serving.server import ProductServer
from validate_runners.surface import unserved
from validate_runners.surface.settings import mode_of


def check(job: Job, surface: Surface, product: ProductServer) -> Evidence:
    request = request_for(
        product.target, surface.must_open, with_home="path" not in job.check.options
    )
    visits = driver.run_probe(job, request).visits
    mode = mode_of(job.check)
    for visit in visits:
        job.log(f"{visit.name}: {visit.url or 'not found'}")
        if visit.screenshot:
            job.keep(job.out / visit.screenshot)
    faults = [fault for visit in visits for fault in faults_of(job, visit, product, mode)]
    if mode == "open" and not job.settings.is_copy:
        faults += unserved.faults(job, visits)
    return Evidence(
        measures={
            "pages_opened": sum(not visit.problems for visit in visits),
            "console_errors": sum(len(visit.console_errors) for visit in visits),
            "network_errors": sum(len(visit.network_errors) for visit in visits),
        },
        faults=tuple(faults),
        notes=tuple(_notes(visits, mode)),
        examined=programs.plural(len(visits), "page"),
    )


def _notes(visits: tuple[Visit, ...], mode: str) -> Iterator[Fault]:
    # Safe: each page had to open without what was held back. Of its other errors, `unserved` blocks
    # those that the change caused, and the mode `devtools` all.
    if blocked := tuple(dict.fromkeys(url for visit in visits for url in visit.blocked)):
        yield Fault(
            f"requests were kept from leaving loopback: {abbreviated(blocked)}", rule="blocked"
        )
    for visit in visits:
        errors = visit.console_errors + visit.network_errors
        if mode == "screenshot" and visit.screenshot and visit.problems:
            yield Fault(f"{visit.name}: {visit.problems[0]}", rule=visit.name)
        elif mode == "open" and errors and not visit.problems:
            yield Fault(f"{visit.name} opened, with errors: {abbreviated(errors)}", rule=visit.name)
