"""When a tool that looks at one file at a time is planned, and which files it gets."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from validate_core.api import Change, Job, PlanContext, is_within

PathTest = Callable[[str], bool]
_LINK = "120000"


def asked_for(context: PlanContext, measures: Sequence[str]) -> str | None:
    """The reason, if a bar wants one of `measures`, in full or only what is new."""
    names = (name for measure in measures for name in (measure, f"new_{measure}"))
    return next((f"a bar asks for {name}" for name in names if name in context.wanted), None)


def touches(change: Change, reads: PathTest) -> bool:
    """Whether the change leaves a new or edited file that the tool reads."""
    return any(reads(file.path) for file in change.files if file.status != "deleted")


def examines_everything(job: Job, reads: PathTest, is_setting: PathTest) -> bool:
    """Decided from the change alone, so that the base is examined as widely as the work is."""
    site = job.settings
    return (
        site.changed is None
        or not site.wanted.isdisjoint(job.check.provides)
        or any(map(is_setting, site.change.paths))
        or not touches(site.change, lambda path: is_within(path, job.check.cwd) and reads(path))
    )


def targets(job: Job, reads: PathTest, *, everything: bool) -> list[str]:
    """The files to name to the tool. A link is examined where it points."""
    site = job.settings
    return [
        path
        for path in (site.tree.files if everything else sorted(site.changed or ()))
        if reads(path)
        and is_within(path, job.check.cwd)
        and not site.tree.entries.get(path, _LINK).startswith(_LINK)
        and (site.root / path).is_file()
    ]
