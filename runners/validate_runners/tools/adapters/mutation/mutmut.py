"""mutmut 3, which keeps each mutant's exit code in a file beside the mutated source."""

from __future__ import annotations

import glob
import re
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from validate_core.api import (
    CheckError,
    Evidence,
    Job,
    Location,
    ProcessResult,
    Sample,
    Tree,
    join_path,
    programs,
    settings,
)
from validate_runners.tools.adapters.mutation.tester import MEASURE, MutationTester

#: By exit code. As in mutmut's own badge, only kills and timeouts count for the score.
_DETECTED = (1, 3, 24, -24, 36, 152, 255)
_OUTCOMES = {0: "survived", 5: "no test ran it", 33: "no test ran it", 37: "only types caught it"}
_SKIPPED, _INTERRUPTED = 34, 2
_REQUIRED = re.compile(r"""(?m)(^|["'])mutmut\b""")


class Mutmut(MutationTester):
    def setups(self, tree: Tree) -> Iterable[str]:
        manifests = tree.named("pyproject.toml", "*requirements*.txt")
        return (path for path in manifests if _REQUIRED.search(tree.read_source(path)))

    def prepare(self, job: Job) -> None:
        """It would keep the results of an earlier run, though the tests have changed."""
        shutil.rmtree(_work_folder(job), ignore_errors=True)

    def reports(self, job: Job) -> Sequence[str]:
        return (f"{glob.escape(str(_work_folder(job)))}/**/*.py.meta",)

    def read(self, job: Job, outcome: ProcessResult, written: Sequence[Path]) -> Evidence:
        if not written:
            raise CheckError(f"mutmut left no results; it must be version 3\n{outcome.tail()}")
        return Evidence(samples=tuple(s for path in written for s in self._mutants(job, path)))

    def _mutants(self, job: Job, meta: Path) -> Iterable[Sample]:
        name = meta.relative_to(_work_folder(job)).with_suffix("").as_posix()
        path, results = join_path(job.check.cwd, name), programs.read_json_report(meta)
        if not (isinstance(results, dict) and "exit_code_by_key" in results):
            raise CheckError(f"mutmut's results for {path} can't be read")
        spans = settings.table(results, "source_span_by_key")
        for key, code in settings.table(results, "exit_code_by_key").items():
            # A command that names mutants leaves the others untried.
            if code == _SKIPPED or (code is None and self.operands(job)):
                continue
            if code in (None, _INTERRUPTED):
                raise CheckError(f"mutmut did not finish: {key} is untried")
            said = f"{_OUTCOMES.get(code, f'ended with exit {code}')}: `mutmut show {key}`"
            line = spans[key][0] if key in spans else _line_of(job, path, key)
            is_detected = code in _DETECTED
            yield Sample(
                MEASURE, int(is_detected), Location(path, line), "" if is_detected else said, 1
            )


def _work_folder(job: Job) -> Path:
    tree, folder = job.settings.tree, job.check.cwd
    own = settings.read_toml(tree, join_path(folder, "pyproject.toml"), "tool", "mutmut")
    own = own or settings.read_ini(tree, join_path(folder, "setup.cfg")).get("mutmut", {})
    path = (job.cwd / str(own.get("mutants_dir", "mutants"))).resolve()
    if job.cwd.resolve() not in path.parents:
        raise CheckError("mutmut's `mutants_dir` must be a folder in the project", cause="code")
    return path


def _line_of(job: Job, path: str, key: str) -> int | None:
    """Older versions give no line, so cite the function: `x_add` or `xǁCartǁadd`."""
    mangled = key.rpartition("__mutmut_")[0].rpartition(".")[2]
    names = mangled.split("ǁ")[1:] or [mangled.removeprefix("x_")]
    lines = enumerate(job.settings.tree.read_source(path).split("\n"), 1)
    found = None
    for name in names:
        starts = re.compile(rf"\s*(class|(async )?def) {re.escape(name)}\b").match
        found = next((number for number, line in lines if starts(line)), None)
    return found
