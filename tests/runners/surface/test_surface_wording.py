"""How targets and names are read. Nothing here opens a connection."""

import contextlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from validate_core.api import InputError, Tree
from validate_runners.common.browser.probe.snapshot import is_name
from validate_runners.common.serving.addresses import Address, is_loopback, parse_address, path_in
from validate_runners.common.serving.start_scripts import detect_start
from validate_runners.surface.endpoints import Endpoint, parse_endpoint


@pytest.mark.parametrize(
    ("text", "target"),
    [
        ("http://127.0.0.1:{port}/", Address(path="/")),
        (
            "Open `http://localhost:<port>/app` and look.",
            Address("http", "localhost", None, "/app"),
        ),
        ("go to localhost:5173, then Orders", Address("http", "localhost", 5173, "/")),
        ("(https://[::1]:$PORT/#/a?b=1).", Address("https", "::1", None, "/#/a?b=1")),
        ("127.0.0.1:8000/docs", Address(port=8000, path="/docs")),
        ("the dashboard on port 3000", Address(port=3000)),
        ("GET /health", Address(path="/health")),
        ("index.html", Address(path="/index.html")),
        ("run app.py and open the import / export page", Address()),
        (None, Address()),
    ],
)
def test_the_address_is_found_in_prose(text, target):
    assert parse_address(text) == target


@pytest.mark.parametrize(
    "text",
    [
        "https://shop.invalid/",
        "shop.invalid/orders",
        "open staging.invalid:8080",
        "//shop.invalid/",
        "http://localhost.invalid/",
        "http://127.0.0.1.invalid/",
        "http://localhost@shop.invalid/",
        "http://shop.invalid\\@localhost/",
        "see 192.0.2.1:<port>",
        "http://[::]:8000/",
        "http://localhost:99999/",
    ],
)
def test_other_hosts_are_refused(text):
    with pytest.raises(InputError):
        parse_address(text)


@given(st.lists(st.sampled_from([*"/:@\\[]. #?a1", "http://", "localhost", "{port}", "::1"])))
def test_whatever_is_accepted_is_on_loopback(pieces):
    with contextlib.suppress(InputError):
        assert is_loopback(parse_address("".join(pieces)).host)
    with contextlib.suppress(InputError):
        assert (path_in("".join(pieces)) or "/").startswith("/")


@pytest.mark.parametrize(
    ("item", "path"),
    [("/", "/"), ("Orders (/orders)", "/orders"), ("#/a", "/#/a"), ("Import / Export", None)],
)
def test_a_path_is_told_from_a_name(item, path):
    assert path_in(item) == path


@pytest.mark.parametrize(
    ("item", "endpoint"),
    [
        ("GET / 200", Endpoint("GET", "/", "200")),
        ("post /orders -> 201", Endpoint("POST", "/orders", "201", "{}")),
        ('PUT /o/404 {"n": 500} 204', Endpoint("PUT", "/o/404", "204", '{"n": 500}')),
        ("`DELETE /o?id=200`", Endpoint("DELETE", "/o?id=200")),
        ("curl -X POST http://localhost:<port>/o", Endpoint("POST", "/o", None, "{}")),
    ],
)
def test_endpoints_are_read(item, endpoint):
    assert parse_endpoint(item) == endpoint


def test_a_name_is_matched_whole():
    assert is_name("Terms & Conditions 12", "the terms and conditions page")
    assert not is_name("Orders coming soon", "Orders")
    assert not is_name("Report 2", "Report 1")


def packages(**scripts):
    files = {f"{name}/package.json": json.dumps({"scripts": s}) for name, s in scripts.items()}
    return Tree(dict.fromkeys(files, "100644 0"), lambda path: files[path].encode())


def test_the_start_script_fits_the_surface():
    tree = packages(web={"start": "next start", "dev": "next dev"}, api={"start": "node api.js"})

    page = detect_start(tree, ".", pages=True, port_is_free=True)
    assert page.command == "npm run dev -- --port {port} --hostname 127.0.0.1"
    assert detect_start(tree, ".", pages=True, port_is_free=False).command == "npm run dev"
    assert detect_start(tree, ".", pages=False, port_is_free=True).folder == "api"


def test_two_start_scripts_are_not_guessed_between():
    tree = packages(a={"start": "node a.js"}, b={"start": "node b.js"})

    assert detect_start(tree, ".", pages=False, port_is_free=True) is None


@pytest.mark.parametrize(
    ("scripts", "build"),
    [
        ({"start": "node dist/api.js"}, "npm run build"),
        ({"start": "node build/api.js"}, "npm run build"),
        ({"start": "node dist/api.js", "prestart": "npm run build"}, None),
        ({"start": "tsc && node dist/api.js"}, None),
        ({"start": "node api.js"}, None),
    ],
)
def test_a_script_that_serves_a_build_gets_a_fresh_one(scripts, build):
    tree = packages(api=scripts | {"build": "tsc"})

    assert detect_start(tree, ".", pages=False, port_is_free=True).build == build
