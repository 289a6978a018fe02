"""All that programs may rely on. `python -m tests.release.surface` adds to surface.txt.

No line is ever taken away. One that gains optional arguments or fields stays beside its successor.
"""

import dataclasses
import inspect
import json
from pathlib import Path

import click

from tests.core.test_kit_reference import members, public_names
from tests.support import PROJECT
from validate_core import testing
from validate_core.change.git import Git
from validate_core.cli.main import cli
from validate_core.execute.scratch import ScratchRunner
from validate_core.host import hooks
from validate_core.jobs.paths import PathResolver
from validate_core.system.processes import Captured

PINNED = Path(__file__).with_suffix(".txt")
_KIT = ("Repo", "Ran", "RunnerConformance", "require_tools", "unavailable", "validate_command")
_MADE_BY_THE_HOST = {"Job", "RunSettings", "ProcessResult", "Running", "PlanContext", "Change"}
_MADE_BY_THE_HOST |= {"GuardContext", "Status", "AnalysisContext", "ScratchCopy"}
_MADE_BY_THE_HOST |= {"Tool", "ToolThreshold", "Source"}
#: The members that the reference names, of objects that have no name of their own in the API.
_REACHED = {
    "Repository.git": (Git, "ask", "names", "attempt"),
    "Job.ask()": (Captured, "exit", "stdout", "stderr", "text"),
    "Job.places": (PathResolver, "path", "place"),
    "Review.lab": (ScratchRunner, "run"),
}


def listing():
    named = {f"api.{name}": thing for name, thing in public_names().items()}
    named |= {f"testing.{name}": getattr(testing, name) for name in _KIT}
    lines = [line for name, thing in named.items() for line in _described(name, thing)]
    for way, (kind, *names) in _REACHED.items():
        assert members(kind) >= set(names)
        lines += (_member(f"api.{way}", kind, name) for name in names)
    lines += (f"hook {name}" for name in vars(hooks) if name.startswith("validate_"))
    lines += _commands(cli, "validate")
    for path in sorted((PROJECT / "schemas").glob("*.json")):
        lines += _fields(path.name.partition(".")[0], json.loads(path.read_text()))
    return list(dict.fromkeys(lines))


def extends(line, released):
    """Whether `line` is `released`, or that with optional arguments or fields at its end."""
    if not released.endswith(")"):
        return line == released or (line.startswith("fields ") and line.startswith(f"{released} "))
    start = released[:-1] + ("" if released.endswith("()") else ", ")
    added = line.removeprefix(start).removesuffix(")").split(", ")
    is_optional = all(name.endswith("=") or name == "*" for name in added)
    return line == released or (line.startswith(start) and is_optional)


def grown(pinned):
    """The listing, with each earlier form of a line before it."""
    now = listing()
    earlier = [line for line in pinned if line not in now]
    lines = [each for line in now for each in (*(e for e in earlier if extends(line, e)), line)]
    return list(dict.fromkeys([*lines, *earlier]))


def _described(name, thing):
    if not inspect.isclass(thing):
        yield name + (_arguments(thing) if inspect.isfunction(thing) else "")
        return
    has_own = "__init__" in vars(thing) or hasattr(thing, "_fields")
    is_made = has_own and thing.__name__ not in _MADE_BY_THE_HOST
    yield name + (_arguments(thing) if is_made else "")
    given = {f.name for f in dataclasses.fields(thing)} if dataclasses.is_dataclass(thing) else ()
    for member in sorted(members(thing).difference(given if is_made else ())):
        yield _member(name, thing, member)


def _member(name, kind, member):
    value = getattr(kind, member, None)
    is_method = inspect.isfunction(value) or inspect.ismethod(value)
    return f"{name}.{member}" + (_arguments(value) if is_method else "")


def _arguments(function):
    bare = [
        each.replace(
            annotation=each.empty, default=each.empty if each.default is each.empty else ...
        )
        for each in inspect.signature(function).parameters.values()
        if each.name != "self"
    ]
    return str(inspect.Signature(bare)).replace("=Ellipsis", "=")


def _commands(command, words):
    yield words
    for option in command.params:
        is_flag = isinstance(option, click.Option)
        spellings = [*option.opts, *option.secondary_opts] if is_flag else [option.name.upper()]
        yield from (f"{words} {spelling}" for spelling in spellings)
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from _commands(command.get_command(context, name), f"{words} {name}")


def _fields(name, schema):
    for owner, described in {name: schema, **schema.get("$defs", {})}.items():
        if fields := described.get("properties"):
            yield f"fields of {owner}: {' '.join(fields)}"


if __name__ == "__main__":
    PINNED.write_text("\n".join(grown(PINNED.read_text().splitlines())) + "\n")
