"""The project's own way to start, for a surface that declares none."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass

from validate_core.api import Tree, folder_of, join_path, shell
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
    """Return the start script in `folder`, else that of the only project below it with one."""
    starts = []
    for package in node_packages(tree):
        if folder not in (".", package.folder):
            continue
        if start := start_from_script(package, _preferred_scripts(package), port_is_free):
            if start.folder == folder:
                return start
            starts.append(start)
    if start := next(_other_starts(tree, folder), None):
        return start
    if folder == ".":
        starts += [_django(folder_of(path)) for path in tree.named("manage.py")]
    fitting = [start for start in starts if _serves_pages(start) == pages] or starts
    return fitting[0] if len(fitting) == 1 else None


def start_from_script(
    package: Package, names: tuple[str, ...], port_is_free: bool
) -> StartCommand | None:
    """Return the command for the first script of `names` that the package has."""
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


def _preferred_scripts(package: Package) -> tuple[str, ...]:
    """Return the scripts to try. One that serves a build comes last: that may be old or absent."""
    stale = {name for name in _SCRIPTS if _SERVES_A_BUILD.search(package.scripts.get(name, ""))}
    return tuple(sorted(_SCRIPTS, key=stale.__contains__))


def _port_flags(script: str) -> str | None:
    """Return the options that give the script's last command a port, if it needs and takes them."""
    commands = [each for each in shell.parse(script.strip()).commands if not each.inside]
    if not commands or commands[-1].before not in ("", "&&", ";") or commands[-1].after:
        return None
    last = " ".join(shell.unwrap(commands[-1].words, ("cross-env", "npx")))
    if re.search(r"\s(--port|-p|--host\w*)\b", last):
        return None
    for server, flags in _PORT_FLAGS.items():
        if re.fullmatch(rf"({server})( +-.*)?", last):
            return flags
    return None


def _serves_pages(start: StartCommand) -> bool:
    scripts = start.package.scripts.values() if start.package else ()
    return any(_port_flags(script) or "react-scripts" in script for script in scripts)


def _other_starts(tree: Tree, folder: str) -> Iterator[StartCommand]:
    """Yield the start commands of a Procfile, a shell script, a Makefile and Django."""
    if web := re.search(r"^web:\s*(\S.*)", tree.read_source(join_path(folder, "Procfile")), re.M):
        yield StartCommand(web[1], folder)
    for name in _SHELL_SCRIPTS:
        if (path := join_path(folder, name)) in tree:
            is_executable = tree.entries[path].startswith("100755")
            yield StartCommand(f"./{name}" if is_executable else f"bash {name}", folder)
    makefile = tree.read_source(join_path(folder, "Makefile"))
    for name in ("start", "serve", "run", "dev"):
        if re.search(rf"^{name}\s*:(?!=)", makefile, re.M):
            yield StartCommand(f"make {name}", folder)
    if join_path(folder, "manage.py") in tree:
        yield _django(folder)


def _django(folder: str) -> StartCommand:
    return StartCommand("python3 manage.py runserver --noreload 127.0.0.1:{port}", folder)
