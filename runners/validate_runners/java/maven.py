"""Running Maven on some modules of a build, and finding the files that it wrote."""

from __future__ import annotations

import glob
import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from validate_core.api import CheckError, Job, ProcessResult, join_path
from validate_runners.common.builds.modules import Build, selected_modules
from validate_runners.common.builds.options import extra_arguments
from validate_runners.java import poms, toolchain
from validate_runners.java.poms import Pom

# A build cache would hand back the reports of another run.
_FIXED_ARGUMENTS = ("--batch-mode", "-Dstyle.color=never", "-Dmaven.build.cache.enabled=false")


class Maven:
    def __init__(self, job: Job, reports: Sequence[str]) -> None:
        """`reports` are globs in each module's build folder."""
        if join_path(job.check.cwd, "pom.xml") not in job.settings.tree:
            raise CheckError(f"`{job.check.cwd}` has no pom.xml", cause="code")
        self.job = job
        self.build: Build[Pom] = poms.build_at(job.settings.tree, job.check.cwd)
        #: The modules that the check answers for.
        self.selected = selected_modules(job, self.build)
        self._program = toolchain.program(job)
        self._stale: dict[Path, tuple[int, ...]] = {}
        for pom in self.build.modules:
            self._stale.update(job.existing([self._glob(pom, pattern) for pattern in reports]))

    def run(
        self, goals: Sequence[str], flags: Sequence[str], modules: Sequence[Pom]
    ) -> ProcessResult:
        words = self._words(goals, modules)
        outcome = self.job.run(
            [*words, *_FIXED_ARGUMENTS, *flags], env=toolchain.jdk_home(self.job)
        )
        self.job.reproduce = self.job.from_root(shlex.join(words))
        return outcome

    def command(self, goals: Sequence[str], modules: Sequence[Pom]) -> str:
        """Return the command for a person to run from the repository root."""
        return self.job.from_root(shlex.join(self._words(goals, modules)))

    def written(self, pom: Pom, pattern: str) -> list[Path]:
        """Return this run's files that match `pattern` in the module's build folder."""
        found = self.job.existing([self._glob(pom, pattern)])
        return [path for path, signature in found.items() if self._stale.get(path) != signature]

    def skipping_linters(self, but: str = "") -> list[str]:
        """Return flags that skip the linters. In their own checks, old findings don't block."""
        known = {linter for pom in self.build.modules for linter in pom.linters} - {but}
        if "spotless" in known:
            # Its older versions have only a switch for each goal.
            known |= {"spotless.check", "spotless.apply"}
        return [f"-D{linter}.skip=true" for linter in sorted(known)]

    def _words(self, goals: Sequence[str], modules: Sequence[Pom]) -> list[str]:
        words = [*self._program, *goals, *extra_arguments(self.job.check)]
        # Many libraries sign in `verify`, with a key that only their release has.
        if "verify" in goals and any(map(_may_sign, self.build.modules)):
            words.append("-Dgpg.skip=true")
        is_part = len(modules) < len(self.build.modules)
        if not (is_part and self.build.exact) or any(pom.optional for pom in modules):
            return words
        folders = (os.path.relpath(pom.folder, self.build.folder) for pom in modules)
        return [*words, "--projects", ",".join(folders), "--also-make"]

    def _glob(self, pom: Pom, pattern: str) -> str:
        return f"{glob.escape(str(self.job.settings.root / pom.output))}/{pattern}"


def _may_sign(pom: Pom) -> bool:
    names = (each.text for document in pom.documents for each in document.iter("artifactId"))
    return pom.has_outside_parent or "maven-gpg-plugin" in names
