"""A test step's command line: the project's own, less what hides results, plus our reporter."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from validate_runners.node import argv
from validate_runners.node.launch import quoted
from validate_runners.node.scripts import COVERAGE_WRAPPERS, ScriptStep, program_name

OBSERVERS = Path(__file__).with_name("observers")


@dataclass(frozen=True)
class Framework:
    #: Options that watch, rewrite snapshots, narrow by git or report elsewhere are dropped.
    #: Those in `valued` take a value.
    flags: str
    valued: str
    ours: Sequence[str]
    #: Options that are kept, and whose value must not be taken for a file.
    settings: str = ""
    #: The option that picks tests by name.
    name_filter: str = "-t"
    #: What overrules settings that measure coverage.
    no_coverage: Sequence[str] = ()


FRAMEWORKS = {
    "jest": Framework(
        "--watch --watchAll -u --updateSnapshot --update-snapshot -o --onlyChanged --lastCommit -f"
        " --onlyFailures --json --ci --no-ci --listTests",
        "--reporters --outputFile --changedSince --coverageDirectory --testFailureExitCode",
        [
            *("--ci", "--testLocationInResults", "--reporters=default"),
            f"--reporters={OBSERVERS / 'jest.cjs'}",
        ],
        "-c --config --env -w --maxWorkers --testTimeout --rootDir --testEnvironment",
        no_coverage=["--coverage=false"],
    ),
    "vitest": Framework(
        "--watch -w --ui --open --run --allowOnly",
        "--reporter --outputFile --outputFile.junit --outputFile.json --changed"
        " --coverage.reportsDirectory",
        [
            *("--run", "--allowOnly=false", "--reporter=default"),
            f"--reporter={OBSERVERS / 'vitest.mjs'}",
        ],
        "-c --config -r --root --dir --environment --project --mode --pool --maxWorkers",
        no_coverage=["--coverage.enabled=false"],
    ),
    "mocha": Framework(
        "--watch -w --no-forbid-only --dry-run --pass-on-failing-test-suite",
        "--reporter -R --reporter-option --reporter-options -O",
        [
            # A .mocharc may set these too. A dry run reports every test as passed.
            *("--forbid-only", "--no-dry-run", "--no-watch", "--no-bail"),
            *("--reporter", str(OBSERVERS / "mocha.cjs")),
        ],
        name_filter="--grep",
    ),
    "node-test": Framework(
        "--watch --test-only --test-update-snapshots",
        "--test-reporter --test-reporter-destination",
        [
            f"--require={OBSERVERS / 'node-file.cjs'}",
            *("--test-reporter=spec", "--test-reporter-destination=stdout"),
            f"--test-reporter={OBSERVERS / 'node-test.cjs'}",
            "--test-reporter-destination=stderr",
        ],
        name_filter="--test-name-pattern",
    ),
    "ava": Framework("--watch -w -u --update-snapshots -t --tap -v --verbose", "", ["--tap"]),
    "tape": Framework("", "", []),
}
#: These print TAP; the others write our journal.
TAP = ("ava", "tape")


@dataclass(frozen=True)
class FrameworkCommand:
    """A test step's words, split where the framework's arguments begin."""

    framework: str
    head: tuple[str, ...]
    arguments: tuple[str, ...]

    @classmethod
    def of(cls, step: ScriptStep) -> FrameworkCommand:
        known = FRAMEWORKS[step.framework]
        words = _without_bail(step.words[step.start :])
        words = argv.without(words, known.flags.split(), known.valued.split())
        if step.framework == "vitest":
            words = words[1:] if words[:1] in (["run"], ["watch"], ["dev"]) else words
            words = _without_update(words)
        return cls(step.framework, step.words[: step.start], tuple(w for w in words if w != "--"))

    @property
    def selects_files(self) -> bool:
        """Whether the project chooses files here, so that naming more would widen the run."""
        return bool(argv.operands(self.arguments, FRAMEWORKS[self.framework].settings.split()))

    @property
    def wrapper(self) -> int | None:
        """Where the project's coverage wrapper stands."""
        names = map(program_name, self.head)
        return next((i for i, name in enumerate(names) if name in COVERAGE_WRAPPERS), None)

    def with_arguments(self, *words: str | Path) -> FrameworkCommand:
        """Node takes its own options only before the files."""
        if self.framework == "node-test":
            return replace(self, head=(*self.head, *quoted(*words)))
        return replace(self, arguments=(*self.arguments, *quoted(*words)))

    def without_arguments(self, *flags: str, valued: Sequence[str] = ()) -> FrameworkCommand:
        return replace(self, arguments=tuple(argv.without(self.arguments, flags, valued)))

    def with_reporter(self) -> list[str]:
        call = self.with_arguments(*FRAMEWORKS[self.framework].ours)
        return [*call.head, *call.arguments]

    def only_related(self, files: Sequence[str]) -> FrameworkCommand:
        """Only the tests that import one of `files`, for jest or vitest."""
        if self.framework == "jest":
            return self.with_arguments("--findRelatedTests", *files)
        return replace(self, arguments=("related", *quoted(*files), *self.arguments))

    def for_single_test(self, file: str, titles: Sequence[str]) -> list[str]:
        """The words that run one test, or with no `titles` one file."""
        call = self._without_thresholds()
        if self.framework == "vitest":
            call = replace(call, head=(*call.head, "run"))
        if self.framework in ("jest", "vitest") and not self.selects_files:
            pattern = escaped(file) if re.search(r"[][()+$]", file) else file
            named = quoted(pattern if self.framework == "jest" else file)
            call = replace(call, arguments=(*named, *call.arguments))
        if titles and self.framework not in TAP:
            # Node matches each title alone, and runs a subtest only with its parent.
            names = titles if self.framework == "node-test" else [" ".join(titles)]
            option = FRAMEWORKS[self.framework].name_filter
            call = call.with_arguments(
                *(word for name in names for word in (option, escaped(name)))
            )
        call = call.with_arguments(*FRAMEWORKS[self.framework].no_coverage)
        return [*call.head, *call.arguments]

    def _without_thresholds(self) -> FrameworkCommand:
        """One test can't reach the coverage that the project asks of the whole suite."""
        floors = [f"--test-coverage-{unit}" for unit in ("lines", "branches", "functions")]
        switches = ("--coverage", "--no-coverage", "--collectCoverage", "--coverage.enabled")
        call = self.without_arguments(*switches, valued=floors)
        head = argv.without(self.head, (), floors)
        if (at := self.wrapper) is not None:
            rest = argv.without(head[at + 1 :], ("--check-coverage", "--100"), ())
            # c8's `100`, which its settings may hold, switches the check back on.
            off = ["--check-coverage=false", *["--100=false"] * (program_name(head[at]) == "c8")]
            head = [*head[: at + 1], *off, *rest]
        return replace(call, head=tuple(head))


def _without_bail(words: Sequence[str]) -> list[str]:
    """Stopping at the first failure would cut short both the report and the coverage."""
    bails = {i for i, word in enumerate(words) if re.fullmatch(r"(-b|--bail)(=\w+)?", word)}
    counts = {i for i, word in enumerate(words) if i - 1 in bails and word.isdigit()}
    return [word for i, word in enumerate(words) if i not in bails | counts]


def _without_update(words: Sequence[str]) -> list[str]:
    """What follows vitest's `-u` is its value or a file."""
    flags = {i for i, word in enumerate(words) if re.fullmatch(r"(-u|--update)(=\w+)?", word)}
    values = {
        i for i, word in enumerate(words) if i - 1 in flags and word in ("all", "new", "none")
    }
    return [word for i, word in enumerate(words) if i not in flags | values]


def escaped(text: str) -> str:
    """`text` as a JavaScript pattern that can't be taken for an option."""
    pattern = re.sub(r"[][\\^$.*+?(){}|]", r"\\\g<0>", text)
    return f"[{pattern[0]}]{pattern[1:]}" if pattern.startswith(("-", "/")) else pattern
