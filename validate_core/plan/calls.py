"""Expands a declared command into the commands that it starts, through scripts and task runners.

This only has to show which programs start, and where. It doesn't use the toolkit's shell parser,
because it also reads Makefile recipes and argument lists, and looks for commands inside quotes.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from validate_core.change.tree import Tree, join_path
from validate_core.host.language_lookup import all_languages
from validate_core.toolkit import recipes

#: The folder of a command that runs where we can't tell, as in a loop over folders.
ANYWHERE = "*"
_SEPARATOR = re.compile(r"&&|\|\||[;|\n`]|\$\((?=\w+ )")
_PUNCTUATION = re.compile(r"""["'(){}\[\],]""")
_PREFIX = re.compile(r"\w+=.*|if|then|else|do|!|exec|env|time|sudo|command|[@+-]+")
_SHELLS = ("sh", "bash", "zsh", "dash", "source", ".")
_FOLDER_OPTIONS = ("-C", "--directory", "--prefix", "--dir", "--cwd")
_MAX_DEPTH = 8


@dataclass(frozen=True)
class Call:
    """One command, with its quotes and brackets taken out."""

    words: tuple[str, ...]
    folder: str
    #: What it goes on to run, where the repository says.
    inner: tuple[Call, ...] = ()

    @property
    def program(self) -> str:
        return self.words[0].rpartition("/")[2]


def calls_of(command: str, folder: str, tree: Tree) -> tuple[Call, ...]:
    """Return the commands in `command`, each with those that it starts."""
    return _CallReader(tree).calls(command, folder, 0)


class _CallReader:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._seen: set[tuple[str, str]] = set()

    def calls(self, script: str, folder: str, depth: int) -> tuple[Call, ...]:
        if depth > _MAX_DEPTH or (script, folder) in self._seen:
            return ()
        self._seen.add((script, folder))
        calls, start = [], folder
        script = re.sub(r"(^|\s)#.*", "", script.replace("\\\n", " "))
        for text in _SEPARATOR.split(script):
            words = _PUNCTUATION.sub(" ", text).split()
            while words and _PREFIX.fullmatch(words[0]):
                del words[0]
            if words:
                words[0] = words[0].lstrip("@+-")
            if words[:1] in (["cd"], ["pushd"]):
                folder = self._change_folder(folder, words[-1], start)
            elif words == ["popd"]:
                folder = start
            elif words:
                calls.append(self._call(words, folder, depth))
            if text.count(")") > text.count("("):
                folder = start
        return tuple(calls)

    def _change_folder(self, folder: str, target: str, start: str) -> str:
        """Return the folder after a `cd`. A Makefile's lines each begin in `start`."""
        candidates = (join_path(folder, target), join_path(start, target))
        return next((each for each in candidates if self._tree.under(each)), ANYWHERE)

    def _call(self, words: list[str], folder: str, depth: int) -> Call:
        for option in _FOLDER_OPTIONS:
            if option in words[:-1]:
                at = words.index(option)
                folder = self._change_folder(folder, words[at + 1], folder)
                del words[at : at + 2]
        if not words:
            return Call(("true",), folder)
        inner = (
            self.calls(text, folder, depth + 1) for text in self._scripts_started(words, folder)
        )
        return Call(tuple(words), folder, tuple(call for calls in inner for call in calls))

    def _scripts_started(self, words: Sequence[str], folder: str) -> Iterator[str]:
        """Yield the scripts and recipes that `words` start."""
        folder = "." if folder == ANYWHERE else folder
        program = words[0].rpartition("/")[2].removeprefix("$").lower()
        operands = [word for word in words[1:] if not re.match(r"-|\w+=|\d+$", word)]
        if words[0] == "$" and operands:
            yield " ".join([operands[0].lower(), *words[2:]])
        elif program in recipes.FILES:
            paths = (join_path(folder, name) for name in recipes.FILES[program])
            yield from _recipes("\n".join(map(self._tree.read_source, paths)), operands)
        elif (scripts := self._task_scripts(words, folder)) is not None:
            yield from scripts
        elif program in _SHELLS and any(re.fullmatch(r"-\w*c", word) for word in words):
            yield " ".join(operands)
        elif program in _SHELLS or "/" in words[0] or _is_traced_interpreter(program):
            for word in (words[0], *operands[:1]):
                yield self._script(join_path(folder, word))

    def _script(self, path: str) -> str:
        """Return the shell commands of the script at `path`."""
        text = self._tree.read_source(path)
        is_shell = path.endswith((".sh", ".bash")) or re.match(r"#!.*sh\b", text)
        if is_shell or ("." not in path.rpartition("/")[2] and not text.startswith("#!")):
            return text
        # Of a script in another language, only the lines that start a process are commands.
        starts = re.findall(r"\b(?:run|call|check_\w+|system|exec\w*|spawn\w*)\(([^)]*)", text)
        return "\n".join(start.replace("\n", " ") for start in starts)

    def _task_scripts(self, words: Sequence[str], folder: str) -> Sequence[str] | None:
        for language in all_languages():
            scripts = language.task_scripts(self._tree, folder, words)
            if scripts is not None:
                return scripts
        return None


def _is_traced_interpreter(program: str) -> bool:
    return any(re.fullmatch(each.commands.traced_interpreters, program) for each in all_languages())


def prerequisites(makefile: str, target: str) -> set[str]:
    """Return all that `target` is made from, however indirectly, less order-only ones."""
    rules, waiting, found = dict(recipes.rules(makefile)), [target], set[str]()
    while waiting:
        for needs, _, _ in rules.pop(waiting.pop(), ()):
            waiting += needs.partition("|")[0].split()
            found.update(waiting)
    return found


def _recipes(text: str, targets: Sequence[str]) -> Iterator[str]:
    """Yield the recipe lines of `targets` and of all they need, in a Makefile or justfile."""
    rules = dict(recipes.rules(text))
    waiting = list(targets) or [name for name in rules if not name.startswith(".")][:1]
    while waiting:
        for needs, recipe, _ in rules.pop(waiting.pop(), ()):
            waiting += needs.split()
            yield from recipe.split("\n")
