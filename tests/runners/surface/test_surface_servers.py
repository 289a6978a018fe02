import json
import re
import socket
from pathlib import Path

import pytest

from tests.runners.surface.products import by_rule, bystander, product
from validate_core.testing import require_tools


def assert_stopped(repo):
    log = repo.read(".validate/results/surface.log")
    pid, port = re.search(r"pid (\d+), listening on port (\d+)", log).groups()
    state = Path(f"/proc/{pid}/cmdline")
    assert not (state.exists() and state.read_bytes()), f"{pid} still serves {port}"


def test_endpoints_give_success_or_the_declared_status(make_repo):
    routes = {
        "/orders": [308, "/orders/"],
        "/orders/": "[]",
        "POST /items": [422, "needs a name"],
        "/admin": [401, "who?"],
        "/health": "ok",
    }
    calls = ["/orders", 'POST /items 201 {"name": "a"}', "POST /items 4xx", "GET /admin 401"]
    repo = make_repo(product("server_api", routes, [*calls, "Health endpoint"]))

    ran = repo.run()

    assert ran.exit == 0, ran
    assert repo.result("surface")["summary"] == "5 endpoints"
    assert_stopped(repo)


def test_each_wrong_answer_is_a_finding(make_repo):
    with bystander() as other:
        routes = {
            "POST /orders": "made",
            "/total": [200, "divide"],
            "/private": [302, "/login"],
            "/login": "Sign in",
            "/away": [307, f"http://127.0.0.1:{other}/away"],
        }
        calls = ["POST /orders 201", "/total", "/private", "/away", "Order list", "/orders/{id}"]
        repo = make_repo(product("server_api", routes, calls))
        ran = repo.run()

    found = by_rule(ran)
    assert "answered 200, not 201" in found["POST /orders"]["citation"]
    path, line = found["GET /total"]["location"].split(":")
    assert "1 / 0" in repo.read(path).splitlines()[int(line) - 1]
    assert "redirects to /login" in found["GET /private"]["citation"]
    assert found["GET /away"]["kind"] == "surface-failed"
    assert found["/orders/{id}"]["kind"] == "surface-unmeasured"
    assert "Order list" not in by_rule(ran)
    assert_stopped(repo)


def test_names_alone_do_not_measure_a_server(make_repo):
    ran = make_repo(product("server_api", {"/": "ok"}, ["Order list"])).run()

    assert "must_open: [" in ran.finding(kind="surface-unmeasured")["citation"]


def test_a_server_that_left_its_process_group_is_stopped(make_repo):
    require_tools("setsid")
    repo = make_repo(product("server_api", {"/": "ok"}, start="setsid python app.py <port> &"))

    assert repo.run().exit == 0
    assert_stopped(repo)


def test_a_crash_on_start_is_cited_at_its_line(make_repo):
    repo = make_repo(product("server_api", {}) | {"app.py": "import sys\nimport no_such_module\n"})

    finding = repo.run().finding(kind="surface-failed")

    assert finding["location"] == "app.py:2"
    assert "ended with exit 1 before it answered" in finding["citation"]


def test_a_product_that_never_answers_fails(make_repo):
    repo = make_repo(product("server_api", {}, start="sleep 600", start_timeout=0.3))

    assert "within 0.3 s" in repo.run().finding(kind="surface-failed")["citation"]


def test_another_process_on_the_port_is_not_taken_for_the_product(make_repo):
    with socket.create_server(("127.0.0.1", 0)) as squatter:
        target = f"http://127.0.0.1:{squatter.getsockname()[1]}/"
        ran = make_repo(product("server_api", {"/": "ok"}, target=target)).run()

    assert "is in use" in ran.finding(kind="surface-unmeasured")["citation"]


@pytest.mark.parametrize("key", ["target", "must_open"])
def test_an_address_that_is_not_loopback_is_refused_before_anything_starts(make_repo, key):
    # 0.0.0.0 is no loopback address, yet a call to it would reach our own listener.
    with bystander() as port:
        url = f"http://0.0.0.0:{port}/"
        setting = {key: [url] if key == "must_open" else url}
        repo = make_repo(product("server_api", {}, start="touch started", **setting))
        ran = repo.run()

    assert ran.exit == 2
    assert re.match(r"validate.yaml:\d+: .* is not on loopback", ran.json["errors"][0])
    assert not (repo.root / "started").exists()


@pytest.mark.parametrize(
    "script",
    [
        {"Procfile": "web: python app.py $PORT\n"},
        {"api/package.json": json.dumps({"scripts": {"start": "cd .. && python app.py"}})},
        # It ignores $PORT, and says which port it took.
        {"start.sh": "python app.py 0\n"},
    ],
    ids=lambda files: next(iter(files)),
)
def test_with_no_start_the_projects_own_script_is_used(make_repo, script):
    require_tools("npm")
    target = "Start the service and call http://localhost:<port>/health."
    repo = make_repo(product("server_api", {"/health": "ok"}, start=None, target=target) | script)

    ran = repo.run()

    assert ran.exit == 0, ran
    assert_stopped(repo)


def test_with_no_way_to_start_the_finding_gives_the_lines_to_add(make_repo):
    ran = make_repo(product("web_dashboard", {}, start=None)).run()

    assert ran.exit == 1
    assert "surface:\n  type: web_dashboard\n  start: " in ran.findings[0]["citation"]
    assert ran.findings[0]["kind"] == "surface-unmeasured"


def test_the_product_starts_after_the_build_and_a_command_can_probe_it(make_repo):
    fetch = "import os, urllib.request as u; u.urlopen(os.environ['VALIDATE_SURFACE_URL'])"
    checks = [
        {"check_id": "smoke", "runner": "surface", "command": f'python -c "{fetch}"'},
        {"check_id": "build", "class": "build", "command": "sleep 0.3; cp app.py built.py"},
    ]
    files = product("server_api", {"/": "ok"}, start="python built.py {port}", checks=checks)
    repo = make_repo(files | {".gitignore": "built.py\n"})
    repo.env["no_proxy"] = "*"

    ran = repo.run()

    assert (ran.exit, ran.json["checks"]["passed"]) == (0, 3), ran
