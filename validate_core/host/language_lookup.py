"""Questions that are put to all the installed languages."""

from __future__ import annotations

import functools
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING

from validate_core.host.registry import Host, installed, installed_languages

if TYPE_CHECKING:
    from validate_core.host.languages import Environment, Language
    from validate_core.jobs.job import Job


def language_of(path: str) -> Language | None:
    """Return the language of a source file, by its suffix."""
    _, dot, extension = path.rpartition("/")[2].rpartition(".")
    return _by_suffix(installed()).get(dot + extension) if dot else None


def language_affected_by(path: str) -> Language | None:
    """Return the language of a source file, or the one whose build the file decides."""
    return _by_build_file(installed()).get(path.rpartition("/")[2]) or language_of(path)


def project_environments(job: Job, folder: str) -> list[Environment]:
    """Return each language's environment for the project in `folder`."""
    return [language.environment(job, folder) for language in installed_languages().values()]


def project_variables(job: Job, folder: str) -> dict[str, str | None]:
    """Return the variables for a script of the project, with its programs first on the PATH."""
    variables: dict[str, str | None] = {"PATH": job.env.get("PATH", os.defpath)}
    for environment in reversed(project_environments(job, folder)):
        variables.update(environment.script_variables(variables["PATH"] or ""))
    return variables


@functools.lru_cache(maxsize=1)
def _by_suffix(host: Host) -> Mapping[str, Language]:
    """Of two that claim a suffix, one with a grammar for it wins, and a fallback loses."""
    languages = sorted(host.languages.values(), key=lambda language: not language.is_fallback)
    found = {suffix: language for language in languages for suffix in language.suffixes}
    return found | {suffix: language for language in languages for suffix in language.grammars}


@functools.lru_cache(maxsize=1)
def _by_build_file(host: Host) -> Mapping[str, Language]:
    return {name: each for each in host.languages.values() for name in each.build_files}
