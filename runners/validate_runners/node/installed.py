"""What is installed for a package, and how its programs are started."""

from __future__ import annotations

import hashlib
import json
import os
import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from validate_core.api import CheckError, Job, MissingTool, ProcessResult
from validate_runners.node import packages, shell
from validate_runners.node.packages import Package
from validate_runners.patches import state_of

INSTALL_NODE = "install Node.js 20 or later from nodejs.org"
_OWN_PACKAGES = ("vitest", "jest", "mocha", "ava", "tape", "eslint", "typescript")
_RECORDS = (".package-lock.json", ".modules.yaml", ".yarn-integrity", ".yarn-state.yml")
_READS_OBSERVER = Path(__file__).with_name("observers") / "reads.cjs"
_OWN_OPTIONS = re.compile(r"\bNODE_OPTIONS=(?![\"']?\$\{?NODE_OPTIONS)")
#: Under these Node may not load the observer, and would crash.
_SANDBOX = re.compile(r"--(experimental-)?(permission|policy)(?![\w-])")
_NOT_FOUND = re.compile(
    r"(?:[Cc]annot find (?:module|package|dependency|type definition file for|name)|6053: File"
    r"|Failed to (?:resolve import|load url)|find a declaration file for module"
    r"|find the (?:plugin|config))"
    r" ['\"]?((?:@[\w.-]+/)?[\w-][\w.-]*)"
)


def run(
    job: Job,
    package: Package,
    command: str,
    *,
    env: dict[str, str | None] | None = None,
    stdout: Path | None = None,
) -> ProcessResult:
    """Run a shell command as the package manager runs a script."""
    options = job.env.get("NODE_OPTIONS")
    if _SANDBOX.search(f"{command} {options}"):
        _note_blind_step(job)
        arguments, env = ["sh", "-c", command], {"NODE_OPTIONS": options, **(env or {})}
    else:
        arguments = ["sh", "-c", _observed(job, package, command)]
    if _is_plug_and_play(job, package):
        arguments = ["yarn", "exec", *arguments]
    outcome = job.run(arguments, env=environment(job, package) | (env or {}), stdout=stdout)
    job.command = command
    return outcome


def environment(job: Job, package: Package) -> dict[str, str | None]:
    settings = package.manifest.get("config")
    stated = {key: package.manifest.get(key) for key in ("name", "version")}
    stated |= {f"config_{k}": v for k, v in settings.items()} if isinstance(settings, dict) else {}
    return {
        **{f"npm_package_{key}": str(value) for key, value in stated.items() if value is not None},
        "npm_package_json": str(job.settings.root / package.path),
        "INIT_CWD": str(job.cwd),
        "NODE_OPTIONS": f"{_preload()} {job.env.get('NODE_OPTIONS', '')}".strip(),
        **packages.script_environment(job, package),
    }


def _preload() -> str:
    return f"--require {json.dumps(str(_READS_OBSERVER), ensure_ascii=False)}"


def _observed(job: Job, package: Package, command: str) -> str:
    """`command` with the observer kept in its NODE_OPTIONS. The cache is told of other programs."""
    links = shell.commands(command)
    if not all(_starts_node(job, package, link) for link in links):
        _note_blind_step(job)
    return _OWN_OPTIONS.sub(lambda own: own[0] + shlex.quote(f"{_preload()} "), command)


def _note_blind_step(job: Job) -> None:
    if reads := job.env.get("VALIDATE_READS"):
        with open(reads, "a") as file:
            file.write("blind\0\n")


def _starts_node(job: Job, package: Package, link: shell.Command) -> bool:
    words = link.words[shell.program_index(link.words) :]
    if not words or " ".join(link.words) != link.text or re.search(r"`|\$\(", link.text):
        return False
    name = shell.plain(words[0])
    program = job.which(name, folders=packages.bin_folders(job, package))
    if name in ("cd", "export", "node"):
        return True
    if not program:
        return False
    with open(program, "rb") as file:
        # pnpm puts a shell script in the place of a link.
        return re.search(rb"\A#!.*\bnode\b|\bexec node ", file.read(4096)) is not None


def by_hand(job: Job, package: Package, words: Sequence[str], prelude: Sequence[str] = ()) -> str:
    """`words` as a person can run them from the repository root."""
    first = shell.program_index(words)
    launcher = ""
    if _is_plug_and_play(job, package):
        launcher = "yarn exec"
    elif "/" not in words[first] and packages.local_program(job, package, words[first]):
        launcher = "pnpm exec" if package.manager == "pnpm" else "npx"
    elif words[first] != "node":
        folders = (f for f in packages.bin_folders(job, package) if f.is_dir())
        near = "".join(f'"$PWD"/{shlex.quote(os.path.relpath(f, job.cwd))}:' for f in folders)
        launcher = f'PATH={near}"$PATH"' if near else ""
    line = " ".join(filter(None, (*words[:first], launcher, *words[first:])))
    return job.from_root(" && ".join((*prelude, line)))


