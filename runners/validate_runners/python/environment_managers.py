"""Poetry, Hatch, Pipenv, PDM and uv: where they keep an environment, and how one is made."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from validate_core.api import Job, Tree, join_path, settings
from validate_runners.python.projects import upwards

_CREATING = {
    "uv": "uv sync",
    "poetry": "poetry install",
    "pdm": "pdm install",
    "pipenv": "pipenv install --dev",
}

_answers: dict[tuple[object, ...], list[Path]] = {}


def environments(job: Job, start: str) -> Iterator[Path]:
    """Yield the environments that a manager keeps for the project. They may not exist yet."""
    for folder in upwards(start):
        home, used = job.settings.origin / folder, _used(job.settings.tree, folder)
        if "poetry" in used:
            yield from _ask(job, home, "poetry", "env", "info", "--path")
        if "hatch" in used:
            yield from _of_hatch(job, folder)
        if "pipenv" in used:
            yield from _ask(job, home, "pipenv", "--venv")
        if (choice := home / ".pdm-python").is_file():
            yield (home / choice.read_text(errors="replace").strip()).parent.parent


def creating_command(tree: Tree, start: str) -> str | None:
    """Return the command by which the project's manager creates its environment, or None."""
    used = (name for folder in upwards(start) for name in _CREATING if name in _used(tree, folder))
    return _CREATING.get(next(used, ""))


def _used(tree: Tree, folder: str) -> set[str]:
    """Return names among which are those of the managers that the project in `folder` uses."""
    manifest = join_path(folder, "pyproject.toml")
    used = set(settings.read_toml(tree, manifest, "tool"))
    backend = str(settings.read_toml(tree, manifest, "build-system").get("build-backend"))
    used |= {name for name in ("poetry", "hatch") if name in backend}
    files = {f"{name}.lock": name for name in ("uv", "poetry", "pdm")}
    files |= {"hatch.toml": "hatch", "Pipfile": "pipenv"}
    return used | {name for file, name in files.items() if join_path(folder, file) in tree}


def _of_hatch(job: Job, folder: str) -> Iterator[Path]:
    """Yield Hatch's environments that have the check's tool, and then its default one."""
    tree, home = job.settings.tree, job.settings.origin / folder
    declared = (
        *settings.read_toml(tree, join_path(folder, "pyproject.toml"), "tool", "hatch", "envs"),
        *settings.read_toml(tree, join_path(folder, "hatch.toml"), "envs"),
    )
    tool = job.check.tool if job.check.tool in ("mypy", "pyright") else "pytest"
    # `hatch test` makes an environment that no file names.
    for name in dict.fromkeys(("default", "hatch-test", *declared)):
        found = _ask(job, home, "hatch", "env", "find", name)
        yield from (prefix for prefix in found if (prefix / "bin" / tool).exists())
    yield from _ask(job, home, "hatch", "env", "find", "default")


def _ask(job: Job, home: Path, *question: str) -> list[Path]:
    """Return the paths that a manager's command prints."""
    if (home, question) not in _answers or job.check.install:
        answer = job.ask(question, cwd=home) if job.which(question[0]) else None
        # Safe: with no answer the next environment is tried, and the tests must pass there.
        lines = answer.text.splitlines() if answer and answer.exit == 0 else []
        _answers[home, question] = [home / line for line in lines if line]
    return _answers[home, question]
