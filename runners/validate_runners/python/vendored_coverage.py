"""Supplies coverage.py to a project that lacks it, without installing into its environment."""

from __future__ import annotations

import importlib.metadata
import importlib.util
import shutil
import sys
from pathlib import Path

from packaging.specifiers import SpecifierSet

from validate_core.api import CheckError, Job, cache_folder, locked
from validate_runners.python import environment

_VERSION = "import sys; print('%d.%d' % sys.version_info[:2])"


def extra_import_folders(job: Job) -> list[str]:
    """Return the folders to import coverage.py from. There are none if the project has it."""
    if environment.has_module(job, "coverage"):
        return []
    python = environment.interpreter(job)
    version = job.ask([python, "-I", "-S", "-c", _VERSION]).text
    ours = importlib.metadata.distribution("coverage")
    # Ours has its fast tracer only for our own version of Python, and is too new for old ones.
    if version and SpecifierSet(ours.metadata["Requires-Python"] or "").contains(version):
        folder = job.out.with_name("lent")
        folder.mkdir(exist_ok=True)
        if not (folder / "coverage").exists():
            (folder / "coverage").symlink_to(str(ours.locate_file("coverage")))
        is_fast = version == "{}.{}".format(*sys.version_info)
        return [str(folder if is_fast else _downloaded(job, version) or folder)]
    if downloaded := version and _downloaded(job, version):
        return [str(downloaded)]
    install = environment.install_command(job, "coverage[toml]")
    raise CheckError(f"coverage.py for Python {version} could not be fetched; run `{install}`")


def _downloaded(job: Job, version: str) -> Path | None:
    """Return a cached download for that Python, made with the user's pip settings, or None."""
    folder = cache_folder() / "python" / f"coverage-for-{version}"
    draft = folder.with_name(folder.name + ".draft")
    try:
        with locked(folder.with_name(folder.name + ".lock")):
            if not folder.is_dir() and importlib.util.find_spec("pip"):
                shutil.rmtree(draft, ignore_errors=True)
                pip = [sys.executable, "-I", "-m", "pip", "install", "--quiet", "--no-input"]
                limits = ["--retries=0", "--timeout=10", "--only-binary=:all:", "--no-compile"]
                target = [f"--python-version={version}", f"--target={draft}", "coverage", "tomli"]
                if job.ask([*pip, *limits, *target]).exit == 0:
                    draft.rename(folder)
    except OSError:
        # Safe: the caller uses our own coverage.py, or gives an error.
        return None
    return folder if folder.is_dir() else None
