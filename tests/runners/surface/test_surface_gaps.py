"""What a surface promises and doesn't answer is no pass."""

import json

import pytest

from tests.runners.surface.products import product, require_browser


def test_a_name_needs_an_endpoint_that_stands_for_it(make_repo):
    routes = {"/health": "up", "/v1/orders": "[]"}
    repo = make_repo(product("server_api", routes, ["/v1/orders", "The order list"]))
    assert repo.run().exit == 0

    repo.write(product("server_api", routes, ["/v1/orders", "The order list", "Refunds"]))
    found = repo.run().finding(kind="unchecked")

    assert "Refunds" in found["citation"]
    assert repo.run("--accept", found["fingerprint"]).exit == 0


@pytest.mark.slow
def test_a_request_that_the_change_left_unanswered_blocks(make_repo):
    require_browser()
    page = "<h1>Shop</h1><script src='/old-tracker.js'></script><script src='/app.js'></script>"
    files = product("web_dashboard", {"/": page, "/api/cart": "[]", "/api/me": [401, "who?"]})
    repo = make_repo(files | {"app.js": "fetch('/api/cart');\n"})
    repo.write({"app.js": "fetch('/api/cart');\nfetch('/api/me');\n"})
    assert repo.run().exit == 0

    repo.write({"app.js": "fetch('/api/cart');\nfetch('/api/prices');\n"})
    found = repo.run().finding(kind="unchecked")
    assert (found["location"], "/api/prices" in found["citation"]) == ("app.js:2", True)

    repo.write({"app.js": None, "main.js": "fetch('/api/cart');\n"})
    assert "/app.js" in repo.run().finding(kind="unchecked")["citation"]


@pytest.mark.slow
def test_a_route_that_the_change_took_from_a_page_blocks(make_repo):
    require_browser()
    routes = {"/": "<h1>Shop</h1><script>fetch('/api/cart')</script>", "/api/cart": "[]"}
    files = product("web_dashboard", {}) | {"routes.json": json.dumps(routes, indent=1)}
    repo = make_repo(files)
    repo.write({"routes.json": files["routes.json"].replace('"/api/cart"', '"/api/basket"')})

    assert "/api/cart" in repo.run().finding(kind="unchecked")["citation"]
