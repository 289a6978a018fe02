"""The compiled and generated modules that a check's tests import in place of a changed source."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from validate_core.api import BuildOutput, Job, folder_of, is_within, join_path, looks_like_test
from validate_runners.python import environment, packages
from validate_runners.python.projects import is_aside, own_files, owner, python_projects

_NATIVE = (
    *(".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".cu", ".f", ".f90", ".rs"),
    *(".pyx", ".pxd", ".pxi", "Cargo.toml"),
)
_COMPILED = (".so", ".dylib")
_SKIPPED = re.compile(r"\..*|node_modules|__pycache__|site-packages|deps|(lib|temp|bdist)\..*")
_BUILD_FOLDER = re.compile(r"(^|/)(_?build\w*|target)/")
_NO_SOURCE = re.compile(r"(^|/)(tools?|scripts?|bench\w*|fuzz\w*)/")
_DECLARES_EXTENSIONS = re.compile(r"Extension\(|cythonize\(|mypycify\(|cffi_modules")


def find(job: Job, changed: Collection[str]) -> Iterator[BuildOutput]:
    """Yield the build output that the check's tests load in place of the `changed` files."""
    tree = job.settings.tree
    projects = python_projects(tree)
    edited: dict[str, list[str]] = {}
    for path in sorted(changed):
        if path.endswith(".proto"):
            yield from _generated(job, path)
        elif _is_compiled(job, path):
            # A library's bindings may lie beside its sources, not around them.
            project = owner(path, projects) or owner(job.check.cwd, projects) or "."
            edited.setdefault(project, []).append(path)
    for project, paths in edited.items():
        if _is_used(job, project):
            yield from _extensions(job, project, paths)


def _is_compiled(job: Job, path: str) -> bool:
    """Return whether the file is native source, or a module that mypyc or Cython has compiled."""
    if not path.endswith(".py"):
        return path.endswith(_NATIVE) and not (looks_like_test(path) or _NO_SOURCE.search(path))
    file = job.settings.origin / path
    names = os.listdir(file.parent) if file.parent.is_dir() else ()
    return any(name.startswith(f"{file.stem}.") and name.endswith(".so") for name in names)


def _is_used(job: Job, project: str) -> bool:
    """Return whether the check's tests may import the project."""
    cwd = job.check.cwd
    if is_within(project, cwd) or is_within(cwd, project):
        return True
    used = packages.used_folders(job.settings.tree, cwd)
    return not used or project in used


def _extensions(job: Job, project: str, paths: Sequence[str]) -> Iterator[BuildOutput]:
    tree = job.settings.tree
    setup = tree.read_source(join_path(project, "setup.py"))
    has_setup = bool(_DECLARES_EXTENSIONS.search(setup))
    # Vendored C is compiled in too, where the build names its folder.
    sources = tuple(p for p in paths if not is_aside(p, project) or folder_of(p) in setup)
    if not sources:
        return
    in_tree = _in_tree(job, project)
    in_place = tuple(path for path in in_tree if not _BUILD_FOLDER.search(path))
    installed = {} if in_place else _installed(job, project)
    built = in_place or tuple(installed) or tuple(in_tree)
    if not built and not (has_setup and any(Path(path).stem in setup for path in sources)):
        return
    command, by_hand = _commands(job, project, built, has_setup=has_setup)
    if installed:
        by_hand = _reinstall(job, project)
        # The observer takes a package from the copy, but a lone module from where it is installed.
        is_redirected = job.check.runner == "python" and all(
            join_path(folder_of(path), "__init__.py") in tree for path in installed
        )
        command = command if is_redirected else ()
    yield BuildOutput(
        built,
        sources,
        by_hand=by_hand,
        command=command,
        cwd=project,
        env=environment.activated(job),
        installed=tuple(installed.values()),
        required=True,
    )


def _commands(
    job: Job, project: str, built: Sequence[str], *, has_setup: bool
) -> tuple[tuple[str, ...], str]:
    """Return the command that builds it in a copy, and the one that a person would type."""
    folder = job.settings.root / project
    if has_setup:
        words = ("setup.py", "build_ext", "--inplace", "--force")
        typed = f"{environment.display_interpreter(job, project)} {shlex.join(words)}"
        return (str(environment.interpreter(job)), *words), job.from_root(typed, folder)
    recipes = job.settings.tree.read_source(join_path(project, "Makefile"))
    targets = [os.path.relpath(path, project) for path in built]
    if all(re.search(rf"^{re.escape(target)} *:", recipes, re.MULTILINE) for target in targets):
        return ("make", *targets), job.from_root(shlex.join(["make", *targets]), folder)
    return (), _reinstall(job, project, "-e ")


def _reinstall(job: Job, project: str, option: str = "") -> str:
    """Return the command that installs the project again, or "" if it can't be installed."""
    folder = job.settings.root / project
    if "maturin" in job.settings.tree.read_source(join_path(project, "pyproject.toml")):
        return job.from_root("maturin develop", folder)
    if packages.distribution(job.settings.tree, project) is None:
        return ""
    return job.from_root(
        f"{environment.display_interpreter(job, project)} -m pip install {option}.", folder
    )


def _in_tree(job: Job, project: str) -> list[str]:
    """Return the ignored libraries in the project whose names its code mentions."""
    tree = job.settings.tree
    found = [path for path in _on_disk(job, project, _COMPILED) if path not in tree]
    code = "\n".join(map(tree.read_source, own_files(tree, project))) if found else ""
    return [path for path in found if Path(path).name.partition(".")[0].removeprefix("lib") in code]


def _on_disk(job: Job, project: str, endings: tuple[str, ...]) -> Iterator[str]:
    origin = job.settings.origin
    for folder, inner, names in os.walk(origin / project):
        is_environment = "pyvenv.cfg" in names or "conda-meta" in inner
        inner[:] = [] if is_environment else sorted(n for n in inner if not _SKIPPED.fullmatch(n))
        for name in sorted(names):
            if name.endswith(endings):
                yield os.path.relpath(os.path.join(folder, name), origin)


def _installed(job: Job, project: str) -> dict[str, Path]:
    """Return the project's installed libraries, by the path that a build in place gives each."""
    tree = job.settings.tree
    name = packages.distribution(tree, project)
    home = packages.source_roots(tree, project)[0]
    found: dict[str, Path] = {}
    for folder in environment.import_folders(job)[1] if name else ():
        for record in folder.glob("*.dist-info/RECORD"):
            if record.parent.name.partition("-")[0].lower().replace(".", "_") == name:
                rows = record.read_text(errors="replace").splitlines()
                files = (row.partition(",")[0] for row in rows)
                found |= {join_path(home, f): folder / f for f in files if f.endswith(_COMPILED)}
    return found


def _generated(job: Job, proto: str) -> Iterator[BuildOutput]:
    """Yield the ignored modules that are generated from a `.proto` file."""
    name = f"/{Path(proto).stem.replace('-', '_')}_pb2.py"
    modules = _on_disk(job, job.check.cwd, ("_pb2.py",))
    if built := tuple(p for p in modules if f"/{p}".endswith(name) and p not in job.settings.tree):
        yield BuildOutput(built, (proto,))
