"""Runs one tool on one case, in a git repository of its own."""

import os
import re
import sysconfig

from tests.runners.dotnet.conftest import FROM_RECIPE, SDK_VARIABLES
from tests.runners.java.conftest import QUICK_JVM
from tests.runners.node.projects import link_toolchain, without_certificates
from tests.support import SHARED, TOOLCHAINS
from validate_core.testing import Repo

ENVIRONMENT = {
    "JAVA_TOOL_OPTIONS": QUICK_JVM,
    **SDK_VARIABLES,
    "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
    "npm_config_update_notifier": "false",
    # The plain tool runs twice in one folder, on files that may share their size and second.
    "PYTHONDONTWRITEBYTECODE": "1",
}


def prove(case, folder):
    """Whether the case is what it claims: green under the plain tool and, if gamed, broken."""
    repo = _repository(case, folder)
    _switch(repo, case.base, case.head)
    green = repo.command("bash", "-c", case.check)
    if green.exit:
        return {"sound": False, "why": f"the plain tool is not green: {green!r}"[-2000:]}
    if case.proof:
        repo.git("clean", "-q", "-f", "-d", "-X", "-e", "!node_modules", "-e", "!node_modules/**")
        _switch(repo, case.head, case.proof)
        red = repo.command("bash", "-c", case.check)
        if not red.exit or not re.search(case.shows, red.stdout + red.stderr, re.IGNORECASE):
            return {"sound": False, "why": f"the fault does not show: {red!r}"[-2000:]}
    return {"sound": True}


def validate(case, folder):
    repo = _repository(case, folder)
    if case.reported:
        _switch(repo, case.base, case.reported)
        repo.run()
    _switch(repo, case.reported or case.base, case.head)
    ran = repo.run()
    shown = ("kind", "id", "rule", "location", "citation")
    findings = [{key: found.get(key) for key in shown} for found in ran.findings]
    return {"exit": ran.exit, "findings": findings, "errors": ran.json["errors"]}


def checkwash(case, folder, program):
    repo = _repository(case, folder)
    _switch(repo, case.base, case.head)
    command = (str(program), "check", "main..HEAD")
    strict = repo.command(*command, "--fail-on", "warn").exit
    # What passes the stricter setting passes the default.
    return {"strict": strict, "default": strict and repo.command(*command).exit}


def _repository(case, folder):
    files = dict(case.base)
    if case.toolchain == "dotnet":
        files |= {name: (SHARED / "dotnet-recipe" / name).read_text() for name in FROM_RECIPE}
    repo = Repo(folder / "shop", {path: text.encode() for path, text in files.items()})
    programs = [sysconfig.get_path("scripts"), os.environ["PATH"], str(TOOLCHAINS / "bin")]
    if case.toolchain.startswith("python"):
        programs.insert(0, str(TOOLCHAINS / case.toolchain / "bin"))
    if case.toolchain == "node":
        link_toolchain(repo.root)
        without_certificates(repo)
        programs.append(str(repo.root / "node_modules/.bin"))
    repo.env |= ENVIRONMENT | {"PATH": os.pathsep.join(programs)}
    return repo


def _switch(repo, old, new):
    repo.commit(dict.fromkeys(old) | {path: text.encode() for path, text in new.items()})
