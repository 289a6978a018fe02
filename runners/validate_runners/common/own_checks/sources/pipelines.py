"""What the pipelines of GitHub and GitLab share."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from dataclasses import replace

from validate_core.api import Location, Tree, YamlNode, shell
from validate_runners.common.own_checks import launchers
from validate_runners.common.own_checks.model import Task
from validate_runners.common.own_checks.requirements import from_arguments

MAX_NESTING = 5


def variables(node: YamlNode) -> dict[str, str]:
    entries = node.mapping() if node.is_mapping else {}
    return {k: v.text("") for k, v in entries.items() if not (v.is_mapping or v.is_list)}


def place_of(script: YamlNode) -> Location:
    return Location(script.path, script.line + (script.raw.style in ("|", ">")))


def with_installs(tree: Tree, tasks: list[Task]) -> Iterator[Task]:
    """Give each step of a job what any of its steps installs."""
    installed: list[str] = []
    for task in tasks:
        for command in shell.parse(task.text).commands:
            words = launchers.unwrap(command.words).words
            if re.match(r"(pip3?|pipx|uv pip|uv tool|npm) (install|i) ", shlex.join(words)):
                at = words.index("install" if "install" in words else "i")
                installed += from_arguments(tree, task.folder, words[at + 1 :])
    return (replace(task, requirements=(*task.requirements, *installed)) for task in tasks)
