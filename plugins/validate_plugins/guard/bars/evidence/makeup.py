"""What a check's command is made of: the scripts that it runs, and the files that they name."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from validate_core.api import (
    Check,
    Tree,
    folder_of,
    installed_tools,
    join_path,
    language_of,
    recipes,
    shell,
)
from validate_plugins.guard.bars.commands import IDLE_PROGRAMS, is_interpreter
from validate_plugins.guard.configs import settings_in
from validate_plugins.guard.known_tools import hint_pattern, hint_words

_SHELLS = ("sh", "bash", "zsh", "dash", "source", ".")
#: These hand on what they are given, and know nothing of the project.
_CONDUITS = (
    *("cat", "cp", "tee", "head", "tail", "ls", "mkdir", "date", "whoami", "uname"),
    *("exit", "export", "eval", "read", "expr"),
)
_COMPARISONS = ("test", "[", "[[")
_WORD = re.compile(r"[\w./+@-]+")
_COMMENT = re.compile(r"^[ \t]*(#|//).*", re.MULTILINE)
_SHELL_SCRIPT = re.compile(r"#!.*\b(ba|z|da)?sh\b")
_READS_ARGUMENTS = re.compile(r"\$\{?[1@*]|argv|\b[aA]rgs\b|_args")
_MAX_PIECES = 50


class Piece(NamedTuple):
    """Some text that runs."""

    #: None for the check's own command, and for a program that is written inside it.
    path: str | None
    text: str
    language: Literal["shell", "other"]


class Makeup:
    """Follows a command through scripts, recipes and package scripts. Nothing is run.

    `is_own` says whether a file that is run belongs to the check, and not to the product. Its
    second argument is true if the file is used as a product is: given input, or its output judged.
    """

    def __init__(self, check: Check, tree: Tree, is_own: Callable[[str, bool], bool]) -> None:
        self._tree, self._is_own = tree, is_own
        self.pieces: list[Piece] = []
        #: The other files and folders that the pieces name.
        self.subjects: set[str] = set()
        #: Words that could name a file, and name none.
        self.absent: set[str] = set()
        #: The programs that we can't see into.
        self.programs: set[str] = set()
        self.compares = False
        self._add(Piece(None, check.command or "", "shell"), check.cwd)

    @property
    def files(self) -> set[str]:
        """The files that the pieces stand in."""
        return {piece.path for piece in self.pieces if piece.path}

    @property
    def only_copies(self) -> bool:
        """True if it can do no more with a file than hand its text on."""
        is_shell = all(piece.language == "shell" for piece in self.pieces)
        return is_shell and not (self.programs or self.compares)

    def _add(self, piece: Piece, cwd: str) -> None:
        piece = piece._replace(text=_COMMENT.sub("", piece.text).strip())
        if piece in self.pieces:
            return
        if len(self.pieces) >= _MAX_PIECES:
            self.programs.add(piece.path or "")
            return
        self.pieces.append(piece)
        if piece.language == "other":
            self._name(piece.text, piece, cwd)
            self.subjects.update(_imported_by(piece, self._tree))
            return
        for command in shell.walk(piece.text):
            words = shell.unwrap(command.words)
            if words[:1] == ("cd",) and self._tree.under(folder := join_path(cwd, words[-1])):
                cwd = folder
            elif words:
                self._follow(words, command, piece, cwd)
            read = [each.target for each in command.redirects if each.operator == "<"]
            looped = [word for block in command.inside for word in block.words]
            self._name(" ".join((*read, *looped, *command.assignments)), piece, cwd)

    def _follow(self, words: Sequence[str], command: shell.Command, at: Piece, cwd: str) -> None:
        # A launcher, as in `<manager> run <interpreter> bench`.
        if words[1:2] in (("run",), ("exec",)) and words[2:] and _is_launcher(words[2]):
            words = words[2:]
        program, arguments = words[0], words[1:]
        name = program.rpartition("/")[2]
        if "/" in program and (path := self._file(program, at, cwd)):
            self._run(path, command, cwd)
        elif name in IDLE_PROGRAMS or shell.inline_script(words) or arguments == ("--version",):
            return
        elif _is_launcher(name):
            self._launch(words, command, at, cwd)
        elif self._follow_recipes(name, arguments, cwd) or self._follow_scripts(words, cwd):
            return
        elif name in _COMPARISONS:
            self.compares = True
        elif name not in _CONDUITS:
            self.programs.add(name)
        self._name(" ".join(arguments), at, cwd)
        if any("*" in word for word in arguments):
            self.subjects.add(cwd)

    def _launch(self, words: Sequence[str], command: shell.Command, at: Piece, cwd: str) -> None:
        """Follow a shell or an interpreter to the program that it is given."""
        language: Literal["shell", "other"] = "shell" if words[0] in _SHELLS else "other"
        given = next((n for n, word in enumerate(words) if n and not word.startswith("-")), 0)
        bodies = [each.body for each in command.redirects if each.body]
        if given and words[given - 1] in ("-c", "-e", "-p", "--eval"):
            self._add(Piece(at.path, str(words[given]), language), cwd)
        elif given and (path := self._file(words[given], at, cwd) or self._module(words[given])):
            self._run(path, command, cwd)
        elif bodies:
            self._add(Piece(at.path, bodies[0], language), cwd)
        else:
            self.programs.add(words[given])

    def _run(self, path: str, command: shell.Command, cwd: str) -> None:
        text = self._tree.read_source(path)
        is_given_input = stem_of(path) not in command.words[-1] and _READS_ARGUMENTS.search(text)
        if self._is_own(path, bool(is_given_input or _feeds_a_judge(command, self.pieces))):
            self._add(Piece(path, text, "shell" if is_shell_script(path, text) else "other"), cwd)
        else:
            self.subjects.add(path)
            self.programs.add(path)

    def _follow_recipes(self, program: str, arguments: Sequence[str], cwd: str) -> bool:
        tool = installed_tools().get(program)
        paths = (join_path(cwd, name) for name in (tool.guard.recipes if tool else ()))
        path = next((path for path in paths if path in self._tree), None)
        rules = recipes.rules(self._tree.read_source(path)) if path else {}
        targets = [str(word) for word in arguments if not word.startswith("-") and "=" not in word]
        targets = targets or [name for name in rules if not name.startswith(".")][:1]
        if not (targets and all(name in rules for name in targets)):
            return False
        for name in targets:
            for rule in rules[name]:
                targets += [n for n in rule.needs.split() if n in rules and n not in targets]
                lines = (line.strip().lstrip("@;+") for line in rule.recipe.split("\n"))
                steps = [
                    f"{n[1:]} || true" if n[0] == "-" else n for n in lines if n[:1] not in "#"
                ]
                self._add(Piece(path, " && ".join(steps).replace("$$", "$"), "shell"), cwd)
        return True

    def _follow_scripts(self, words: Sequence[str], cwd: str) -> bool:
        """Follow `<manager> run <name>` or `<manager> <name>` to a script of the package."""
        plain = [word for word in words[1:] if not word.startswith("-")]
        name = next((word for word in plain if word not in ("run", "run-script")), None)
        for path in (join_path(cwd, file) for file in hint_words("check_files")):
            for setting in (settings_in(self._tree, path) or ()) if path in self._tree else ():
                is_script = hint_pattern("script_keys").match(setting.full_key)
                if is_script and name in (setting.name, setting.name.partition(".")[2]):
                    self._add(Piece(path, setting.value, "shell"), cwd)
                    return True
        return False

    def _file(self, word: str, at: Piece, cwd: str) -> str | None:
        return next((path for path in _places(word, at, cwd) if path in self._tree), None)

    def _module(self, name: str) -> str | None:
        stem = name.replace(".", "/")
        named = self._tree.named(f"{posixpath.basename(stem)}.*") if _WORD.fullmatch(name) else ()
        return next((p for p in named if posixpath.splitext(p)[0] == stem and language_of(p)), None)

    def _name(self, text: str, at: Piece, cwd: str) -> None:
        for word in set(_WORD.findall(text)):
            places = _places(word, at, cwd) if word.strip("/") else []
            found = [path for path in places if path in self._tree or self._tree.under(path)]
            self.subjects.update(found[:1])
            if not found and at.language == "shell" and re.fullmatch(r"\.?\w[\w.-]*", word):
                self.absent.add(places[0])


def is_shell_script(path: str, text: str) -> bool:
    if text.startswith("#!"):
        return bool(_SHELL_SCRIPT.match(text))
    return path.endswith((".sh", ".bash")) or not language_of(path)


def import_words(text: str) -> set[str]:
    """Return the words of the statements that load other code, in any language."""
    statements = re.findall(r"\b(?:import|from|require\w*|use|using|include)\b[^\n;]*", text)
    return set(re.findall(r"[\w-]+", " ".join(statements)))


def stem_of(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def _imported_by(piece: Piece, tree: Tree) -> Iterator[str]:
    words = import_words(piece.text)
    for path in tree.files if words else ():
        is_named = not words.isdisjoint((stem_of(path), *path.split("/")[:-1]))
        if is_named and path != piece.path and language_of(path):
            yield path


def _is_launcher(program: str) -> bool:
    return program in _SHELLS or is_interpreter(program)


def _feeds_a_judge(command: shell.Command, pieces: Sequence[Piece]) -> bool:
    pattern = re.escape(command.text) + r"\s*\|\s*([\w./-]+)"
    readers = (re.search(pattern, piece.text) for piece in pieces)
    return any(found[1] not in _CONDUITS for found in readers if found)


def _places(word: str, at: Piece, cwd: str) -> list[str]:
    """Return where a word may point: from the working folder, or from beside its script."""
    # What stands before the slash, such as `$(dirname "$0")`, is not known.
    name = re.sub(r"^.*[$)}][^/]*/|^/", "", word)
    return [join_path(folder, name) for folder in (cwd, folder_of(at.path or "."))]
