"""What to ask the probe for, and the fault of a page that did not open."""

from __future__ import annotations

from collections.abc import Iterator
from urllib.parse import unquote, urlsplit

from validate_core.api import Fault, Job, Location
from validate_runners.common.browser.probe.messages import PageSpec, ProbeRequest, ScriptLine, Visit
from validate_runners.common.serving import addresses, server
from validate_runners.common.serving.addresses import Address
from validate_runners.common.serving.server import ProductServer

_MOST_QUOTED = 5


def request_for(target: Address, must_open: tuple[str, ...], *, with_home: bool) -> ProbeRequest:
    pages = [
        PageSpec(item, path and target.url(path))
        for item in dict.fromkeys(must_open)
        for path in [addresses.path_in(item)]
    ]
    home = target.url(target.path or "/")
    if not pages or (with_home and target.path and home not in (page.url for page in pages)):
        pages.insert(0, PageSpec(target.path or "/", home, is_home=True))
    return ProbeRequest(home, tuple(pages))


def faults_of(
    job: Job, visit: Visit, product: ProductServer, mode: str = "open"
) -> Iterator[Fault]:
    """One for each page: its first problem is the cause, and the others follow from it."""
    # Safe: such a check never measures a surface, and a person judges the picture.
    if mode == "screenshot" and visit.screenshot:
        return
    lines = list(visit.problems)
    if mode == "devtools":
        lines += [f"console error: {error}" for error in visit.console_errors]
        lines += [f"network error: {error}" for error in visit.network_errors]
    if not lines and not visit.screenshot and mode == "screenshot":
        lines.append("no screenshot could be taken")
    if not lines:
        return
    if visit.blocked:
        lines.append(f"kept from leaving loopback: {abbreviated(visit.blocked)}")
    place = _source_line(job, visit.thrown_at) if visit.thrown_at else None
    if visit.server_failed and not place:
        place = _server_line(job, product, visit)
    yield Fault(f"{visit.name}: " + "\n".join(lines[: 2 * _MOST_QUOTED]), place, visit.name)


def _server_line(job: Job, product: ProductServer, visit: Visit) -> Location | None:
    """Only where the server logged one stack is it known to be this page's."""
    said = product.running.output.tail(200)
    stacks = said.split("Traceback (most recent call last)")[1:] or [said]
    places = {server.location_in(job, stack) for stack in stacks}
    return places.pop() if len(places) == 1 else None


def _source_line(job: Job, thrown: ScriptLine) -> Location | None:
    """A development server rewrites files, so the line is found again by its text."""
    served = unquote(urlsplit(thrown.url).path).strip("/")
    spellings = (served, f"{served}.html", f"{served}/index.html".lstrip("/"))
    path = next(filter(None, map(job.places.path, filter(None, spellings))), None)
    if path is None:
        return None
    source = [_normalized_line(line) for line in job.settings.tree.read_source(path).split("\n")]
    text = _normalized_line(thrown.text)
    same = [number for number, line in enumerate(source, 1) if text and line == text]
    return Location(path, min(same, key=lambda number: abs(number - thrown.line), default=None))


def _normalized_line(line: str) -> str:
    return "".join(line.split()).replace("'", '"').rstrip(";")


def abbreviated(items: tuple[str, ...]) -> str:
    more = len(items) - _MOST_QUOTED
    return "; ".join(items[:_MOST_QUOTED]) + (f" and {more} more" if more > 0 else "")
