import re
import sys

import pytest

from tests.plugins.garura.product import DOC, LENS, SPINE, quick
from tests.runners.surface.products import require_browser
from tests.support import PROJECT


def with_surface(kind, lines):
    files = quick()
    files[SPINE] = files[SPINE].replace("surface_type: library", f"surface_type: {kind}", 1)
    return files | {DOC: f"# Epic\n\n## Surface\n\n- Type: {kind}\n{lines}"}


def test_a_cli_is_run_by_the_command_in_the_epic(make_product):
    files = with_surface("cli", "- Human run target: run `./tally 900` and read the shares\n")
    product = make_product(files | {"tally": "#!/bin/sh\necho cannot split $1; exit 4\n"})
    assert "cannot split 900" in product.run().finding(kind="surface-failed")["citation"]

    product.send_back()
    product.write({"tally": "#!/bin/sh\necho 300 300 300\n"})
    ran = product.run()

    assert (ran.exit, product.epic["surface_verified"]) == (0, True), ran
    checks = product.load("context/plan/checks.yaml")["checks"]
    assert [check["surface_check"] for check in checks if check["surface_check"]] == ["cli"]


def test_an_api_is_started_by_the_projects_own_script(make_product):
    lines = '- Human run target: http://127.0.0.1:<port>/\n- Must open: "/bills.json"\n'
    start = f"web: {sys.executable} -m http.server --bind 127.0.0.1 $PORT\n"
    product = make_product(with_surface("server_api", lines) | {"Procfile": start})
    assert "404" in product.run().finding(kind="surface-failed")["citation"]

    product.send_back()
    product.write({"bills.json": "[]"})
    assert product.run().exit == 0


@pytest.mark.slow
def test_the_manuals_dashboard_is_opened_in_a_browser(make_product):
    require_browser()
    doc = re.search(r"```markdown\n(.*?)```", (PROJECT / "docs/epics.md").read_text(), re.S)[1]
    site = {
        "Procfile": f"web: {sys.executable} -m http.server --bind 127.0.0.1 $PORT\n",
        "index.html": '<h1>Tally</h1><a href="bills.html">Bills</a>',
        "bills.html": "<h1>Bills</h1><p>None yet</p>",
    }
    product = make_product(with_surface("web_dashboard", "") | site | {DOC: doc})
    assert "/settings.html" in product.run().finding(kind="surface-failed")["citation"]

    product.send_back()
    product.write({"settings.html": "<h1>Settings</h1><p>None yet</p>"})
    ran = product.run()
    assert (ran.exit, product.epic["surface_verified"]) == (0, True), ran


def test_a_cli_must_print_what_the_epic_says_must_open(make_product):
    files = with_surface("cli", '- Human run target: `./tally`\n- Must open: "Shares", "Total"\n')
    product = make_product(files | {"tally": "#!/bin/sh\necho shares: 300 300 300\n"})
    assert 'does not show "Total"' in product.run().finding(kind="surface-failed")["citation"]


RUN_LENS = """
    content:
      environments:
        - {name: dev, tier: 1, type: cloud, local: {run: ./deploy.sh}}
        - name: local
          type: local
          local:
            run: %s
"""


def served_by(command):
    files = with_surface("server_api", '- Must open: "/state.txt"\n')
    return files | {f"{LENS}/run.yaml": RUN_LENS % command, "Procfile": "web: exit 9\n"}


def test_the_run_lens_starts_the_product_before_its_own_script_does(make_product):
    product = make_product(served_by("exit 3"))
    found = product.run("--no-stamp").finding(kind="surface-failed")
    assert (found["location"], "exit 3" in found["citation"]) == (f"{LENS}/run.yaml:7", True)

    product.write(served_by(f"{sys.executable} -m http.server --bind 127.0.0.1 $PORT"))
    assert product.run().exit == 0


@pytest.mark.parametrize(
    ("command", "said"), [("./deploy.sh", "would deploy"), ("[a, b]", "must be a single value")]
)
def test_a_run_lens_that_cannot_start_the_product_here_is_refused(make_product, command, said):
    ran = make_product(served_by(command)).repo.validate("plan")
    assert (ran.exit, f"{LENS}/run.yaml:7: " in ran.stderr, said in ran.stderr) == (2, True, True)
