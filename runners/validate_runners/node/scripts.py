"""A script as a flat list of steps, with the scripts that it calls written out."""

from __future__ import annotations

import fnmatch
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from validate_core.api import Tree, join_path, shell
from validate_runners.common.npm.packages import Package
from validate_runners.node import argv, chains

#: "members" hands the tests to other packages. "idle" is never run: it checks nothing, rewrites
#: files, uploads, or is another runner's.
Kind = Literal["test", "lint", "members", "idle", "other"]

COVERAGE_WRAPPERS = ("c8", "nyc")
_FRAMEWORKS = {name: name for name in ("jest", "vitest", "mocha", "ava", "tape")} | {
    "_mocha": "mocha",
    "ts-mocha": "mocha",
}
_JEST_LAUNCHERS = re.compile(r"(react-scripts|craco|react-app-rewired|rescripts|tsdx|dts) test$")
_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_NODES = ("node", "tsx")
_WRAPPERS = {*COVERAGE_WRAPPERS, *_MANAGERS, "npx", "node", "env", "cross-env", "dotenv", "dotenvx"}
_WRAPPERS |= {"env-cmd", "time", "timeout", "nice", "exec", "xvfb-run", "xvfb-maybe"}
_LAUNCHER = re.compile(r"(npx( --no-install| --no| -y| --yes)?|(pnpm|yarn|npm)( exec| run)?)( --)?")
_LINTERS = re.compile(
    r"(eslint|xo|standard|semistandard|ts-standard|prettier|biome|oxlint|tslint|jshint|stylelint"
    r"|tsd|attw|publint|knip|markdownlint\S*|(vue-)?tsc .*--noEmit)( |$)"
)
_IDLE = re.compile(
    r"(echo|printf|true|:|exit|playwright test|cypress run)( [^<>|]*)?$"
    r"|(.*\| *)?(coveralls|codecov)( |$)|(prettier|biome) .*(--write|-w|--apply)( |$)"
)
_WORKSPACE_COMMAND = re.compile(
    r"(turbo|lerna|nx|wsrun|rush) |(npm|pnpm|yarn|bun) (.* )?"
    r"(-w|-ws|-r|-F|-C|--workspaces?|--recursive|--filter|--prefix|--dir|--cwd|workspaces?)([ =]|$)"
)
_STATEFUL_BUILTINS = ("cd", "export", "unset", "set", ".", "source", "ulimit")


@dataclass(frozen=True)
class ScriptStep:
    kind: Kind
    text: str
    #: The name of the script that holds it.
    script: str
    words: tuple[str, ...] = ()
    #: The `cd` and `export` commands before it.
    prelude: tuple[str, ...] = ()
    may_fail: bool = False
    #: For a test step: "jest", "vitest", "mocha", "node-test", "ava" or "tape".
    framework: str = ""
    #: For a test step: the program that must be installed, and where its arguments start.
    program: str = ""
    start: int = 0


def steps_of(tree: Tree, package: Package, name: str) -> list[ScriptStep]:
    """Return the steps of `npm run name`, with its `pre` and `post` scripts."""
    return list(_ScriptExpander(tree, package).script(name, ()))


def steps_in(tree: Tree, package: Package, command: str) -> list[ScriptStep]:
    """Return the steps of a command that runs in the package's folder."""
    return list(_ScriptExpander(tree, package).command(command, ""))


def program_name(word: str) -> str:
    """Return the name of an installed program, however it is reached. Other paths stay whole."""
    path = shell.unquote(word)
    if re.search(r"node_modules/|\$\((npm|yarn|pnpm) bin", path):
        return re.sub(r"\.[cm]?js$|\)$", "", re.split(r"[/ ]", path)[-1])
    return path


