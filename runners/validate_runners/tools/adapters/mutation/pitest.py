"""PIT, under Maven or Gradle."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from validate_core.api import (
    CheckError,
    Evidence,
    Job,
    ProcessResult,
    Tree,
    folder_of,
    is_within,
    join_path,
)
from validate_runners.common.tool_engine.adapter import Invocation
from validate_runners.tools.adapters.mutation.tester import MutationTester

_GRADLE_FILES = ("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")
_PLUGIN = re.compile(r"<artifactId>\s*pitest-maven\s*<|info\.solidsoft\.pitest|plugins\.pitest")
_FORMATS = re.compile(rb"<outputFormats>.*?</outputFormats>", re.DOTALL)
_PROFILE = re.compile(r"<profile>.*?</profile>", re.DOTALL)
_GRADLE_SETUP = """\
gradle.projectsEvaluated {
    gradle.rootProject.allprojects {
        it.extensions.findByName('pitest')?.outputFormats?.set(['XML'])
    }
}
"""


class Pitest(MutationTester):
    own_limit = r"(Mutation|Test strength|Line coverage)[\w ()%/]* is below threshold of \d+"

    def setups(self, tree: Tree) -> Iterable[str]:
        """A module is built from the outermost build file above it."""
        builds = tree.named("pom.xml", *_GRADLE_FILES)
        using = [path for path in builds if _PLUGIN.search(tree.read_source(path))]
        return (path for path in builds if any(is_within(each, folder_of(path)) for each in using))

    def program_names(self, job: Job) -> Sequence[str]:
        name = "mvn" if _is_maven(job) else "gradle"
        return (f"./{name}w",) if _has(job, f"{name}w") else (name,)

    def typed(self, job: Job) -> Sequence[str]:
        goals = self.tool.command[1:3] if _is_maven(job) else ("pitest",)
        return (*self.program_names(job), *goals)

    def prepare(self, job: Job) -> None:
        """A pom's own list of formats wins over the command line's."""
        for path in job.settings.tree.under(job.check.cwd, "pom.xml"):
            pom = job.settings.root / path
            if b"pitest" in (text := pom.read_bytes()) and not pom.is_symlink():
                pom.write_bytes(_FORMATS.sub(b"<outputFormats><a>XML</a></outputFormats>", text))

    def command_line(self, job: Job, invocation: Invocation, names: Sequence[str]) -> list[str]:
        if _is_maven(job):
            options = (*invocation.options, *_profile(job, invocation.options))
            return super().command_line(job, invocation._replace(options=options), names)
        script = job.out / "pitest.init.gradle"
        script.write_text(_GRADLE_SETUP)
        fixed = ("--init-script", str(script), "--rerun-tasks", "--continue", "--no-daemon")
        return [invocation.program, "pitest", *invocation.options, *fixed]

    def reports(self, job: Job) -> Sequence[str]:
        return ("**/mutations.xml",)

    def read(self, job: Job, outcome: ProcessResult, written: Sequence[Path]) -> Evidence:
        """One module's missed limit must not pass for the reason why another has no report."""
        lines = list(outcome.lines()) if outcome.exit else []
        failed = sum(bool(re.search(r" (FAILURE \[|SKIPPED$)|^> Task .* FAILED", t)) for t in lines)
        if failed > len({line for line in lines if re.search(self.own_limit, line)}):
            raise CheckError(f"PIT did not reach every module\n{outcome.tail()}", cause="code")
        return super().read(job, outcome, written)


def _profile(job: Job, options: Sequence[str]) -> list[str]:
    """Return the option for the profile that holds PIT, as it would run without its settings."""
    pom = job.settings.tree.read_source(join_path(job.check.cwd, "pom.xml"))
    if any(word.startswith("-P") for word in options) or _PLUGIN.search(_PROFILE.sub("", pom)):
        return []
    ids = (
        re.search(r"<id>([^<]+)", each) for each in _PROFILE.findall(pom) if _PLUGIN.search(each)
    )
    return [f"-P{each[1].strip()}" for each in ids if each][:1]


def _is_maven(job: Job) -> bool:
    return _has(job, "pom.xml") or not any(_has(job, name) for name in _GRADLE_FILES)


def _has(job: Job, name: str) -> bool:
    return join_path(job.check.cwd, name) in job.settings.tree
