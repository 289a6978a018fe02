import pytest

from tests.runners.surface.products import by_rule, bystander, product, require_browser

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _browser():
    require_browser()


def links(**targets):
    return "".join(f'<a href="{url}">{name}</a> ' for name, url in targets.items())


def test_pages_are_reached_by_link_heading_path_and_menu(make_repo):
    routes = {
        "/": [302, "/home"],
        "/home": """<style>li ul{display:none} li:hover ul{display:block}</style>
            <h1>Shop</h1><a href="/logout">Log out</a>
            <nav><a href="/orders" target="_blank">📦 Orders (3)</a> <a href="/admin">Admin</a>
            <details><summary>More</summary><a href="/stock">Stock</a></details>
            <ul><li>Help<ul><li><a href="/faq">FAQ</a></ul></ul></nav><main></main><script>
            setTimeout(() => document.querySelector("main").innerHTML = "<a href=/late>Late</a>",
              1200)</script>""",
        "/late": "<h1>Late</h1>",
        "/orders": "<h1>Your orders</h1><img src=/gone.png><script>console.error('old')</script>",
        "/admin": "<h1>Admin</h1>" + links(People="/people"),
        "/people": "<h2>Team members</h2>",
        "/stock": "<p>12 bolts",
        "/faq": "<p>Ask us",
        "/settings": [301, "/settings/profile"],
        "/settings/profile": "<h1>Profile</h1>",
    }
    names = ["Orders", "the Team members page", "Stock", "FAQ", "Late", "/settings"]
    repo = make_repo(product("web_dashboard", routes, names))

    ran = repo.run()

    assert ran.exit == 0, ran
    result = repo.result("surface")
    assert result["surface_check"] == "web_dashboard"
    assert result["measures"]["pages_opened"] == len(result["attachments"]) == 7
    for name in result["attachments"]:
        assert (repo.root / ".validate" / name).read_bytes().startswith(b"\x89PNG")
    assert any("old; GET /gone.png answered 404" in note["citation"] for note in ran.notes)
    log = repo.read(".validate/results/surface.log")
    assert "GET /people" in log
    assert "/logout" not in log


def test_each_way_of_not_opening_is_named(make_repo):
    home = links(Broken="/broken", Throws="/throws", Blank="/blank", Private="/private", Dead="#")
    routes = {
        "/": f"<h2>Broken</h2>{home}<a href=/>Stub</a><a href=/hidden hidden>Hidden</a>",
        "/broken": [500, "<h1>Broken</h1>"],
        "/throws": "<h1>Throws</h1><script src=/static/main.js></script>",
        "/blank": "<div id=app></div><script>setTimeout(() => missing(), 1500)</script>",
        "/private": [302, "/login"],
        "/login": "<h1>Sign in</h1>",
        "/hidden": "<h1>Hidden</h1>",
        "/data": "<h1>Data</h1><script>fetch('/broken')</script>",
        "/hollow": "<h1>Shop</h1><main></main>",
        "/unlinked": "<h1>Unlinked</h1>",
    }
    names = ["Broken", "Throws", "Blank", "Private", "Dead", "Hidden", "Unlinked", "/data", "/no"]
    names += ["/hollow", "Stub"]
    script = {"static/main.js": "const order = null;\nconsole.log(order.total);\n"}
    repo = make_repo(product("web_dashboard", routes, names) | script)

    ran = repo.run()

    found = by_rule(ran)
    assert (ran.exit, list(found)) == (1, names), ran
    assert {finding["kind"] for finding in ran.findings} == {"surface-failed"}
    assert "status 500" in found["Broken"]["citation"]
    assert "uncaught script error: TypeError" in found["Throws"]["citation"]
    assert found["Throws"]["location"] == "static/main.js:2"
    assert "missing is not defined\nthe page is blank" in found["Blank"]["citation"]
    assert "redirects to /login" in found["Private"]["citation"]
    assert "opens nothing" in found["Dead"]["citation"]
    assert 'no link or heading "Hidden"' in found["Hidden"]["citation"]
    assert 'no link or heading "Unlinked"' in found["Unlinked"]["citation"]
    assert "GET /broken answered 500" in found["/data"]["citation"]
    assert "<main> is empty" in found["/hollow"]["citation"]
    assert "status 404" in found["/no"]["citation"]
    assert found["/no"]["location"].startswith("validate.yaml:")


