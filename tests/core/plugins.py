"""Outside plugins, installed for one test."""

import textwrap


def install(repo, source, name="outside"):
    """Put a module and its entry point where only this repository's runs find them."""
    site = repo.root.with_name("site")
    metadata = site / f"{name}-1.0.dist-info"
    metadata.mkdir(parents=True)
    (metadata / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text(f"[validate]\n{name} = {name}\n")
    header = "import sys\nfrom validate_core.api import *\n"
    (site / f"{name}.py").write_text(header + textwrap.dedent(source))
    repo.env["PYTHONPATH"] = str(site)
