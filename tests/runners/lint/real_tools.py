"""Repositories that declare some of the built-in tools, and have the real programs."""

import json
import os
import shutil

from tests.support import TOOLCHAINS
from validate_core.testing import unavailable

NODE_MODULES = TOOLCHAINS / "tools/node/node_modules"
_FOLDERS = (TOOLCHAINS / "tools/bin", TOOLCHAINS / "tools/python/bin", NODE_MODULES / ".bin")


def declaring(*tools):
    checks = [{"check_id": name, "runner": "lint", "options": {"tool": name}} for name in tools]
    return {"validate.yaml": json.dumps({"detect": False, "checks": checks})}


def with_programs(repo, *programs):
    """Put the tools at the end of the repository's PATH."""
    path = os.pathsep.join([repo.env.get("PATH", os.environ["PATH"]), *map(str, _FOLDERS)])
    if missing := [name for name in programs if not shutil.which(name, path=path)]:
        unavailable(f"not installed: {', '.join(missing)}; run .ci/install-toolchains")
    repo.env["PATH"] = path
    return repo


def found(repo, tool, *, new=True):
    """The place and rule of each error and warning that the change brought, or that is old."""
    result = repo.result(tool)
    assert result["status"] != "error", result["errors"]
    return {
        (":".join(str(part) for part in each["place"].values() if part), each["rule"])
        for each in result["diagnostics"]
        if each["new"] == new and each["severity"] != "note"
    }


def places(repo, tool, *, new=True):
    return {place for place, _ in found(repo, tool, new=new)}