def missing(job: Job, package: Package, program: str) -> Iterator[MissingTool]:
    if not job.which("node"):
        yield MissingTool("node", INSTALL_NODE)
    elif _is_plug_and_play(job, package):
        yield from () if job.which("yarn") else (MissingTool("yarn", "corepack enable"),)
    elif not job.which(program, folders=packages.bin_folders(job, package)):
        yield MissingTool(program, _how_to_get(job, package, program))


def _how_to_get(job: Job, package: Package, program: str) -> str:
    """Installing the dependencies won't bring a tool that is none of them."""
    root = packages.package_at(job.settings.tree, package.root) or package
    name = "typescript" if program == "tsc" else program
    declared = {*package.dependencies, *root.dependencies}
    if name in _OWN_PACKAGES and declared.isdisjoint((name, "react-scripts")):
        return job.from_root(package.adding(name))
    return package.install_command


def require(job: Job, package: Package, program: str) -> None:
    """Raise CheckError, with the command that mends it, unless `program` can be started."""
    if any(missing(job, package, program)):
        job.install()
    for tool in missing(job, package, program):
        how = tool.install if tool.install == INSTALL_NODE else f"run `{tool.install}`"
        raise CheckError(f"{tool.name} is not installed; {how}")


def blame_install(job: Job, package: Package, said: str) -> None:
    """Raise CheckError if a failure comes from a declared dependency that isn't installed."""
    absent = set() if _is_plug_and_play(job, package) else _absent(job, package)
    asked = set(_NOT_FOUND.findall(said))
    asked |= {f"@types/{name}" for name in asked}
    if names := sorted(absent & asked):
        install = package.install_command
        raise CheckError(f"{', '.join(names)}: declared but not installed; run `{install}`")


def version(job: Job, package: Package, name: str) -> tuple[int, ...]:
    """An installed package's version; empty if it can't be told."""
    for folder in _module_folders(job, package):
        try:
            stated = json.loads((folder / name / packages.MANIFEST).read_bytes())["version"]
        except (OSError, ValueError, KeyError):
            # Safe: the version only picks options, and a tool that refuses one fails the check.
            continue
        return tuple(map(int, re.findall(r"\d+", str(stated))[:3]))
    return tuple(map(int, re.findall(r"\d+", package.dependencies.get(name, ""))[:3]))


def fingerprint(job: Job, package: Package) -> str | None:
    """Node's version and all that is installed. None if a link leads to sources elsewhere."""
    if not job.which("node"):
        return None
    origin = job.settings.origin
    used = [origin / folder for folder in packages.used_folders(job.settings.tree, package)]
    homes = dict.fromkeys(home for folder in used for home in (folder, *folder.parents))
    rows: list[object] = [job.ask(["node", "--version"], cwd=origin / package.folder).stdout]
    for modules in (home / "node_modules" for home in homes):
        rows += [_stamp(modules / name) for name in _RECORDS]
        direct = (os.path.realpath(modules / name) for name in sorted(package.dependencies))
        # The observer tells which other files a check of this runner read.
        watched = direct if job.check.runner == "node" else [f"{modules}/"]
        rows.append(state_of(tuple(f for f in watched if "/node_modules/" in f)))
        for entry in entries(modules):
            if entry.is_symlink():
                target = Path(os.path.realpath(entry))
                if "node_modules" not in target.parts and not target.is_relative_to(origin):
                    return None
            rows.append(_stamp(Path(entry.path, packages.MANIFEST)))
    return hashlib.sha256(repr([row for row in rows if row]).encode()).hexdigest()


def entries(modules: Path) -> Iterator[os.DirEntry[str]]:
    """The packages in a `node_modules`, scoped ones too."""
    try:
        found = sorted(os.scandir(modules), key=lambda entry: entry.name)
    except OSError:
        # Safe: Node finds no package there either.
        return
    for entry in found:
        if entry.name.startswith("@"):
            yield from entries(Path(entry.path))
        elif not entry.name.startswith("."):
            yield entry


def quoted(*words: str | Path) -> list[str]:
    return [shlex.quote(str(word)) for word in words]


def _absent(job: Job, package: Package) -> set[str]:
    root = packages.package_at(job.settings.tree, package.root) or package
    folders = _module_folders(job, package)
    declared = {*package.dependencies, *root.dependencies}
    return {name for name in declared if not any((folder / name).exists() for folder in folders)}


def _module_folders(job: Job, package: Package) -> list[Path]:
    return [folder.parent for folder in packages.bin_folders(job, package)]


def _is_plug_and_play(job: Job, package: Package) -> bool:
    return package.manager == "yarn" and (job.settings.origin / package.root / ".pnp.cjs").is_file()


def _stamp(path: Path) -> tuple[str, int, int] | None:
    try:
        stat = path.stat()
    except OSError:
        # Safe: it is left out of the key, which changes once it is there.
        return None
    # Package managers give every file one fixed date, so only the change time tells a new one.
    return str(path), stat.st_size, stat.st_ctime_ns
