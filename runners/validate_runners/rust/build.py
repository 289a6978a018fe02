"""`cargo build`. Tests are compiled with `cfg(test)` and more dependencies, so they prove less."""

from __future__ import annotations

import shlex

from validate_core.api import CheckError, Evidence, Job, programs
from validate_runners.common import building
from validate_runners.rust import build_folders, messages, toolchain, workspaces
from validate_runners.rust.arguments import Arguments


def run(job: Job) -> Evidence:
    cargo, arguments = job.find_tool("cargo", hint=toolchain.INSTALL), Arguments.of(job.check)
    tree, folder = job.settings.tree, job.check.cwd
    packages = [] if arguments.selects_packages else workspaces.selection(tree, folder)
    # An extension may not link without its host.
    verb = "check" if workspaces.is_extension(tree, folder) else "build"
    words = [verb, *packages, *toolchain.lock_flags(job, list(arguments.cargo)), *arguments.cargo]
    report = job.out / "build.json"
    with build_folders.reserved(job) as variables:
        outcome = job.run([cargo, *words, "--message-format=json"], env=variables, stdout=report)
    job.command = shlex.join(["cargo", *words])
    job.reproduce = job.from_root(job.command)
    build = messages.Build(job, report)
    if outcome.exit:
        return building.counted(job, Evidence(outcome.exit, faults=build.faults(outcome)))
    if not (build.is_finished and build.artifacts):
        raise CheckError(f"cargo built nothing\n{outcome.tail()}", cause="code")
    return building.counted(job, Evidence(examined=programs.plural(len(build.artifacts), "target")))
