"""The `server_api` surface: call each endpoint, and require success or the declared status."""

from __future__ import annotations

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from urllib.parse import urljoin, urlsplit

from validate_core.api import CheckError, Evidence, Fault, Job, Surface, http, programs, slug
from validate_runners.common.serving import addresses, server
from validate_runners.common.serving.addresses import Address
from validate_runners.common.serving.server import ProductServer

_METHOD = re.compile(
    r"(?<![\w/-])(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS)(?= +\W?(?:/|http))", re.I
)
_STATUS = re.compile(r"(?<=[\s(>→])([1-5](?:\d\d|xx))(?![\w/])")
_BODY = re.compile(r"(?<=\s)[{\[].*[}\]]", re.S)
_PLACEHOLDER = re.compile(r"/(\{\w+\}|<\w+>|:[a-z]\w*)")
_STOP_WORDS = re.compile(r"the|an?|of|to|for|and|api|endpoint|rout|get|post|put|patch|v?\d+")
_RESPONSE_S = 30
_MOST_REDIRECTS = 5
_ADVICE = (
    "Add to validate.yaml:\nsurface:\n  type: server_api\n"
    '  must_open: ["GET /orders", "POST /orders 201 {\\"name\\": \\"a\\"}"]'
)


@dataclass(frozen=True)
class Endpoint:
    method: str
    path: str
    #: Such as "201" or "4xx"; None for any success.
    status: str | None = None
    body: str | None = None
    #: The path was made from a name, so that its absence proves nothing.
    guessed: bool = False

    def accepts(self, status: int) -> bool:
        return str(status).startswith((self.status or "2xx").rstrip("x"))


def parse_endpoint(item: str) -> Endpoint:
    """Parse `[METHOD] /path [status] [JSON body]`. From a mere name, the path is guessed."""
    body = _BODY.search(item)
    rest = _BODY.sub("", item)
    path = addresses.path_in(rest)
    if path is None:
        name = re.sub(r"^the-|-(endpoint|api|route)$", "", slug(item))
        return Endpoint("GET", f"/{name}", guessed=True)
    method = found[1].upper() if (found := _METHOD.search(rest)) else "GET"
    status = _STATUS.search(rest)
    empty = "{}" if method in ("POST", "PUT", "PATCH") else None
    return Endpoint(method, path, status[1] if status else None, body[0] if body else empty)


def check(job: Job, surface: Surface, product: ProductServer) -> Evidence:
    asked = [(item, parse_endpoint(item)) for item in surface.must_open]
    home = product.target.path
    if not asked or (home not in (None, "/") and all(each.guessed for _, each in asked)):
        target = replace(parse_endpoint(surface.target or "/"), path=home or "/", guessed=not home)
        asked.insert(0, (target.path, target))
    # An epic's names stay in the list when validate.yaml gives the endpoints that they stand for.
    given = [item for item, endpoint in asked if not endpoint.guessed]
    evidence, count = Evidence(), len(asked)
    for item, endpoint in asked:
        called = _check_endpoint(job, product, endpoint, item)
        if endpoint.guessed and given and called.errors:
            called, count = _match_by_name(item, given), count - 1
        evidence += called
    return replace(evidence, examined=programs.plural(count, "endpoint"))


def _match_by_name(name: str, given: Sequence[str]) -> Evidence:
    """Safe: a name that shares a word with a given endpoint is answered by the call to that one."""
    if any(_stems(name) & _stems(item) for item in given):
        return Evidence()
    message = (
        f"`{name}` must open, and no endpoint that was called has a word of that name\n"
        f'List its call under `must_open` in validate.yaml, as in "{name} GET /its/path".'
    )
    return Evidence(faults=(Fault(message, rule=name, kind="unchecked"),))


def _stems(text: str) -> set[str]:
    words = slug(_BODY.sub("", text)).split("-")
    stems = (re.sub(r"(?<=\w{3})(ies|ing|es|[esy])$", "", word) for word in words)
    return {stem for stem in stems if stem and not _STOP_WORDS.fullmatch(stem)}


def _check_endpoint(job: Job, product: ProductServer, endpoint: Endpoint, item: str) -> Evidence:
    name = f"{endpoint.method} {endpoint.path}"
    if _PLACEHOLDER.search(endpoint.path):
        return _unmeasured(f"`{item}` has a placeholder where a call needs a value", item)
    if job.seconds_left <= 0:
        raise CheckError(f"timed out after {job.check.timeout:g} s", cause="code")
    logged = product.running.output.onward()
    try:
        timeout = min(_RESPONSE_S, max(job.seconds_left, 1))
        response, seconds = _request(product.target, endpoint, timeout)
    except http.NoResponse as error:
        message, has_crashed = f"{name} got no answer: {error}", True
    else:
        job.log(f"{name}: {response.status} in {seconds * 1000:.0f} ms")
        if endpoint.accepts(response.status):
            return Evidence()
        has_crashed = response.status >= 500
        if endpoint.guessed and not has_crashed:
            message = f"`{item}` names no endpoint, and {name} answered {response.status}"
            return _unmeasured(message, item)
        message = f"{name} answered {response.status}, not {endpoint.status or 'a success'}"
        if location := response.headers.get("Location"):
            message += f": it redirects to {location}"
        message += "\n" + response.body.decode(errors="replace")[:500].strip()
    # A server often logs the stack just after it has answered.
    product.running.wait(0.2 if has_crashed else 0)
    output = logged.tail(40) if has_crashed else ""
    return Evidence(faults=(Fault(message.strip(), server.location_in(job, output), name),))


def _request(target: Address, endpoint: Endpoint, timeout: float) -> tuple[http.Response, float]:
    """Return the last response, and the seconds that it took.

    A redirect is followed only to another spelling of the same path, such as "/orders/".
    """
    path = endpoint.path
    for _ in range(_MOST_REDIRECTS):
        began = time.monotonic()
        response = server.request(target, endpoint.method, path, endpoint.body, timeout)
        seconds = time.monotonic() - began
        if endpoint.accepts(response.status) or response.status not in (301, 302, 307, 308):
            break
        try:
            moved = urljoin(target.url(path), response.headers.get("Location", ""))
        except ValueError:
            # Safe: the redirect itself is then the answer, which is no success.
            break
        from_root = path == "/" and endpoint.method == "GET" and not addresses.is_sign_in(moved)
        follows = addresses.is_same_site if from_root else addresses.is_same_page
        if not follows(target.url(path), moved):
            break
        path = urlsplit(moved)._replace(scheme="", netloc="").geturl()
    return response, seconds


def _unmeasured(message: str, item: str) -> Evidence:
    return Evidence(errors=(Fault(f"{message}\n{_ADVICE}", rule=item),))
