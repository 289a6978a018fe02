"""A dependency that the change brings, and that nobody could audit."""

import json
import venv

from tests.runners.lint.checks import lens, only
from tests.runners.python.test_audit import audited  # noqa: F401


def test_a_bar_of_zero_is_not_met_by_leaving_a_new_package_out(audited):  # noqa: F811
    listed = "safe==1.0\nold-extra>=1\n"
    repo = audited({"requirements.txt": listed, **lens("Dependencies", "0 vulnerabilities")})
    repo.write({"requirements.txt": listed + "tidy==1.0\n"})
    assert repo.run().exit == 0

    repo.write({"requirements.txt": listed + "leaky<2\n"})
    found = repo.run().finding(kind="unchecked")

    assert found["location"] == "requirements.txt:3"
    assert repo.run("--accept", found["fingerprint"]).exit == 0


def test_a_new_package_that_is_neither_published_nor_installed_blocks(make_repo):
    """PyPI's address is fixed in pip-audit, so a script prints what it does for such a name."""
    unknown = {"name": "in-house", "skip_reason": "Dependency not found on PyPI"}
    answer = {"dependencies": [{"name": "safe", "vulns": []}, unknown]}
    files = {"audit": f"#!/bin/sh\necho '{json.dumps(answer)}'\n", ".gitignore": ".venv\n"}
    repo = make_repo({**only("python", "audit", tool_bins=["./audit"]), **files})
    venv.create(repo.root / ".venv", symlinks=True)
    repo.write({"requirements.txt": "safe==1.0\nin-house==1.0\n"})
    assert repo.run().finding(kind="unchecked")["location"] == "requirements.txt:2"

    (next(repo.root.glob(".venv/lib/*/site-packages")) / "in_house-1.0.dist-info").mkdir()

    assert repo.run().exit == 0