SINGLE_PAGE = """<nav><a href="/orders">Orders</a> <a href="/refunds">Refunds</a>
    <a href="/lost">Lost</a></nav><div id=view></div><script>
    const views = {
      "/": "Welcome",
      "/orders": "<h1>Orders</h1><div role=tablist><button onclick='tab()'>Archive</button>",
      "/lost": "<h1>404 Not Found</h1>",
    };
    const tab = () => view.innerHTML = "<h2>Old orders</h2>";
    const draw = () =>
      setTimeout(() => view.innerHTML = views[location.pathname] || views["/"], 50);
    for (const link of document.links) link.onclick = (event) => {
      event.preventDefault(); history.pushState(0, "", link.href); draw();
    };
    draw();</script>"""


def test_a_single_page_app_is_judged_by_its_screens(make_repo):
    names = ["Orders", "Archive", "/orders", "Refunds", "Lost", "/settings"]

    ran = make_repo(product("web_dashboard", {"*": SINGLE_PAGE}, names)).run()

    found = by_rule(ran)
    assert list(found) == ["Refunds", "Lost", "/settings"], ran
    assert "opens nothing" in found["Refunds"]["citation"]
    assert "error screen" in found["Lost"]["citation"]
    assert "the same as a path that does not exist" in found["/settings"]["citation"]


def test_neither_a_redirect_nor_a_request_reaches_another_host(make_repo):
    # The browser is confined to the target's host and localhost, so this one stands for all others.
    with bystander("127.0.0.2") as port, bystander() as proxy:
        away = f"127.0.0.2:{port}"
        routes = {
            "/": f"""<h1>Shop</h1><img src="http://{away}/a.png"><img src="/moved">
                <iframe src="http://{away}/"></iframe><a href="http://{away}/docs">Docs</a><script>
                fetch("http://{away}/data").catch(() => 0); new WebSocket("ws://{away}/");
                </script>""",
            "/moved": [302, f"http://{away}/moved"],
        }
        repo = make_repo(product("web_dashboard", routes, ["/moved", "Docs"]))
        repo.env |= dict.fromkeys(("http_proxy", "HTTP_PROXY"), f"http://127.0.0.1:{proxy}")
        ran = repo.run()

    found = by_rule(ran)
    assert list(found) == ["/moved", "Docs"], ran
    assert f"http://{away}/moved" in found["/moved"]["citation"]
    assert f"http://{away}/docs" in found["Docs"]["citation"]
    assert any(f"http://{away}/a.png" in note["citation"] for note in ran.notes)


def test_extra_checks_count_errors_or_only_take_a_screenshot(make_repo):
    noisy = "<h1>Cart</h1><script>console.error('no price'); fetch('/prices')</script>"
    checks = [
        {"check_id": mode, "runner": "surface", "options": {"path": path, "mode": mode}}
        for mode, path in (("devtools", "/cart"), ("screenshot", "/none"))
    ]
    repo = make_repo(product("web_dashboard", {"/": "Shop", "/cart": noisy}, checks=checks))

    ran = repo.run()

    [finding] = ran.findings
    assert finding["id"] == "devtools"
    assert "no price\nnetwork error: GET /prices answered 404" in finding["citation"]
    measures = repo.result("devtools")["measures"]
    assert (measures["console_errors"], measures["network_errors"]) == (1, 1)
    assert len(repo.result("screenshot")["attachments"]) == 1
    carried = [repo.result(name)["surface_check"] for name in ("devtools", "screenshot", "surface")]
    assert carried == [None, None, "web_dashboard"]


@pytest.mark.parametrize("program", ["/no/such/chromium", "false"])
def test_a_browser_that_cannot_run_fails_the_surface(make_repo, program):
    repo = make_repo(product("web_dashboard", {"/": "Shop"}))
    repo.env["VALIDATE_CHROMIUM"] = program

    ran = repo.run()

    assert ran.exit == 1
    assert ran.finding(kind="surface-unmeasured")["owner"] == "environment"
