"""What went wrong in a run of Maven, other than what its reports hold."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from validate_core.api import Evidence, Fault, Job, Location, ProcessResult
from validate_runners.common.builds.modules import Build
from validate_runners.java import failures
from validate_runners.java.poms import Pom

_GOAL_FAILED = re.compile(r"\[ERROR\] (Failed to execute goal|Plugin \S+ or one of its)")
_HELP = re.compile(r"\[ERROR\] (-> \[Help|To see the full|Re-run Maven)|\[INFO\]")
_SUMMARY = re.compile(r"\[INFO\] BUILD (SUCCESS|FAILURE)")
_CLOCK = re.compile(r"^\d[\d:.,T -]* (?=\[)")
_PROJECT = re.compile(r" on project ([\w.-]+):")
_BAD_POM = re.compile(
    r"\[(?:ERROR|FATAL)\] +(?P<message>\S.*?) @ .*?line (?P<line>\d+), column \d+"
)
_POM_FILE = re.compile(r"The project .*\((/.*\.xml)\) has \d+ error")
#: Failures that the reports describe in more detail.
_REPORTED = re.compile(
    r"There (are|were) test failures|You have \d+ (Checkstyle|PMD) violation|PMD \S+ has found"
    r"|Failed during checkstyle execution: There (is|are) \d+ error|failed with \d+ bugs and 0 err"
)
#: Surefire only logs these where test failures are ignored, and its reports leave them out.
_INTERRUPTED = re.compile(
    r"\[ERROR\].*(The forked VM terminated without|There was a timeout|There was an error in the "
    r"forked process|Error occurred in starting fork)"
)
_CRASHED = re.compile(r"\[ERROR\] ([\w$]+(?:\.[\w$]+)*)$")


def build_failures(job: Job, build: Build[Pom], outcome: ProcessResult) -> Evidence:
    # Keep Maven's own lines and a compiler's indented details, not what tests print.
    lines = [line for line in _lines(outcome) if line.startswith(("[", " "))]
    summary = max((n for n, line in enumerate(lines) if _SUMMARY.match(line)), default=0)
    found = Evidence(errors=tuple(_interrupted_tests(job, lines)))
    failed = list(failures.blocks(lines[summary:], _GOAL_FAILED, _HELP))
    compiling = [block for block in failed if re.search(r"[Cc]ompil", block.partition("\n")[0])]
    cited = failures.compile_errors(job, lines) if compiling else []
    found += Evidence(faults=tuple(cited))
    files = {pom.name: pom.file for pom in build.modules}
    for block in failed:
        if _REPORTED.search(block) or _INTERRUPTED.search(block) or (cited and block in compiling):
            continue
        project = _PROJECT.search(block)
        file = files.get(project[1]) if project else None
        message = re.sub(r"(?m)^\[ERROR\] ?| -> \[Help \d+\]", "", block)
        found += failures.failure(message, Location(file) if file else None)
    if outcome.exit and not failed:
        found += _startup_failures(lines, outcome)
    return found


def built_modules(outcome: ProcessResult) -> set[str]:
    """Return the artifactIds of the modules that Maven built."""
    steps = (re.match(r"\[INFO\] --- .* @ (\S+) ---", line) for line in _lines(outcome))
    return {step[1] for step in steps if step}


def _lines(outcome: ProcessResult) -> Iterator[str]:
    """Yield the log's lines, without the timestamps that CI often has Maven print."""
    return (_CLOCK.sub("", line) for line in outcome.lines())


def _interrupted_tests(job: Job, lines: Sequence[str]) -> Iterator[Fault]:
    if not (error := next(filter(None, map(_INTERRUPTED.match, lines)), None)):
        return
    after = (lines[n + 1] for n, line in enumerate(lines[:-1]) if line.endswith("Crashed tests:"))
    classes = dict.fromkeys(found[1] for found in map(_CRASHED.match, after) if found)
    message = "the tests did not run to their end: " + error.string[error.start(1) :][:200]
    for name in classes:
        path = job.places.path(name.partition("$")[0].replace(".", "/") + ".java")
        yield Fault(f"{message} (in {name})", Location(path) if path else None)
    if not classes:
        following = lines[lines.index(error.string) + 1 :][:1]
        yield Fault("\n".join([message, *following]))


def _startup_failures(lines: Sequence[str], outcome: ProcessResult) -> Evidence:
    found, file = Evidence(), None
    for line in lines:
        if named := _POM_FILE.search(line):
            file = named[1]
        elif file and (bad := _BAD_POM.match(line)):
            found += failures.failure(bad["message"], Location(file, int(bad["line"])))
    if found.faults or found.errors:
        return found
    errors = [line.removeprefix("[ERROR]").strip() for line in lines if line.startswith("[ERROR]")]
    if not errors:
        return failures.never_started(outcome)
    return failures.failure("\n".join(filter(None, errors[:4])), Location(file) if file else None)
