"""The project's scripts and targets, as a row could name them."""

from __future__ import annotations

import shlex
from collections.abc import Iterator

from validate_core.api import Tree
from validate_runners.common.npm.packages import package_at
from validate_runners.common.own_checks import outward
from validate_runners.common.own_checks.sources import scripts

_EXECUTABLE = "100755"


def commands(tree: Tree) -> Iterator[str]:
    """Yield those of the root that stay on this machine."""
    targets = (*scripts.targets(tree, ".", "make"), *scripts.targets(tree, ".", "just"))
    found = [f"{task.source} {task.name}" for task in targets if task.name[0].isalpha()]
    if package := package_at(tree, "."):
        found += (shlex.join(package.script_command(name)) for name in package.scripts)
    for path, entry in tree.entries.items():
        if entry.startswith(_EXECUTABLE):
            found.append(shlex.quote(f"./{path}"))
        elif path.endswith(".sh"):
            found.append(shlex.join(("bash", path)))
        elif path.endswith(".py") and path.startswith(("scripts/", "tools/", "bench")):
            found.append(shlex.join(("python", path)))
    return (each for each in dict.fromkeys(found) if not outward.reaches_out(tree, ".", each))
