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
    """Return the request for `must_open`. `with_home` puts the target's own page first."""
    pages = []
    for item in dict.fromkeys(must_open):
        path = addresses.path_in(item)
        pages.append(PageSpec(item, target.url(path) if path else None))
    home = target.url(target.path or "/")
    is_listed = any(page.url == home for page in pages)
    if not pages or (with_home and target.path and not is_listed):
        pages.insert(0, PageSpec(target.path or "/", home, is_home=True))
    return ProbeRequest(home, tuple(pages))


def faults_of(
    job: Job, visit: Visit, product: ProductServer, mode: str = "open"
) -> Iterator[Fault]:
    """Yield at most one fault for a page: its first problem causes the others."""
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
        place = _server_line(job, product)
    yield Fault(f"{visit.name}: " + "\n".join(lines[: 2 * _MOST_QUOTED]), place, visit.name)


def _server_line(job: Job, product: ProductServer) -> Location | None:
    """Return where the server failed, if all the stacks in its log agree."""
    output = product.running.output.tail(200)
    stacks = output.split("Traceback (most recent call last)")[1:] or [output]
    places = {server.location_in(job, stack) for stack in stacks}
    return places.pop() if len(places) == 1 else None


def _source_line(job: Job, thrown: ScriptLine) -> Location | None:
    """Find a served line in its source by its text, as a development server rewrites files."""
    served = unquote(urlsplit(thrown.url).path).strip("/")
    candidates = (served, f"{served}.html", f"{served}/index.html".lstrip("/"))
    paths = (job.places.path(candidate) for candidate in candidates if candidate)
    path = next(filter(None, paths), None)
    if path is None:
        return None
    source = [_normalized_line(line) for line in job.settings.tree.read_source(path).split("\n")]
    text = _normalized_line(thrown.text)
    same = [number for number, line in enumerate(source, 1) if text and line == text]
    return Location(path, min(same, key=lambda number: abs(number - thrown.line), default=None))


def _normalized_line(line: str) -> str:
    return "".join(line.split()).replace("'", '"').rstrip(";")


def abbreviated(items: tuple[str, ...]) -> str:
    """Join the first few items, and count the rest."""
    shown = "; ".join(items[:_MOST_QUOTED])
    more = len(items) - _MOST_QUOTED
    return f"{shown} and {more} more" if more > 0 else shown
