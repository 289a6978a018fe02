"""The part of the product that a bar is about: "in `pay/`", "excluding `legacy/`"."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from validate_core.gates.patterns import words_of
from validate_core.inputs.markdown import code_spans
from validate_core.toolkit import globs

_PATH = re.compile(r"(?!/|\w+://)(?=.*[/*]|[\w-]+\.[a-z]{1,4}$)[\w./*{},@-]+")
_EXCLUDING = r"exclud(?:ing|es?)|except|outside|ignoring|but not|other than"
_PART = r"folders?|director(?:y|ies)|packages?|modules?|under|inside|within|only"
_AROUND = re.compile(rf"\b(?:{_EXCLUDING}|{_PART})\b", re.IGNORECASE)


def span_token(code: str) -> str:
    """Return the one word that stands for a code span while a cell is parsed."""
    return "_" + "_".join(words_of(code))


def is_path(span: str) -> bool:
    return bool(_PATH.fullmatch(span))


def path_spans(cell: str) -> list[str]:
    return [span for span in code_spans(cell) if is_path(span)]


def paths_in(text: str, spans: Iterable[str]) -> tuple[str, ...]:
    """Return those of `spans` that a clause holds. One that it leaves out begins with "!"."""
    excluding = re.search(_EXCLUDING, text, re.IGNORECASE)
    paths = []
    for span in spans:
        if found := re.search(rf"(?<!\w){span_token(span)}(?!\w)|`{re.escape(span)}`", text):
            paths.append("!" * bool(excluding and excluding.start() < found.start()) + span)
    return tuple(dict.fromkeys(paths))


def without_paths(words: Sequence[str], paths: Sequence[str]) -> tuple[str, ...]:
    """Return the words that are left once the paths, and those that point to them, are gone."""
    text = " ".join(words)
    for path in sorted(paths, key=len, reverse=True):
        text = re.sub(rf"\b{' '.join(words_of(path))}\b", "", text, count=1)
    return words_of(_AROUND.sub("", text) if paths else text)


def holds(paths: Sequence[str], file: str) -> bool:
    """Return whether `file` is in the scope. With no path to keep to, all files are."""
    kept = [path for path in paths if not path.startswith("!")]
    is_left_out = any(matches(file, path[1:]) for path in paths if path.startswith("!"))
    return not is_left_out and (not kept or any(matches(file, path) for path in kept))


def matches(file: str, path: str) -> bool:
    """Return whether `path` is the file, its folder or a glob for it. "./" ties it to the root."""
    lead = "" if path.startswith("./") else "**/"
    path = path.removeprefix("./").rstrip("/")
    if path in ("", "."):
        return True
    if re.search(r"[*{]", path):
        return globs.matches(file, f"{lead}{path}/**")
    return f"/{path}/" in f"/{file}/" if lead else f"{file}/".startswith(f"{path}/")


def described(paths: Sequence[str]) -> str:
    """Return the words that follow a measure's name, such as " in pay/"."""
    kept = ", ".join(path.removeprefix("./") for path in paths if not path.startswith("!"))
    left_out = ", ".join(path[1:].removeprefix("./") for path in paths if path.startswith("!"))
    return (f" in {kept}" if kept else "") + (f" outside {left_out}" if left_out else "")
