"""Repositories whose rows name the tools that run only for a bar, and what became of the rows."""

import json
import os

from tests.support import TOOLCHAINS
from validate_core.testing import unavailable

HOME = TOOLCHAINS / "on-request"


def table(*rows):
    lines = "".join(f"| {row} |\n" for row in rows)
    return {"quality.md": f"## Gates\n\n| Dimension | Bar | How checked |\n|-|-|-|\n{lines}"}


def with_folder(repo, folder):
    """Put one folder of those programs first on the repository's PATH."""
    if not (HOME / "installed").is_file():
        unavailable("not installed: the tools of on-request.sh; run .ci/install-toolchains")
    repo.env["PATH"] = os.pathsep.join([str(HOME / folder), repo.env["PATH"]])
    return repo


def statuses(repo):
    gates = json.loads(repo.read(".validate/gates-map.json"))["gates"]
    return {gate["id"]: gate["status"] for gate in gates}
