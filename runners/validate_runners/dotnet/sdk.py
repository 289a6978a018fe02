"""Finding the .NET SDK, and the environment that it is run in."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from validate_core.api import Job, MissingTool
from validate_runners.common.builds.options import file_signatures
from validate_runners.dotnet import projects

_INSTALL = "conda install -c conda-forge dotnet-sdk"
_QUIET = {
    "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
    "DOTNET_NOLOGO": "1",
    "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "1",
    "DOTNET_GENERATE_ASPNET_CERTIFICATE": "false",
    "DOTNET_CLI_UI_LANGUAGE": "en",
    "MSBUILDTERMINALLOGGER": "off",
}
_NO_SERVERS = {
    "MSBUILDDISABLENODEREUSE": "1",
    "DOTNET_CLI_USE_MSBUILD_SERVER": "0",
    "UseSharedCompilation": "false",
    "UseRazorBuildServer": "false",
}
_DYNAMIC_VERSION = re.compile(r"""Version(?:Override)?\s*(?:=\s*["']|>)[^"'<]*\*""")


def program(job: Job) -> str:
    """Return the `dotnet` program, and prepare the job's environment for it."""
    found = job.find_tool("dotnet", folders=_install_folders(job), hint=f"get it with `{_INSTALL}`")
    job.env |= environment(job)
    return "dotnet" if found == job.which("dotnet") else found


def environment(job: Job) -> dict[str, str]:
    """Return the SDK's variables. A built program finds an unusual runtime only by DOTNET_ROOT."""
    found = _find(job)
    home = Path(found).resolve().parent if found else None
    is_home = home and (home / "sdk").is_dir() and "DOTNET_ROOT" not in job.env
    return _QUIET | _NO_SERVERS | ({"DOTNET_ROOT": str(home)} if is_home else {})


def missing_tools(job: Job) -> Iterator[MissingTool]:
    found = _find(job)
    if not found:
        yield MissingTool("dotnet", job.check.install or _INSTALL)
    elif job.ask([found, "--version"], env=environment(job)).exit:
        yield MissingTool("a .NET SDK that runs here and fits any global.json", _INSTALL)


def cache_key(job: Job) -> str | None:
    """Return None if a package can change with no change to the repository."""
    found = _find(job)
    if job.check.command or not found:
        return None
    build = projects.build_for(
        job.settings.tree, job.check.cwd, declared=bool(job.check.declared_at)
    )
    if any(_DYNAMIC_VERSION.search(project.settings) for project in build.modules):
        return None
    home = Path(found).resolve().parent
    installed = sorted(map(str, (*home.glob("sdk/*"), *home.glob("shared/*/*"))))
    # A launcher such as a snap's or a version manager's stands apart from what it starts.
    listed = installed or job.ask([found, "--list-sdks"]).stdout
    user = Path(job.env.get("HOME", "/"), ".nuget/NuGet/NuGet.Config")
    # The first restore writes this file, with nuget.org alone in it.
    entries = re.findall(
        rb"<(?:add|clear|package)\b[^>]*", user.read_bytes() if user.is_file() else b""
    )
    own = [entry for entry in entries if b"api.nuget.org" not in entry]
    return repr((file_signatures([found]), listed, own))


def _find(job: Job) -> str | None:
    return job.which(*job.check.tool_bins or ["dotnet"], folders=_install_folders(job))


def _install_folders(job: Job) -> list[Path]:
    """Return where Microsoft's script and conda put an SDK that isn't on the PATH."""
    if job.which("dotnet"):
        return []
    places = (("DOTNET_ROOT", ""), ("HOME", ".dotnet"), ("CONDA_PREFIX", "lib/dotnet"))
    return [Path(job.env[name], folder) for name, folder in places if job.env.get(name)]
