"""Follows a task through the scripts, targets and environments that it calls, down to commands."""

from __future__ import annotations

import fnmatch
import re
import shlex
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from validate_core.api import Location, Tree, is_within, join_path, shell
from validate_runners.common.own_checks import launchers, roles
from validate_runners.common.own_checks.model import ROOT, Source, Step, Task
from validate_runners.common.own_checks.sources import scripts

_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_MANAGER_COMMANDS = re.compile(
    r"i|install|ci|add|audit|pack|publish|config|link|version|why|list|dedupe|set|store|cache"
)
_FOR_MEMBERS = re.compile(r"-w|-ws|-r|-F|--(workspaces?|recursive|filter)(=.*)?|workspaces?")
_FOLDER_OPTIONS = ("-C", "--directory", "--prefix", "--dir", "--cwd")
_VARIABLE = re.compile(r"\$(?:\{(\w+)\}|(\w+|[@*]))")
_UNRESOLVED = re.compile(r"\$(?!VALIDATE_ROOT\b)[\w({]|`|\{\{")
MAX_DEPTH = 8
_MAX_STEPS = 5000


def is_unresolved(word: str) -> bool:
    """Return whether only a run could tell what the word stands for."""
    return bool(_UNRESOLVED.search(word))


class Expander:
    def __init__(
        self,
        tree: Tree,
        tasks: Iterable[Task],
        may_follow: Callable[[Step, Sequence[Task]], bool] = lambda step, called: True,
    ) -> None:
        """A call that `may_follow` refuses stays a step."""
        self._tree = tree
        self._may_follow = may_follow
        self._named: dict[tuple[Source, str], dict[str, list[Task]]] = defaultdict(dict)
        for task in tasks:
            home = task.place.path.rpartition("/")[0] or "."
            self._named[task.source, home].setdefault(task.name, []).append(task)
        self._budget = _MAX_STEPS

    def steps(self, task: Task, caller: Step | None = None) -> Iterator[Step]:
        """Yield the commands that `task` comes to. `caller` is the command that started it."""
        chain = (*(caller.chain if caller else ()), task)
        if len(chain) > MAX_DEPTH or task in chain[:-1] or self._budget <= 0:
            return
        exported = {**(caller.env if caller else {}), **task.env}
        requirements = (*task.requirements, *(caller.requirements if caller else ()))
        may_fail = task.may_fail or bool(caller and caller.may_fail)
        known, folder = {"@": "", "*": "", "PWD": _absolute(task.folder), **exported}, task.folder
        commands = shell.parse(task.text).commands
        for command, following in zip(commands, [*commands[1:], None], strict=False):
            self._budget -= 1
            words = [word for each in command.words for word in _filled(each, known)]
            assigned = _assignments(command.assignments, known)
            if words[:1] == ["export"]:
                assigned = _assignments(command.words[1:], known)
                exported |= assigned
            if words[:1] in ([], ["export"]):
                known |= assigned
            elif words[0] in ("cd", "pushd", "popd"):
                folder = _folder(folder, words[1]) if words[1:] else task.folder
            elif (inner := launchers.unwrap(words)).words:
                line = task.text.count("\n", 0, command.start) * (task.source != "script")
                step = Step(
                    inner.words,
                    " ".join(command.text.replace("\\\n", " ").split()),
                    Location(task.place.path, (task.place.line or 1) + line),
                    _folder(folder, inner.folder),
                    exported | assigned | inner.env,
                    (*inner.requirements, *requirements),
                    chain,
                    may_fail or _is_excused(command, following),
                    _stands_alone(command),
                )
                yield from self._followed(step)
            if command.inside and not (following and following.inside):
                folder = task.folder if command.inside[0].kind == "subshell" else folder

    def _followed(self, step: Step) -> Iterator[Step]:
        called = self._called(step)
        if called is None:
            yield self._without_manager(step)
        elif not self._may_follow(step, called):
            yield step
            return
        for task in called or ():
            inner = list(self.steps(task, step))
            is_known = any(roles.tool_of(each) or roles.runs_tests(each) for each in inner)
            # A shell script that starts nothing known is a program of its own.
            yield from inner if is_known or task.source != "shell" else [step]

    def _called(self, step: Step) -> list[Task] | None:
        """Return the tasks that the command starts, or None if it is no call of one."""
        program, words, folder = step.program, list(step.words[1:]), step.folder
        if program in (*_MANAGERS, "make", "just"):
            for option in set(_FOLDER_OPTIONS).intersection(words[:-1]):
                at = words.index(option)
                folder = _folder(folder, words[at + 1])
                del words[at : at + 2]
        operands = [word for word in words if not re.match(r"-|\w+=|\d+$", word)]
        if program in _MANAGERS or (program, *words[:1]) == ("node", "--run"):
            return self._package_script(program, words, folder)
        if program in ("run-s", "run-p", "npm-run-all", "concurrently"):
            return self._several_scripts(operands, folder)
        if program == "make":
            return self._targets("make", operands, folder)
        if program == "just":
            return self._targets("just", operands[:1], folder)
        if program == "tox":
            return self._environments("tox", _values(words, "-e"), folder)
        if program == "nox":
            return self._environments("nox", _values(words, "-s", "--session", "-e"), folder)
        if inline := shell.inline_script(step.words):
            return [replace(step.task, text=inline, place=step.place, folder=folder)]
        path = "".join(operands[:1]) if program in ("sh", "bash") else step.words[0]
        script = scripts.shell_script(self._tree, _folder(folder, path), folder)
        return [script] if script else None

    def _package_script(self, manager: str, words: list[str], folder: str) -> list[Task] | None:
        before = words[: words.index("--")] if "--" in words else words
        if any(map(_FOR_MEMBERS.fullmatch, before[:3] if manager != "npm" else before)):
            return self._of_members(before, folder)
        names = [w for w in before if not w.startswith("-") and w not in ("run", "run-script")]
        named = self._named["script", folder]
        name = "test" if names[:1] == ["t"] else "".join(names[:1])
        is_script = manager != "npm" or name == "test" or bool({"run", "run-script"} & set(before))
        if re.fullmatch(r"/[\w^$:.*-]+/", name):
            return self._several_scripts([re.sub(r"^/\^?|(\.\*)?\$?/$", "", name) + "*"], folder)
        if name not in named or not is_script or (manager, *words[:1]) == ("bun", "test"):
            return None
        rest = words[words.index(names[0]) + 1 :]
        passed = rest[rest.index("--") + 1 :] if "--" in rest else rest * (manager != "npm")
        own = [replace(t, text=f"{t.text} {shlex.join(passed)}".strip()) for t in named[name]]
        return [*named.get(f"pre{name}", ()), *own, *named.get(f"post{name}", ())]

    def _of_members(self, words: Sequence[str], folder: str) -> list[Task]:
        """Return the scripts that the words may name, of any package inside `folder`."""
        return [
            task
            for (source, home), named in self._named.items()
            if source == "script" and home != folder and is_within(home, folder)
            for word in words
            for task in named.get(word, ())
        ]

    def _several_scripts(self, patterns: Sequence[str], folder: str) -> list[Task] | None:
        named = self._named["script", folder]
        wanted = [re.sub(r"^(npm|pnpm|yarn)(:| run | )|\s.*", "", each) for each in patterns]
        names = [name for each in wanted for name in fnmatch.filter(named, each.replace("**", "*"))]
        return [task for name in names for task in named[name]] or None

    def _targets(self, program: Source, names: Sequence[str], folder: str) -> list[Task]:
        if (program, folder) not in self._named:
            for task in scripts.targets(self._tree, folder, program):
                self._named[program, folder].setdefault(task.name, []).append(task)
        named = self._named[program, folder]
        names = names or [name for name in named if not name.startswith(".")][:1]
        return [task for name in names for task in named.get(name, ())]

    def _environments(self, program: Source, names: Sequence[str], folder: str) -> list[Task]:
        """Return those that are named. The usual ones are read whether or not they are called."""
        named = self._named[program, folder]
        return [task for name in names for task in named.get(name, ())]

    def _without_manager(self, step: Step) -> Step:
        """`yarn eslint .` starts a program where there is no script of that name."""
        words = [word for word in step.words[1:] if word != "run"][:1]
        if step.program in ("pnpm", "yarn") and words and re.fullmatch(r"\w[\w-]*", words[0]):
            if _MANAGER_COMMANDS.fullmatch(words[0]):
                return step
            return replace(step, words=step.words[step.words.index(words[0]) :])
        return step


