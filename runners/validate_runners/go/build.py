"""`go build`, which also links the programs that `go test` leaves out."""

from __future__ import annotations

import os

from validate_core.api import Evidence, Fault, Job, Location, join_path, programs
from validate_runners.common import building
from validate_runners.go.toolchain import GoCommand, build_faults


def run(job: Job) -> Evidence:
    go = GoCommand(job)
    packages = go.packages()
    if isinstance(packages, Evidence):
        return building.counted(job, packages)
    # A module's only program would else be written beside its source.
    words = ("build", "-o", os.devnull, *go.arguments.build_flags, *go.arguments.packages)
    outcome = go.run(*words)
    job.reproduce = go.reproduce(*words)
    faults = build_faults(outcome.lines()) if outcome.exit else ()
    if outcome.exit and not faults:
        module = Location(join_path(job.check.cwd, "go.mod"))
        faults = (Fault(f"go build failed\n{outcome.tail()}", module, "build"),)
    examined = programs.plural(len(packages), "package")
    return building.counted(job, Evidence(outcome.exit, faults=faults, examined=examined))
