"""Decides whether a change concerns a tool, and which files the tool is given."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from validate_core.api import Change, Job, PlanContext, is_within, lazy_imports

with lazy_imports():
    from validate_runners.common.own_checks import tool_uses

PathTest = Callable[[str], bool]
_SYMLINK_MODE = "120000"


def asked_for(context: PlanContext, measures: Sequence[str]) -> str | None:
    """Return the reason to plan a check, if a bar wants one of `measures` or its `new_` form."""
    names = (name for measure in measures for name in (measure, f"new_{measure}"))
    return next((f"a bar asks for {name}" for name in names if name in context.wanted), None)


def within(options: Mapping[str, str], reads: PathTest) -> PathTest:
    """Return `reads`, narrowed to the files that the project's own command gives the tool."""
    if not (options.get("paths") or options.get("hook")):
        return reads
    holds = tool_uses.scope_of(options)
    return lambda path: reads(path) and holds(path)


def touches(change: Change, reads: PathTest) -> bool:
    """Return whether the change leaves a new or edited file that the tool reads."""
    return any(reads(file.path) for file in change.files if file.status != "deleted")


def examines_everything(job: Job, reads: PathTest, is_setting: PathTest) -> bool:
    """Return whether the tool gets all of its files, and not only the changed ones.

    The change alone decides, so that the base is examined as widely as the work is.
    """
    run = job.settings
    return (
        run.changed is None
        or not run.wanted.isdisjoint(job.check.provides)
        or any(map(is_setting, run.change.paths))
        or not touches(run.change, lambda path: is_within(path, job.check.cwd) and reads(path))
    )


def targets(job: Job, reads: PathTest, *, everything: bool) -> list[str]:
    """Return the files to name to the tool. A symlink is left out, as its target is examined."""
    run = job.settings
    return [
        path
        for path in (run.tree.files if everything else sorted(run.changed or ()))
        if reads(path)
        and is_within(path, job.check.cwd)
        and not run.tree.entries.get(path, _SYMLINK_MODE).startswith(_SYMLINK_MODE)
        and (run.root / path).is_file()
    ]