class _ScriptExpander:
    def __init__(self, tree: Tree, package: Package) -> None:
        self._tree = tree
        self._package = package
        self._scripts = package.scripts
        #: The scripts that are being expanded, so that one which calls itself ends.
        self._expanding: list[str] = []
        self._has_hooks = join_path(package.root, ".yarnrc.yml") not in tree

    def script(self, name: str, arguments: Sequence[str]) -> Iterator[ScriptStep]:
        if name not in self._scripts:
            return
        for each in (f"pre{name}", name, f"post{name}") if self._has_hooks else (name,):
            if each in self._scripts and each not in self._expanding:
                self._expanding.append(each)
                extra = arguments if each == name else ()
                yield from self.command(" ".join([self._scripts[each], *extra]), each)
                self._expanding.pop()

    def command(self, text: str, script: str) -> Iterator[ScriptStep]:
        prelude: tuple[str, ...] = ()
        for link in chains.split(text):
            if link.words and link.words[0] in _STATEFUL_BUILTINS:
                prelude += (link.text,)
                continue
            step = ScriptStep("other", link.text, script, link.words, (), link.may_fail)
            has_left_folder = any(each.startswith("cd ") for each in prelude)
            for each in self._classify(step, has_left_folder):
                yield replace(each, prelude=prelude + each.prelude)

    def _classify(self, step: ScriptStep, has_left_folder: bool) -> list[ScriptStep]:
        """Return the step with its kind, or else the steps of the scripts that it calls."""
        first = argv.program_index(step.words)
        names = [program_name(word) for word in step.words]
        for index in range(first, len(names)):
            if index > first and names[first] not in _WRAPPERS and names[index - 1] != "--":
                continue
            line = " ".join(names[index:])
            called = self._called_scripts(step.words[index:])
            runs_elsewhere = has_left_folder and names[index] in _MANAGERS
            if runs_elsewhere or _WORKSPACE_COMMAND.match(line.partition(" -- ")[0]):
                return [replace(step, kind="members") if re.search(r"\btest", line) else step]
            if called:
                inner = [each for name, rest in called for each in self.script(name, rest)]
                return _nested(step, step.words[:index], inner)
            if found := self._framework(names[index:]):
                return [_test_step(step, first, index, *found)]
            if _LINTERS.match(line) and not _IDLE.match(line):
                return [replace(step, kind="lint", text=re.sub(r" --fix(?!\S)", "", step.text))]
        is_idle = _IDLE.match(re.sub(r"^(npx|yarn|pnpm exec) ", "", step.text))
        return [replace(step, kind="idle") if is_idle else step]

    def _called_scripts(self, words: Sequence[str]) -> list[tuple[str, Sequence[str]]]:
        """Return the package's scripts that `words` run, each with the arguments passed on."""
        program, *rest = map(shell.unquote, words)
        if program in ("run-s", "run-p", "npm-run-all") and not {"-r", "--race"} & set(rest):
            tasks = [task.split() for task in rest if task.strip() and not task.startswith("-")]
            called: list[tuple[str, Sequence[str]]] = []
            for pattern, *arguments in tasks:
                called += [(name, arguments) for name in self._scripts if _is_task(name, pattern)]
            return called
        if program not in _MANAGERS and [program, *rest[:1]] != ["node", "--run"]:
            return []
        named = [i for i, w in enumerate(rest) if w[:1] != "-" and w not in ("run", "run-script")]
        if not named or (program == "bun" and "run" not in rest):
            return []
        name, after = rest[named[0]], list(words[named[0] + 2 :])
        name = "test" if name == "t" else name
        if prefix := re.fullmatch(r"/\^([\w:-]+)(\.\*)?/", name):
            called = [(each, ()) for each in self._scripts if each.startswith(prefix[1])]
            return [each for each in called if each[0] not in self._expanding]
        if program == "npm" and name != "test" and not {"run", "run-script"} & set(rest):
            return []
        if "--" in after:
            after = after[after.index("--") + 1 :]
        elif program == "npm":
            after = []
        return [(name, after)] if name in self._scripts and name not in self._expanding else []

    def _framework(self, names: Sequence[str]) -> tuple[str, int] | None:
        """Return the test framework that `names` start, and how many words name it."""
        if names[0] in _FRAMEWORKS:
            return _FRAMEWORKS[names[0]], 1
        if _JEST_LAUNCHERS.match(" ".join(names[:2])):
            return "jest", 2
        if names[0] in _NODES and not any(name in _FRAMEWORKS for name in names):
            source = self._tree.read_bytes(join_path(self._package.folder, names[-1]))
            if "--test" in names or re.search(rb"""["']node:test["']""", source):
                return "node-test", 1
        return None


def _is_task(name: str, pattern: str) -> bool:
    """Return whether a script's name matches a pattern of npm-run-all."""
    is_as_deep = "**" in pattern or name.count(":") == pattern.count(":")
    return is_as_deep and fnmatch.fnmatchcase(name, pattern)


def _test_step(step: ScriptStep, first: int, index: int, framework: str, length: int) -> ScriptStep:
    words = step.words
    # The program is on the PATH already, and a launcher would download one that isn't.
    if _LAUNCHER.fullmatch(" ".join(words[first:index])):
        words, index = words[:first] + words[index:], first
    program = program_name(words[index])
    return replace(
        step, kind="test", words=words, framework=framework, program=program, start=index + length
    )


def _nested(
    outer: ScriptStep, prefix: tuple[str, ...], inner: list[ScriptStep]
) -> list[ScriptStep]:
    """Return the steps of a called script, under the variables and wrappers of the call."""
    if not any(step.kind in ("test", "members") for step in inner):
        is_plain = outer.text == " ".join(outer.words) and not (prefix or outer.may_fail)
        return inner if is_plain else [outer]
    plain = [shell.unquote(word) for word in prefix]
    variables = [w for w, name in zip(prefix, plain, strict=True) if re.match(r"\w+=", name)]
    exports = ("export " + " ".join(variables),) if variables else ()
    wrappers = () if set(prefix) <= {*variables, "env", "cross-env"} else (*prefix, "env")
    steps = []
    for step in inner:
        step = replace(step, prelude=exports + step.prelude)
        if step.kind == "test":
            step = replace(step, words=wrappers + step.words, start=len(wrappers) + step.start)
        steps.append(step)
    return steps
