"""Finding Maven, Gradle and the JDK, and telling when they have changed."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from validate_core.api import CheckError, Job, MissingTool, folder_of, join_path
from validate_runners.common.builds.options import file_signatures
from validate_runners.java import poms

_PROGRAMS = {"maven": "mvn", "gradle": "gradle"}
_INSTALL = {
    "maven": "conda install -c conda-forge maven",
    "gradle": "conda install -c conda-forge gradle",
    "jdk": "conda install -c conda-forge openjdk",
}
_DYNAMIC_MAVEN_VERSION = re.compile(r"SNAPSHOT|^(LATEST|RELEASE)$|^[\[(].*,")
_DYNAMIC_GRADLE_VERSION = re.compile(
    r""":[\w.-]*(\+|-SNAPSHOT|latest\.\w+)["']|:[\[(][\w.]*,|mavenLocal"""
    r"""|^(?!version)[\w.-]+ *=.*(\+|-SNAPSHOT)"?[ }]*$""",
    re.MULTILINE,
)


def program(job: Job) -> list[str]:
    """Return the command that starts the build tool: the project's wrapper, if it has one."""
    tool = job.check.options["tool"]
    if not _java(job):
        raise CheckError(f"java was not found; get a JDK with `{_INSTALL['jdk']}`")
    if not job.check.tool_bins and (wrapper := _wrapper(job)):
        path = os.path.relpath(job.settings.root / wrapper, job.cwd)
        is_executable = os.access(job.settings.root / wrapper, os.X_OK)
        if not is_executable:
            return ["bash", path]
        return [path if "/" in path else f"./{path}"]
    found = job.find_tool(_PROGRAMS[tool], hint=f"get it with `{_INSTALL[tool]}`")
    return [found if job.check.tool_bins else _PROGRAMS[tool]]


def missing_tools(job: Job) -> Iterator[MissingTool]:
    if not _java(job):
        yield MissingTool("java", _INSTALL["jdk"])
    if job.check.command:
        return
    tool = job.check.options["tool"]
    names = job.check.tool_bins or (_PROGRAMS[tool],)
    if (job.check.tool_bins or not _wrapper(job)) and not job.which(*names):
        yield MissingTool(" or ".join(names), job.check.install or _INSTALL[tool])


def cache_key(job: Job) -> str | None:
    """Return None if a dependency can change with no change to the repository."""
    if job.check.command:
        return None
    tool = job.check.options["tool"]
    if _maven_has_dynamic_versions(job) if tool == "maven" else _gradle_has_dynamic_versions(job):
        return None
    home = Path(job.env.get("HOME", "/"))
    gradle = Path(job.env.get("GRADLE_USER_HOME") or home / ".gradle")
    settings = [home / ".m2/settings.xml", home / ".m2/toolchains.xml", home / ".mavenrc"]
    settings += [gradle / "gradle.properties", *sorted(gradle.glob("init.*"))]
    settings += sorted(gradle.glob("init.d/*"))
    programs = [_java(job), job.which(*job.check.tool_bins or [_PROGRAMS[tool]])]
    # A version manager's shim stays the same when the JDK behind it is switched.
    is_shim = programs[0] and not (Path(programs[0]).resolve().parent.parent / "release").exists()
    version = job.ask([programs[0], "-version"]).stderr if programs[0] and is_shim else b""
    return repr((file_signatures([*programs, *settings]), version))


def _java(job: Job) -> str | None:
    home = job.env.get("JAVA_HOME")
    return job.which("java", search_path=f"{home}/bin" if home else None)


def _wrapper(job: Job) -> str | None:
    """Return the nearest wrapper script, in the check's folder or above it."""
    name, folder = _PROGRAMS[job.check.options["tool"]] + "w", job.check.cwd
    while join_path(folder, name) not in job.settings.tree and folder != ".":
        folder = folder_of(folder)
    return path if (path := join_path(folder, name)) in job.settings.tree else None


def _maven_has_dynamic_versions(job: Job) -> bool:
    modules = poms.build_at(job.settings.tree, job.check.cwd).modules
    own = {pom.name for pom in modules}
    own |= {(d.findtext("artifactId") or "").strip() for pom in modules for d in pom.documents}
    for pom in modules:
        for artifact, version in _required_artifacts(pom):
            is_dynamic = _DYNAMIC_MAVEN_VERSION.search(version) or "project.version" in version
            if is_dynamic and artifact not in own:
                return True
    return False


def _required_artifacts(pom: poms.Pom) -> Iterator[tuple[str, str]]:
    """Yield the name and the version of each dependency, plugin and parent."""
    for document in pom.documents:
        for element in document.iter():
            if element.tag in ("dependency", "plugin", "parent"):
                version = pom.interpolate((element.findtext("version") or "").strip())
                yield (element.findtext("artifactId") or "").strip(), version


def _gradle_has_dynamic_versions(job: Job) -> bool:
    tree = job.settings.tree
    endings = (".gradle", ".gradle.kts", ".versions.toml", "gradle.properties")
    return any(
        _DYNAMIC_GRADLE_VERSION.search(tree.read_source(path))
        for path in tree.under(job.check.cwd, *endings)
    )


def jdk_home(job: Job) -> dict[str, str]:
    """Return JAVA_HOME, if it is unset: a pipeline has it, and Maven's Javadoc plugin needs it."""
    java = None if job.env.get("JAVA_HOME") else job.which("java")
    home = Path(java).resolve().parent.parent if java else None
    # On macOS the program is a stub outside any JDK.
    return {"JAVA_HOME": str(home)} if home and (home / "release").is_file() else {}
