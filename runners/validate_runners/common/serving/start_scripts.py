"""The project's own way to start, for a surface that declares none."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass

from validate_core.api import Tree, folder_of, join_path
from validate_runners.common.npm.packages import Package, node_packages

_SCRIPTS = ("start", "dev", "serve", "preview")
_SHELL_SCRIPTS = ("start.sh", "bin/start", "script/server", "scripts/start.sh", "run.sh")
_SERVES_A_BUILD = re.compile(r"\b(next start|preview)\b|\b(dist|build|\.output)\b")
_BUILDS = re.compile(r"\b(build|tsc)\s*(&&|;)|\brun build\b|^(\w+ )?(build|tsc) ")
_HOSTED = "--port {port} --host 127.0.0.1"
# These servers ignore $PORT, or would listen on every interface.
_PORT_FLAGS = {
    r"vite( dev| serve| preview)?": f"{_HOSTED} --strictPort",
    r"next( dev| start)?": "--port {port} --hostname 127.0.0.1",
    r"ng serve|astro (dev|preview)|vue-cli-service serve|nux[ti] dev": _HOSTED,
    r"webpack(-dev-server| serve)|parcel( serve)?( \S+\.html)?": _HOSTED,
}


@dataclass(frozen=True)
class StartCommand:
    command: str
    folder: str = "."
    #: What must run first, where the command serves a build.
    build: str | None = None
    #: The package whose script it runs.
    package: Package | None = None


def detect_start(
    tree: Tree, folder: str, *, pages: bool, port_is_free: bool
) -> StartCommand | None:
    """The start script in `folder`, else that of the only project below it that has one."""
    below = [p for p in node_packages(tree) if folder == "." or p.folder == folder]
    starts = [start for p in below if (start := start_from_script(p, _order(p), port_is_free))]
    here = [start for start in starts if start.folder == folder]
    if found := next(iter(here), None) or next(_other_starts(tree, folder), None):
        return found
    starts += [_django(folder_of(path)) for path in tree.named("manage.py") if folder == "."]
    fitting = [start for start in starts if _serves_pages(start) == pages] or starts
    return fitting[0] if len(fitting) == 1 else None


def start_from_script(
    package: Package, names: tuple[str, ...], port_is_free: bool
) -> StartCommand | None:
    name = next((name for name in names if package.scripts.get(name, "").strip()), None)
    if name is None:
        return None
    command = shlex.join(package.script_command(name))
    if port_is_free and (flags := _port_flags(package.scripts[name])):
        command += f" -- {flags}" if package.manager == "npm" else f" {flags}"
    script = f"{package.scripts.get(f'pre{name}', '')} {package.scripts[name]}"
    is_stale = _SERVES_A_BUILD.search(script) and not _BUILDS.search(script)
    build = shlex.join(package.script_command("build")) if "build" in package.scripts else None
    return StartCommand(command, package.folder, build if is_stale else None, package)


def _order(package: Package) -> tuple[str, ...]:
    """A script that serves a build comes last: that build may be old or absent."""
    stale = {name for name in _SCRIPTS if _SERVES_A_BUILD.search(package.scripts.get(name, ""))}
    return tuple(sorted(_SCRIPTS, key=stale.__contains__))


def _port_flags(script: str) -> str | None:
    last = re.sub(r"^(cross-env |npx |\w+=\S* )+", "", re.split(r"&&|;", script)[-1].strip())
    if re.search(r"\s(--port|-p|--host\w*)\b|[|&]", last):
        return None
    fitting = (f for tool, f in _PORT_FLAGS.items() if re.fullmatch(rf"({tool})( +-.*)?", last))
    return next(fitting, None)


def _serves_pages(start: StartCommand) -> bool:
    scripts = start.package.scripts.values() if start.package else ()
    return any(_port_flags(script) or "react-scripts" in script for script in scripts)


def _other_starts(tree: Tree, folder: str) -> Iterator[StartCommand]:
    if web := re.search(r"^web:\s*(\S.*)", tree.read_source(join_path(folder, "Procfile")), re.M):
        yield StartCommand(web[1], folder)
    for name in _SHELL_SCRIPTS:
        if (path := join_path(folder, name)) in tree:
            yield StartCommand(
                f"./{name}" if tree.entries[path][:6] == "100755" else f"bash {name}", folder
            )
    makefile = tree.read_source(join_path(folder, "Makefile"))
    for name in ("start", "serve", "run", "dev"):
        if re.search(rf"^{name}\s*:(?!=)", makefile, re.M):
            yield StartCommand(f"make {name}", folder)
    if join_path(folder, "manage.py") in tree:
        yield _django(folder)


def _django(folder: str) -> StartCommand:
    return StartCommand("python3 manage.py runserver --noreload 127.0.0.1:{port}", folder)
