"""How a project runs one of our tools: in which folder, on which files, and at which version."""

from __future__ import annotations

import functools
import posixpath
import re
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from validate_core.api import Tool, Tree, globs, is_within, join_path
from validate_runners.common.own_checks import reader, requirements, roles
from validate_runners.common.own_checks.expansion import is_unresolved
from validate_runners.common.own_checks.model import ROOT, HookFiles, Step, join_variables

#: These steer a pipeline or its installers, and say nothing about a check.
_NOT_THE_CHECKS = re.compile(
    r"(PIP|UV|TOX|NOX|POETRY|COVERAGE|COV_CORE|GITHUB|GH|NPM|YARN|RUSTUP|CARGO|GIT|LC|PRE_COMMIT)_.*"
    r"|.*(COLORS?|_CACHE(_DIR)?|_VERSION)|PATH|HOME|CI|TERM|LANG|TOXENV"
    r"|PYTEST_ADDOPTS|PYTHONOPTIMIZE|NODE_OPTIONS|VIRTUAL_ENV|VALIDATE_.*"
)
_TARGET = re.compile(r" ?--(python-?(version|platform)|platform)[ =]\S+")


@dataclass(frozen=True)
class ToolUse:
    step: Step
    args: tuple[str, ...]
    #: Its files and folders, from the root. With none, it reads all in its folder.
    paths: tuple[str, ...]
    packages: tuple[str, ...]

    @property
    def options(self) -> dict[str, str]:
        hook = self.step.task.hook
        given = {
            "args": shlex.join(self.args),
            "paths": shlex.join(self.paths),
            "hook": hook.files.to_text() if hook and hook.files else "",
            "env": join_variables(usable_variables(self.step.env)),
            "packages": shlex.join(self.packages),
            "isolated": "true" if hook and hook.is_isolated else "",
        }
        return {key: value for key, value in given.items() if value}


def usable_variables(env: Mapping[str, str]) -> dict[str, str]:
    return {
        name: value
        for name, value in env.items()
        if name.isidentifier() and not (_NOT_THE_CHECKS.fullmatch(name) or is_unresolved(value))
    }


@functools.lru_cache(maxsize=4)
def _steps_by_tool(tree: Tree) -> Mapping[str, Sequence[Step]]:
    by_tool: dict[str, list[Step]] = {}
    for step in reader.steps(tree):
        found = roles.tool_of(step)
        if found and roles.is_enforced(step, found[0]) and not step.obstacle:
            by_tool.setdefault(found[0].name, []).append(step)
    return by_tool


def steps_of(tree: Tree, tool: Tool) -> Sequence[Step]:
    return _steps_by_tool(tree).get(tool.name, ())


def uses(tree: Tree, tool: Tool) -> list[ToolUse]:
    """Return each distinct use: those of pipelines and hooks, else of one kind of file."""
    steps = steps_of(tree, tool)
    merged: dict[object, ToolUse] = {}
    deciding: dict[str, str] = {}
    for step in steps:
        source = "enforced" if step.is_in_ci or step.chain[0].hook else step.chain[0].source
        if deciding.setdefault(step.folder, source) != source:
            continue
        args, paths = split_arguments(tree, tool, step)
        key = (step.folder, args, step.task.hook)
        if first := merged.get(key):
            both = tuple(dict.fromkeys(first.paths + paths)) if first.paths and paths else ()
            merged[key] = replace(first, paths=both)
            continue
        use = ToolUse(step, args, paths, _packages(tree, tool, [step, *steps]))
        if not any(_repeats(use, earlier) for earlier in merged.values()):
            merged[key] = use
    return list(merged.values())


def use_of(tree: Tree, tool: Tool, step: Step) -> ToolUse:
    """Return the use in one step, at the version that the project has for the tool."""
    packages = _packages(tree, tool, [step, *steps_of(tree, tool)])
    return ToolUse(step, *split_arguments(tree, tool, step), packages)


def _repeats(use: ToolUse, earlier: ToolUse) -> bool:
    """Return whether it checks nothing more, or only for another platform or Python."""
    is_narrower = earlier.step.task.hook or (earlier.paths and earlier.paths != use.paths)
    if is_narrower or (use.step.folder, use.packages) != (earlier.step.folder, earlier.packages):
        return False
    return _TARGET.sub("", " ".join(use.args)) == _TARGET.sub("", " ".join(earlier.args))


