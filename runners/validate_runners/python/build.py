"""Python's build: its sources compile, and a package also gives a wheel."""

from __future__ import annotations

import json
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace

from validate_core.api import (
    Check,
    CheckError,
    Evidence,
    Fault,
    Job,
    Location,
    PlanContext,
    Tree,
    check_id_for,
    join_path,
    programs,
    settings,
)
from validate_runners.common import building, exit_code
from validate_runners.common.language_share import share_of
from validate_runners.common.tool_engine import installer
from validate_runners.python import environment
from validate_runners.python.projects import is_aside, own_files

TOOL = "python-build"
# compileall would write bytecode, and takes a cached file on trust.
_COMPILE = """
import json, sys
errors = []
for path in json.load(open(sys.argv[1])):
    try:
        compile(open(path, "rb").read(), path, "exec", dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        errors.append([path, getattr(error, "lineno", None), getattr(error, "msg", str(error))])
json.dump(errors, sys.stdout)
"""


def detect(context: PlanContext, folders: Sequence[str]) -> Iterator[Check]:
    tree = context.tree
    for folder in (each for each in folders if building.is_wanted(context, each)):
        if _is_package(tree, folder):
            how = "it is a package, so its wheel is built"
        elif _sources(tree, folder) and share_of("python", tree, folder) >= 0.5:
            how = "it is no package, so its sources are compiled"
        else:
            continue
        name, reason = check_id_for(TOOL, folder), f"{building.REASON}; {how}"
        yield complete(Check(name, "python", "build", cwd=folder, reason=reason))


def complete(check: Check) -> Check:
    return replace(check, tool=TOOL, provides=(building.MEASURE,))


def run(job: Job) -> Evidence:
    found = _compile(job)
    if not found.faults and _is_package(job.settings.tree, job.check.cwd):
        found += _wheel(job)
    return building.counted(job, found)


def _is_package(tree: Tree, folder: str) -> bool:
    """An application may have a `[project]` too, but names no build system."""
    manifest = settings.read_toml(tree, join_path(folder, "pyproject.toml"))
    switches = (("tool", "poetry", "package-mode"), ("tool", "uv", "package"))
    if any(settings.lookup(manifest, *keys) is False for keys in switches):
        return False
    return "build-system" in manifest or "setup(" in tree.read_source(join_path(folder, "setup.py"))


def _sources(tree: Tree, folder: str) -> list[str]:
    """Tests and examples may be broken on purpose, or be templates."""
    return [p for p in own_files(tree, folder) if not (is_aside(p, folder) or tree.is_test(p))]


def _compile(job: Job) -> Evidence:
    root, listing = job.settings.root, job.out / "sources.json"
    sources = [p for p in _sources(job.settings.tree, job.check.cwd) if (root / p).is_file()]
    listing.write_text(json.dumps(sources))
    python = environment.users_interpreter(job)
    answer = job.ask([python, "-I", "-S", "-W", "ignore", "-c", _COMPILE, listing], cwd=root)
    if answer.exit:
        raise CheckError(f"{python} could not compile\n{answer.stderr.decode(errors='replace')}")
    errors = json.loads(answer.stdout)
    shown = [path for path, _, _ in errors] or [job.check.cwd]
    job.command = f"{environment.display_interpreter(job, '.')} -m compileall {shlex.join(shown)}"
    job.reproduce = job.command
    faults = tuple(Fault(said, Location(path, line), "syntax") for path, line, said in errors)
    return Evidence(int(bool(faults)), faults=faults, examined=programs.plural(len(sources)))


def _wheel(job: Job) -> Evidence:
    uv = job.find_tool("uv", bundled=True, hint="install validate again")
    python, wheels = environment.users_interpreter(job), job.out / "wheels"
    # Without the right to install, the backend must be in the project's environment.
    isolation = () if job.settings.may_install else ("--no-build-isolation",)
    copy = job.clean_copy()
    words = [uv, "build", "--wheel", "--python", str(python), "--out-dir", str(wheels), *isolation]
    ended = job.run(words, cwd=copy / job.check.cwd, env=installer.uv_variables(job))
    job.command = "uv build --wheel"
    job.reproduce = job.from_root(job.command)
    if not ended.exit and (wheel := next(wheels.glob("*.whl"), None)):
        return Evidence(examined=wheel.name)
    if installer.is_outage(ended):
        raise CheckError(f"the build's packages can't be fetched\n{ended.tail()}", cause="service")
    if isolation and "No module named" in ended.tail(50):
        raise CheckError(f"--no-install forbids getting the build's packages\n{ended.tail()}")
    tree, lines = job.settings.tree, [line.replace(f"{copy}/", "") for line in ended.lines()]
    manifests = (join_path(job.check.cwd, name) for name in ("pyproject.toml", "setup.py"))
    place = exit_code.cited_place(job, lines) or Location(next(p for p in manifests if p in tree))
    message = "\n".join(["the wheel could not be built", *lines[-15:]])
    return Evidence(ended.exit, faults=(Fault(message, place, "build"),))
