"""An overlay: a temporary venv that sees all the user's packages, and takes every install.

Without one, `pip install -e .` in a scratch copy would point the user's environment at the copy.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
import shlex
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from validate_core.api import CheckError, capture

#: In an overlay, the file that names the interpreter below it.
_MARKER = "validate-layer"
_MAX_SHEBANG_LENGTH = 125
_MAX_COPIED_BYTES = 100_000_000
# The working folder comes off the path first, so that no file of the project is imported.
_CREATE = """\
import sys; sys.path[:] = filter(None, sys.path)
import json, os, site, sysconfig, venv
venv.create(sys.argv[1], symlinks=True)
has_user = bool(site.ENABLE_USER_SITE)
sites = [site.getusersitepackages()] * has_user + site.getsitepackages()
scripts = [os.path.dirname(sys.executable), sysconfig.get_path("scripts")]
print(json.dumps([sites, scripts + [os.path.join(site.getuserbase(), "bin")] * has_user]))
"""


def overlay_interpreter(python: Path, origin: Path, copy: Path) -> Path:
    """Return the interpreter that stands for the user's `python` in `copy`."""
    python = underlying_interpreter(python)
    prefix = python.parent.parent
    if prefix.is_relative_to(origin):
        in_place = copy / prefix.relative_to(origin)
        if (in_place / _MARKER).is_file():
            return in_place / "bin/python"
    overlay = copy.with_name(".python-" + hashlib.sha256(bytes(python.parent)).hexdigest()[:12])
    if not overlay.is_dir():
        create(overlay, python, origin, copy)
    return overlay / "bin/python"


def underlying_interpreter(python: Path) -> Path:
    """Return the user's interpreter, given either that or an overlay's."""
    marker = python.parent.parent / _MARKER
    return Path(os.fsdecode(marker.read_bytes())) if marker.is_file() else python


def create(overlay: Path, python: Path, origin: Path, copy: Path) -> None:
    """Create an overlay over the environment of `python`."""
    # From the work tree, where a version manager's shim finds the project's choice.
    made = capture([str(python), "-c", _CREATE, str(overlay)], cwd=origin)
    if made.exit:
        message = os.fsdecode(made.stderr).strip().rpartition("\n")[2]
        raise CheckError(f"no throw-away environment could be made with {python}: {message}")
    sites, script_folders = json.loads(made.text.splitlines()[-1])
    (overlay / _MARKER).write_bytes(bytes(python))
    _share_packages(next(overlay.glob("lib/*/site-packages")), [*map(Path, sites)], origin, copy)
    _share_programs(overlay / "bin", python, [*map(Path, dict.fromkeys(script_folders))])


def _share_packages(packages: Path, sites: Sequence[Path], origin: Path, copy: Path) -> None:
    """Make the user's packages importable, with editable installs pointed at the copy."""
    rewritten = packages / "validate-lent"
    rewritten.mkdir()
    lines = [str(rewritten), *map(str, sites)]
    for site in sites:
        for package in _generated_packages(site):
            shutil.copytree(package, rewritten / package.name, symlinks=True, dirs_exist_ok=True)
        for file in sorted([*site.glob("*.pth"), *site.glob("_*.py")]):
            text = os.fsdecode(file.read_bytes()) if file.is_file() else ""
            home, moved = site, _relocated(text, origin, copy)
            if moved != text:
                home = rewritten
                (home / file.name).write_bytes(os.fsencode(moved))
            if file.suffix == ".pth":
                lines.append(f"import site; site.addpackage({str(home)!a}, {file.name!a}, None)")
    # Read last, so that what is installed into the overlay comes first.
    (packages / "~validate.pth").write_bytes(os.fsencode("\n".join(lines) + "\n"))


def _generated_packages(site: Path) -> Iterator[Path]:
    """Yield the packages that were written to since the last install, as an ORM's client is."""
    installs = [*site.glob("*-info"), *site.parent.parent.parent.glob("pyvenv.cfg")]
    last_install = max((path.stat().st_mtime_ns for path in installs), default=None)
    if last_install is None or not site.is_dir():
        return
    for package in site.iterdir():
        is_package = package.name.isidentifier() and package.name != "__pycache__"
        if is_package and package.is_dir() and not package.is_symlink():
            files = list(_files_in(package))
            is_small = sum(file.st_size for file in files) < _MAX_COPIED_BYTES
            if is_small and any(file.st_mtime_ns > last_install for file in files):
                yield package


def _files_in(package: Path) -> Iterator[os.stat_result]:
    for folder, inner, names in os.walk(package):
        inner[:] = [name for name in inner if name != "__pycache__"]
        yield from (os.lstat(f"{folder}/{name}") for name in names)


def _relocated(text: str, origin: Path, copy: Path) -> str:
    """Return `text` with each path into the work tree, outside a venv, pointed at the copy."""

    def moved(found: re.Match[str]) -> str:
        # Also where the copy lacks it: the base must not find a module that the change adds.
        folders = (Path(found[0]), *Path(found[0]).parents)
        is_installed = any(os.path.isfile(folder / "pyvenv.cfg") for folder in folders)
        return found[0] if is_installed else f"{copy}{found[1] or ''}"

    return re.sub(rf"{re.escape(str(origin))}(/[^\n'\"]*)?(?![^\n'\"])", moved, text)


def _share_programs(folder: Path, python: Path, script_folders: Sequence[Path]) -> None:
    """Bring in the user's programs. Scripts are copied, to name the overlay's interpreter."""
    is_virtual = (python.parent.parent / "pyvenv.cfg").is_file()
    for script in _programs_in(script_folders):
        shim = folder / script.name
        # Outside a virtual environment, another program of that name may come first on the PATH.
        is_chosen = shutil.which(script.name) in (str(script), str(python.with_name(script.name)))
        if os.path.lexists(shim) or not (is_virtual or is_chosen):
            continue
        if _is_run_by_python(script, script_folders[0]):
            code = script.read_bytes().partition(b"\n")[2]
            shim.write_bytes(_shebang(folder / "python") + code)
            shim.chmod(0o755)
        elif is_virtual:
            shim.symlink_to(script)


def _shebang(python: Path) -> bytes:
    """Return a script's first lines. A long path, or one with a space, goes through the shell."""
    if len(bytes(python)) < _MAX_SHEBANG_LENGTH and " " not in str(python):
        return b"#!%b\n" % bytes(python)
    return os.fsencode(f"#!/bin/sh\n'''exec' {shlex.quote(str(python))} \"$0\" \"$@\" #'''\n")


def _programs_in(folders: Sequence[Path]) -> Iterator[Path]:
    for folder in filter(Path.is_dir, folders):
        yield from (path for path in folder.iterdir() if os.access(path, os.R_OK | os.X_OK))


def _is_run_by_python(script: Path, home: Path) -> bool:
    if not script.is_file():
        return False
    with script.open("rb") as file:
        head = file.read(1024)
    # The second form is that of an environment that can be moved.
    starts = (bytes(home) + b"/python", b"/'python'")
    return head.startswith(b"#!") and any(start in head for start in starts)
