import gzip
import json

import pytest

from tests.runners.frontend.vite_app import MAIN, bars, findings_of, make_app, manifest, statuses


def planned(repo):
    checks = repo.validate("plan", "--json").json["checks"]
    return {check["check_id"]: check for check in checks if check["runner"] == "frontend"}


def test_page_checks_are_planned_only_when_a_bar_asks(make_repo):
    repo = make_app(make_repo, installed=False)
    assert list(planned(repo)) == ["bundle.web"]

    repo.write(bars("Accessibility | 0 axe violations", "Lighthouse performance | ≥ 90"))
    checks = planned(repo)

    assert list(checks) == ["bundle.web", "axe.web", "lighthouse.web"]
    assert checks["axe.web"]["needs"] == ["bundle.web"]


def test_a_library_is_built_before_the_app_that_uses_it(make_repo):
    build = {"scripts": {"build": "npm run build:js", "build:js": "vite build"}}
    files = {
        "package.json": json.dumps({"workspaces": ["*"]}),
        "web/package.json": json.dumps(build | {"dependencies": {"ui": "*"}}),
        "ui/package.json": json.dumps(build | {"name": "ui"}),
        "api/package.json": manifest(build="tsc"),
    }

    checks = planned(make_app(make_repo, files, installed=False))

    assert {name: check["needs"] for name, check in checks.items()} == {
        "bundle.ui": [],
        "bundle.web": ["bundle.ui"],
    }


def test_packages_that_are_not_installed_are_the_environments_fault(make_repo):
    [finding] = findings_of(make_app(make_repo, installed=False), "bundle.web")

    assert finding["owner"] == "environment"
    assert "cd web && npm install" in finding["citation"]


@pytest.mark.slow
def test_the_bundle_is_measured_and_held_to_its_bar(make_repo):
    config = "export default { build: { sourcemap: true, outDir: ['si', 'te'].join('') } };\n"
    files = {
        "web/vite.config.js": config,
        "web/.gitignore": "site\n",
        "web/dist/old.js": "x" * 9000,
    }
    repo = make_app(make_repo, files | bars("Bundle size | under 5 kB"))
    assert findings_of(repo, "bundle.web") == []
    assets = [p for p in (repo.root / "web/site/assets").iterdir() if p.suffix in (".js", ".css")]
    measures = repo.result("bundle.web")["measures"]
    assert measures["bundle_size"] == sum(path.stat().st_size for path in assets)
    assert measures["bundle_gzip_size"] == sum(
        len(gzip.compress(p.read_bytes(), 6)) for p in assets
    )

    repo.write({"web/src/orders.js": f'export const orders = () => "{"x" * 6000}";\n'})

    assert [found["kind"] for found in findings_of(repo, "bundle.web")] == ["gate-failed"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "line",
    [
        "const = 1;",
        'import "./gone.js";',
        'import "left-pad";',
        'import { no } from "./main.js"; no();',
    ],
)
def test_a_build_error_is_cited_at_its_line(make_repo, line):
    repo = make_app(make_repo)
    repo.write({"web/src/orders.js": f"export const orders = () => '';\n{line}\n"})

    [finding] = findings_of(repo, "bundle.web")

    assert (finding["kind"], finding["location"]) == ("check-failed", "web/src/orders.js:2")


@pytest.mark.slow
def test_a_swallowed_failure_does_not_pass_on_an_old_bundle(make_repo):
    repo = make_app(make_repo, {"web/package.json": manifest(build="vite build || true")})
    assert findings_of(repo, "bundle.web") == []
    assert not any(
        "dist" in path for path in json.loads(repo.read(".validate/scope.json"))["files"]
    )

    repo.write({"web/src/orders.js": "export const = 1;\n"})
    [finding] = findings_of(repo, "bundle.web")

    assert "the production build failed" in finding["citation"]
    assert finding["location"] == "web/src/orders.js:1"


def test_dist_is_output_only_beside_a_package_that_builds(make_repo):
    check = "detect: false\nchecks: [{check_id: ok, command: 'true'}]\n"
    repo = make_repo({"validate.yaml": check, "web/package.json": manifest()})
    repo.write({"web/dist/index.js": "", "stats/dist/normal.py": ""})

    repo.run()

    scope = repo.read(".validate/scope.json")
    assert "stats/dist/normal.py" in scope
    assert "web/dist" not in scope


def test_each_part_of_the_bundle_has_its_own_size(make_repo):
    files = {
        "web/src/main.js": MAIN + '    window.later = () => import("./chart.js");\n',
        "web/src/chart.js": f'export default "{"x" * 20_000}";\n',
    }
    rows = ("Initial JS | < 10 kB", "CSS | < 1 kB", "Largest chunk | < 10 kB", "Total JS | < 10 kB")
    repo = make_app(make_repo, files | bars(*rows))

    chunk, _ = findings_of(repo, "bundle.web")

    assert list(statuses(repo).values()) == ["met", "met", "failed", "failed"]
    assert "dist/assets/chart-" in chunk["citation"]
    [entry] = repo.root.glob("web/dist/assets/index-*.js")
    assert repo.result("bundle.web")["measures"]["bundle_initial_js_size"] == entry.stat().st_size
