"""Questions that are put to all the installed languages."""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from validate_core.host.languages import NEVER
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


def all_languages() -> Sequence[Language]:
    """Return the installed languages, by their `order`."""
    return _in_order(installed())


def dependency_folders() -> list[str]:
    """Return the names of the folders in which any language installs packages."""
    return [name for language in all_languages() for name in language.layout.dependency_folders]


def cache_folders() -> list[str]:
    """Return the names of the cache folders that any language leaves beside its sources."""
    return [name for language in all_languages() for name in language.layout.cache_folders]


def package_markers() -> list[str]:
    """Return the names of the files that make a folder an importable package."""
    markers = (language.layout.package_marker for language in all_languages())
    return [name for name in markers if name]


def any_of(patterns: Iterable[str]) -> str:
    """Return a regular expression that matches where one of `patterns` does."""
    return "|".join(f"(?:{pattern})" for pattern in patterns if pattern != NEVER) or NEVER


def any_word(words: Iterable[str]) -> str:
    """Return a regular expression that matches one of `words`."""
    return any_of(map(re.escape, words))


def combined_pattern(build: Callable[[], str]) -> Callable[[], re.Pattern[str]]:
    """Decorate a function that joins the languages' patterns, to compile its result once."""
    return functools.cache(lambda: re.compile(build()))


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
def _in_order(host: Host) -> Sequence[Language]:
    return sorted(host.languages.values(), key=lambda language: language.order)


@functools.lru_cache(maxsize=1)
def _by_suffix(host: Host) -> Mapping[str, Language]:
    """Map suffixes to languages. One with a grammar for a suffix wins, and a fallback loses."""
    languages = sorted(host.languages.values(), key=lambda language: not language.is_fallback)
    found = {suffix: language for language in languages for suffix in language.suffixes}
    return found | {suffix: language for language in languages for suffix in language.grammars}


@functools.lru_cache(maxsize=1)
def _by_build_file(host: Host) -> Mapping[str, Language]:
    return {name: each for each in host.languages.values() for name in each.layout.build_files}
