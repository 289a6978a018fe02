import re
import sys

import pytest

from tests.plugins.garura.product import DOC, SPINE, quick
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
