"""ty and basedpyright, which must be told where the project's packages are."""

from __future__ import annotations

import os
from collections.abc import Sequence

from validate_core.api import Job, join_path
from validate_runners.common.tool_engine.adapter import Invocation
from validate_runners.tools.adapters.verdicts import OwnVerdict


class InProjectEnvironment(OwnVerdict):
    def variables(self, job: Job) -> dict[str, str | None]:
        variables = super().variables(job)
        for folder in self.program_folders(job):
            if (folder.parent / "pyvenv.cfg").is_file():
                path = os.pathsep.join([str(folder), variables.get("PATH") or job.env["PATH"]])
                return {"VIRTUAL_ENV": str(folder.parent), **variables, "PATH": path}
        return variables


class BasedPyright(InProjectEnvironment):
    def command_line(self, job: Job, invocation: Invocation, names: Sequence[str]) -> list[str]:
        """It rewrites its baseline when an error in it is fixed, so it gets a copy."""
        words = super().command_line(job, invocation, names)
        baseline, tree = join_path(job.check.cwd, ".basedpyright/baseline.json"), job.settings.tree
        if baseline in tree:
            copy = job.out / "baseline.json"
            copy.write_bytes(tree.read_bytes(baseline))
            words += ["--baselinefile", str(copy)]
        return words
