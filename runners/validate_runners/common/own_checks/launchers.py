"""Takes the launchers off a command: `uv run --with x python -m mypy src` is `mypy src`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from validate_core.api import shell

_PYTHON = re.compile(r"(python|pypy)[\d.]*|py|\$[({]?PYTHON\w*[)}]?", re.IGNORECASE)
_UV = (
    *("--with", "--from", "--python", "-p", "--group", "--only-group", "--no-group", "--extra"),
    *("--package", "--project", "--directory", "--with-requirements", "--with-editable"),
    *("--resolution", "--env-file", "--index", "--exclude-newer", "-w", "-c", "--constraints"),
)
#: Each launcher, with its options that take the next word.
_LAUNCHERS: dict[tuple[str, ...], tuple[str, ...]] = {
    ("uv", "tool", "run"): _UV,
    ("uv", "run"): _UV,
    ("uvx",): _UV,
    ("pipx", "run"): ("--spec", "--python"),
    **{(name, "run"): () for name in ("poetry", "pdm", "pipenv", "rye")},
    **{(name,): ("-p", "--package") for name in ("npx", "pnpx", "bunx")},
    **{(name, how): () for name in ("npm", "pnpm", "yarn") for how in ("exec", "dlx")},
    ("go", "tool"): ("-modfile",),
    ("xargs",): ("-n", "-P", "-I", "-L"),
    ("xvfb-run",): ("-s",),
    ("cross-env",): (),
}
_INSTALLING = ("--with", "-w", "--from", "--spec", "--package")
_COVERAGE_VALUES = ("--source", "--rcfile", "--include", "--omit", "--data-file", "--context")
_VERSIONED = re.compile(r"(@?[\w./-]+?)(?:@|==)v?([\w.^~*-]+)")


class Unwrapped(NamedTuple):
    words: tuple[str, ...]
    #: The variables and the packages that the launchers give it.
    env: dict[str, str]
    requirements: tuple[str, ...]
    #: Where they start it, from where they themselves start.
    folder: str


def unwrap(words: Sequence[str]) -> Unwrapped:
    rest, env, requirements = list(words), dict[str, str](), list[str]()
    while rest:
        inner = list(shell.unwrap(rest))
        settings = (word.partition("=") for word in rest[: len(rest) - len(inner)])
        env |= {name: value for name, equals, value in settings if equals and name.isidentifier()}
        rest = _behind_launcher(inner, requirements) if inner else inner
        if rest == inner:
            break
    launchers = " ".join(words[: max(len(words) - len(rest), 0)])
    moved = re.search(r"--directory[ =](\S+)", launchers)
    return Unwrapped(tuple(rest), env, tuple(requirements), moved[1] if moved else ".")


def _behind_launcher(words: list[str], requirements: list[str]) -> list[str]:
    """Return `words` without their first launcher, and add what that installs."""
    program = words[0].rpartition("/")[2]
    if _PYTHON.fullmatch(program):
        return _behind_python(words, ("-W", "-X"))
    if program == "find" and "-exec" in words:
        return [word for word in words[words.index("-exec") + 1 :] if word not in ("{}", "+", ";")]
    if (program, *words[1:2]) == ("coverage", "run"):
        return _behind_python(words[1:], _COVERAGE_VALUES)
    if (program, *words[1:2]) == ("cargo", "+stable"):
        return [program, *words[2:]]
    if (program, *words[1:2]) == ("go", "run") and "@" in "".join(words[2:3]):
        return [words[2].partition("@")[0].rpartition("/")[2], *words[3:]]
    for launcher, valued in _LAUNCHERS.items():
        if (program, *words[1 : len(launcher)]) == launcher:
            rest = words[len(launcher) :]
            while rest and rest[0].startswith("-") and rest[0] != "-m":
                option, equals, value = rest.pop(0).partition("=")
                if option in valued and not equals and rest:
                    value = rest.pop(0)
                if option in _INSTALLING:
                    requirements.append(as_requirement(value))
            if rest and (versioned := _VERSIONED.fullmatch(rest[0])):
                requirements.append(as_requirement(rest[0]))
                rest[0] = versioned[1].rpartition("/")[2]
            return rest[1:] if rest[:1] == ["-m"] else rest
    return words


def _behind_python(words: list[str], valued: Sequence[str]) -> list[str]:
    """Return the module with its arguments, or a script's command as `python SCRIPT`."""
    rest = words[1:]
    while rest and rest[0].startswith("-") and rest[0] != "-c":
        option = rest.pop(0)
        if re.fullmatch(r"-[bBEIPsSu]*m", option):
            return rest
        if option in valued:
            del rest[:1]
    return ["python", *rest]


def as_requirement(word: str) -> str:
    """Return `name@1.2` as `name==1.2`, and `name@latest` as `name`."""
    versioned = _VERSIONED.fullmatch(word)
    if not versioned:
        return word
    return versioned[1] if versioned[2].isalpha() else f"{versioned[1]}=={versioned[2]}"
