"""The single commands that a bar's command comes to."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator, Sequence

from validate_core.api import Tree, join_path, shell
from validate_runners.common.own_checks import reader, roles
from validate_runners.common.own_checks.expansion import MAX_DEPTH, Expander
from validate_runners.common.own_checks.model import Step, Task
from validate_runners.common.own_checks.sources import tox

#: It can't be what a command is run for, where the same command also starts a check.
_INCIDENTAL = re.compile(
    r"(echo|printf|true|:|set|pwd|rm|rimraf|del-cli|mkdir|mkdirp|go mod download)( |$)|exit 0$"
)
_INTERPRETER = re.compile(r"(^|-)(py|pypy)?\d|^py(py)?\d")
_PICKS_MEMBERS = re.compile(r"-w|-F|--(workspace|filter)(=.*)?|workspace")
_QUIET_OPTIONS = ("-s", "--silent", "-q", "--quiet", "-k", "-B", "--no-print-directory", "--")
_FOLDER_OPTION = re.compile(r" (-C|--directory) \S+| -j ?\d*(?= |$)")


@functools.lru_cache(maxsize=4)
def named_tasks(tree: Tree) -> Sequence[Task]:
    return list(reader.named_tasks(tree)) if reader.has_sources(tree) else ()


def exact(tree: Tree, tasks: Sequence[Task]) -> list[Step]:
    """Return the steps. A call stays a step of its own if to follow it would lose anything."""
    expander = Expander(tree, named_tasks(tree), may_follow=_loses_nothing)
    return [step for task in tasks for step in expander.steps(task)]


def reachable(tree: Tree, tasks: Sequence[Task]) -> list[Step]:
    """Return every step that the tasks may come to, as far as their files tell."""
    expander = Expander(tree, named_tasks(tree), may_follow=lambda step, called: bool(called))
    steps = [step for task in tasks for step in expander.steps(task)]
    for step in list(steps):
        steps += (s for task in _default_tasks(tree, step) for s in expander.steps(task, step))
    return steps


def is_plain(step: Step) -> bool:
    """Return whether the command fails if this step does, whatever else it runs."""
    return step.stands_alone and all(_is_sequence(task.text) for task in step.chain)


def is_incidental(tree: Tree, step: Step) -> bool:
    line = " ".join((step.program, *step.words[1:]))
    if step.program == "make" and len(step.chain) > 1 and len(step.words) == 2:
        # A prerequisite that is a source file.
        return join_path(step.folder, step.words[1]) in tree
    return bool(_INCIDENTAL.match(line)) or roles.installs(step)


def operands(step: Step) -> list[str]:
    """Return the targets that a call of make or just names."""
    return [word for word in _call_words(step) if not re.match(r"-|\w+=", word)]


def _call_words(step: Step) -> list[str]:
    words = _FOLDER_OPTION.sub("", " ".join(step.words)).split()[1:]
    return [word for word in words if word not in _QUIET_OPTIONS]


def _loses_nothing(step: Step, called: Sequence[Task]) -> bool:
    if not called or len(step.chain) >= MAX_DEPTH - 1:
        return False
    names = {task.name for task in called}
    if step.program in ("make", "just"):
        return set(_call_words(step)) <= names
    if step.program in ("tox", "nox"):
        # An environment for an interpreter is there to run on that one.
        words = {part for word in _call_words(step) for part in word.split(",")}
        is_named = words - {"-e", "run", "r", "--session"} <= names
        return is_named and not any(map(_INTERPRETER.search, names))
    if called[0].source == "shell" and not shell.inline_script(step.words):
        return step.words[-1].rpartition("/")[2] == called[0].name.rpartition("/")[2]
    return not any(map(_PICKS_MEMBERS.fullmatch, step.words[1:4]))


def _default_tasks(tree: Tree, step: Step) -> Iterator[Task]:
    """Yield what tox or nox may run where no task of ours is named."""
    if step.program not in ("tox", "nox"):
        return
    for task in named_tasks(tree):
        if task.source == step.program == "tox" and task.name == tox.DEFAULT:
            yield task
        elif task.source == step.program == "nox" and len(step.words) == 1:
            is_limited = "options.sessions" in tree.read_source(task.place.path)
            yield from [task] * (not is_limited or reader.is_named_for_checks(task.name))


@functools.lru_cache(maxsize=256)
def _is_sequence(text: str) -> bool:
    script = shell.parse(text)
    return script.is_valid and not any(
        each.inside or each.is_negated or each.after in ("|", "||", "&") for each in script.commands
    )