def _absolute(folder: str) -> str:
    return ROOT if folder == "." else f"{ROOT}/{folder}"


def _folder(start: str, path: str) -> str:
    if path.startswith(ROOT):
        return join_path(".", path.removeprefix(ROOT).lstrip("/"))
    return join_path(start, path)


def _substituted(text: str, known: Mapping[str, str]) -> str:
    return _VARIABLE.sub(lambda used: known.get(used[1] or used[2], used[0]), text)[:10_000]


def _filled(word: shell.Word, known: Mapping[str, str]) -> list[str]:
    """Return the words that `word` becomes with the `known` variables."""
    text = _substituted(word, known)
    if text == word:
        return [str(word)]
    return text.split() if word.raw == word else [text] * bool(text)


def _assignments(words: Sequence[str], known: Mapping[str, str]) -> dict[str, str]:
    pairs = (str(word).partition("=") for word in words)
    return {name: _substituted(value, known) for name, equals, value in pairs if equals}


def _values(words: Sequence[str], *options: str) -> list[str]:
    """Return the comma-separated values of an option, however it is spelled."""
    pattern = rf"(?:^| )(?:{'|'.join(options)})[ =]?([\w,.-]+)"
    return [name for value in re.findall(pattern, " ".join(words)) for name in value.split(",")]


def _is_excused(command: shell.Command, following: shell.Command | None) -> bool:
    if command.after != "||" or following is None or following.inside != command.inside:
        return False
    is_exit_0 = following.words == ("exit", "0")
    return is_exit_0 or (following.program in ("true", ":", "echo") and following.after != "&&")


def _stands_alone(command: shell.Command) -> bool:
    is_joined = {command.before, command.after} & {"|", "||", "&"}
    is_plain = not (is_joined or command.inside or command.is_negated or command.redirects)
    return is_plain and not is_unresolved(command.text)
