"""A small single-page Vite app, with the packages of .ci/toolchains/frontend.sh."""

import json

from tests.runners.surface.products import require_browser
from tests.support import TOOLCHAINS
from validate_core.testing import require_tools, unavailable

INDEX = """
    <!doctype html>
    <html lang="en">
    <head><title>Shop</title><meta name="viewport" content="width=device-width"></head>
    <body>
    <nav><a href="/orders">Orders</a></nav>
    <main></main>
    <script type="module" src="/src/main.js"></script>
    </body>
    </html>
"""
MAIN = """
    import "./style.css";
    import { orders } from "./orders.js";

    const draw = () => {
      const view = location.pathname === "/orders" ? orders() : "<h1>Shop</h1>";
      document.querySelector("main").innerHTML = view;
    };
    document.querySelector("a").onclick = (event) => {
      event.preventDefault();
      history.pushState(null, "", event.target.href);
      draw();
    };
    draw();
"""


def manifest(**scripts):
    scripts = {"dev": "vite", "build": "vite build", "preview": "vite preview"} | scripts
    return json.dumps({"type": "module", "scripts": scripts, "devDependencies": {"vite": "*"}})


def bars(*rows):
    """Each row is "title | bar", or "title | bar | how checked"."""
    table = "".join(f"| {row} |{' |' * (row.count('|') < 2)}\n" for row in rows)
    return {"quality.md": f"## Gates\n\n| Dimension | Bar | How checked |\n|-|-|-|\n{table}"}


def make_app(make_repo, files=None, *, installed=True):
    """The app in `web/`. The paths of `files` are from the repository root."""
    require_tools("node", "npm")
    app = {
        ".gitignore": "node_modules\n",
        "web/package.json": manifest(),
        "web/index.html": INDEX,
        "web/src/main.js": MAIN,
        "web/src/orders.js": 'export const orders = () => "<h1>Orders</h1><p>3 open</p>";\n',
        "web/src/style.css": "a { display: inline-block; padding: 1rem }\n",
    }
    repo = make_repo(app | (files or {}))
    if installed:
        require_browser()
        link_packages(repo.root / "web")
    return repo


def link_packages(folder):
    packages = TOOLCHAINS / "frontend/node_modules"
    if not (packages / "vite").is_dir():
        unavailable("run .ci/toolchains/frontend.sh")
    # A folder of links, so that Vite's cache stays in this repository.
    (folder / "node_modules").mkdir()
    for package in packages.iterdir():
        (folder / "node_modules" / package.name).symlink_to(package)


def statuses(repo):
    found = json.loads(repo.read(".validate/gates-map.json"))
    return {bar["id"]: bar["status"] for bar in found["gates"]}


def findings_of(repo, *check_ids):
    """Run just these checks, and drop the findings that say so."""
    ran = repo.run("--only", ",".join(check_ids))
    assert ran.exit in (0, 1), ran
    return [found for found in ran.findings if "has no result" not in found["citation"]]