def split_arguments(tree: Tree, tool: Tool, step: Step) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the options that we pass on, and the files and folders that the command names."""
    found = roles.tool_of(step)
    words = iter(relative_words(step, found[1] if found else ()))
    args: list[str] = []
    paths: list[str] = []
    is_open = False
    for word in words:
        name = word.partition("=")[0]
        if word.startswith("-"):
            option = [word, next(words, "")] if word in tool.value_options else [word]
            is_dropped = name in tool.dropped_options or _is_joined_to(word, tool)
            if not (is_dropped or any(map(is_unresolved, option))):
                args += option
        elif is_unresolved(word):
            is_open = True
        elif _names_files(tree, step.folder, word):
            paths.append("!" * word.startswith("!") + join_path(step.folder, word.lstrip("!")))
        elif args and "=" not in args[-1] and args[-1].startswith("-"):
            args.append(word)
    return tuple(args), () if is_open else tuple(paths)


def _is_joined_to(word: str, tool: Tool) -> bool:
    """Return whether the word is a dropped short option with its value, such as `-fjson`."""
    return word[1:2] != "-" and word[:2] in set(tool.dropped_options) & set(tool.value_options)


def relative_words(step: Step, words: Sequence[str]) -> Iterator[str]:
    """Yield the words, with each path into the repository spelled from the step's folder."""
    to_root = posixpath.relpath(".", step.folder)
    return (word.replace(ROOT, to_root) for word in words)


def _names_files(tree: Tree, folder: str, word: str) -> bool:
    path = join_path(folder, word)
    is_pattern = re.search(r"[*?{]|^!|(^|/)\.\.\.$", word)
    return bool(is_pattern or path in tree or tree.under(path))


def _packages(tree: Tree, tool: Tool, steps: Sequence[Step]) -> tuple[str, ...]:
    """Return the tool's requirement, the first that pins it, and then its plugins and stubs."""
    name = tool.package.partition(":")[2]
    if not name:
        return ()
    asked = []
    for step in steps:
        asked += [each for each in step.requirements if requirements.name_of(each) == name]
        if step.task.hook and step.task.hook.version:
            asked.append(f"{name}=={step.task.hook.version}")
    own, hook = [each for each in asked if requirements.versions_of(each)], steps[0].task.hook
    locked = requirements.declared(tree, steps[0].folder, tool.package)
    # The lock file decides for whatever runs in the project's own environment.
    is_own_pin = own and (hook.is_isolated if hook else own[0] in steps[0].requirements)
    pin = own[0] if is_own_pin else locked or next(iter(own), name)
    is_unpinned = name in steps[0].requirements and not is_own_pin and not hook
    is_pinned_elsewhere = tool.package.startswith("pypi:") and "==" in (locked or "")
    if is_unpinned and is_pinned_elsewhere and not requirements.locked(tree, steps[0].folder, name):
        pin = name + requirements.NEWEST
    others = [r for r in steps[0].requirements if requirements.name_of(r) not in ("", name)]
    if not (hook and hook.is_isolated):
        others = [each for each in others if is_extension(each, name)]
    return tuple(dict.fromkeys((pin, *others)))


def is_extension(requirement: str, tool: str) -> bool:
    """Return whether a package is a plugin of the tool, or has types for a type checker."""
    name = requirements.name_of(requirement)
    is_stubs = name.startswith("types-") or name.endswith("-stubs")
    return name != tool and (tool in name or (is_stubs and tool == "mypy"))


def scope_of(options: Mapping[str, str]) -> Callable[[str], bool]:
    """Return a test for the files that a check's `paths` and `hook` leave to it."""
    hook = HookFiles.from_text(options.get("hook", ""))
    patterns = [re.sub(r"/?\.\.\.$", "", p) or "." for p in shlex.split(options.get("paths", ""))]
    wanted = [pattern for pattern in patterns if not pattern.startswith("!")] or ["."]
    unwanted = [pattern[1:] for pattern in patterns if pattern.startswith("!")]

    def is_in(path: str, pattern: str) -> bool:
        if is_within(path, pattern):
            return True
        return globs.matches(path, pattern) or globs.matches(path, f"{pattern}/**")

    def holds(path: str) -> bool:
        is_named = any(is_in(path, pattern) for pattern in wanted)
        return is_named and not any(is_in(path, p) for p in unwanted) and hook.holds(path)

    return holds
