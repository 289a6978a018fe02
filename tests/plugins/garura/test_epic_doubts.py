"""What an epic promises stays promised, and a round's files stay out of the checks' way."""

import json
import sys

from tests.plugins.garura.product import ISSUE, quick
from tests.plugins.garura.test_epic_surfaces import with_surface


def test_declared_calls_do_not_replace_an_endpoint_that_the_epic_names(make_product):
    files = with_surface("server_api", "- Must open: Bills, Refunds\n")
    start = f"{sys.executable} -m http.server --bind 127.0.0.1 {{port}}"

    def calling(*paths):
        surface = {"type": "server_api", "start": start, "must_open": paths}
        return {"validate.yaml": f"{files['validate.yaml']}surface: {json.dumps(surface)}\n"}

    product = make_product(files | calling("/bills.json") | {"bills.json": "[]"})
    assert "Refunds" in product.run("--no-stamp").finding(kind="unchecked")["citation"]

    product.write(calling("/bills.json", "/refunds.json") | {"refunds.json": "[]"})
    assert product.run("--no-stamp").exit == 0


def test_the_last_rounds_files_are_away_while_the_checks_run(make_product):
    check = f'  - {{check_id: tidy, command: "test ! -e {ISSUE}/validate/report.yaml"}}\n'
    product = make_product(quick(checks=check))
    product.write({"state.txt": "broken\n"})
    assert product.run("--yes").exit == 1

    product.send_back()
    product.write({"state.txt": "fixed\n", f"{ISSUE}/context/results/load.txt": "mine\n"})

    assert product.run("--yes").exit == 0
    assert product.records == ["verdict-round-1.json", "verdict-round-2.json"]
    assert f"{ISSUE}/context/results/load.txt" in product.load("context/scope.json")["unclaimed"]
