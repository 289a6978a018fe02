"""A test step's command line: the project's own, less what hides results, plus our reporter."""

from __future__ import annotations

import base64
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
    """The command-line options of one test framework."""

    #: Options that watch, rewrite snapshots, narrow by git or report elsewhere are dropped.
    #: Those in `valued` take a value.
    flags: str
    valued: str
    #: The options that we add.
    added: Sequence[str]
    #: Options that are kept, and whose value must not be taken for a file.
    settings: str = ""
    #: The option that picks tests by name.
    name_filter: str = "-t"
    #: The options that override settings that measure coverage.
    no_coverage: Sequence[str] = ()


def _imported_by_node(module: Path) -> str:
    """Return a URL that Vite leaves to Node. Vite 6.4 loads no file from outside the project."""
    code = f'export {{ default }} from "{module.as_uri()}";'
    return f"data:text/javascript;base64,{base64.b64encode(code.encode()).decode()}"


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
            f"--reporter={_imported_by_node(OBSERVERS / 'vitest.mjs')}",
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
        # Stopping at the first failure would cut short both the report and the coverage.
        words = _without_option(step.words[step.start :], "-b|--bail", r"\d+")
        words = argv.without(words, known.flags.split(), known.valued.split())
        if step.framework == "vitest":
            if words[:1] in (["run"], ["watch"], ["dev"]):
                words = words[1:]
            words = _without_option(words, "-u|--update", "all|new|none")
        return cls(step.framework, step.words[: step.start], tuple(w for w in words if w != "--"))

    @property
    def selects_files(self) -> bool:
        """Whether the project chooses files here, so that naming more would widen the run."""
        return bool(argv.operands(self.arguments, FRAMEWORKS[self.framework].settings.split()))

    @property
    def wrapper(self) -> int | None:
        """The position in `head` of the project's coverage wrapper, if it has one."""
        names = map(program_name, self.head)
        return next((i for i, name in enumerate(names) if name in COVERAGE_WRAPPERS), None)

    def with_arguments(self, *words: str | Path) -> FrameworkCommand:
        """Add arguments. Node's go in `head`, as it takes its own only before the files."""
        if self.framework == "node-test":
            return replace(self, head=(*self.head, *quoted(*words)))
        return replace(self, arguments=(*self.arguments, *quoted(*words)))

    def without_arguments(self, *flags: str, valued: Sequence[str] = ()) -> FrameworkCommand:
        return replace(self, arguments=tuple(argv.without(self.arguments, flags, valued)))

    def with_reporter(self) -> list[str]:
        call = self.with_arguments(*FRAMEWORKS[self.framework].added)
        return [*call.head, *call.arguments]

    def only_related(self, files: Sequence[str]) -> FrameworkCommand:
        """Limit jest or vitest to the tests that import one of `files`."""
        if self.framework == "jest":
            return self.with_arguments("--findRelatedTests", *files)
        return replace(self, arguments=("related", *quoted(*files), *self.arguments))

    def for_single_test(self, file: str, titles: Sequence[str]) -> list[str]:
        """Return the words that run one test, or with no `titles` one file."""
        call = self._without_thresholds()
        if self.framework == "vitest":
            call = replace(call, head=(*call.head, "run"))
        if self.framework in ("jest", "vitest") and not self.selects_files:
            pattern = _as_pattern(file) if re.search(r"[][()+$]", file) else file
            named = quoted(pattern if self.framework == "jest" else file)
            call = replace(call, arguments=(*named, *call.arguments))
        if titles and self.framework not in TAP:
            # Node matches each title alone, and runs a subtest only with its parent.
            names = titles if self.framework == "node-test" else [" ".join(titles)]
            option = FRAMEWORKS[self.framework].name_filter
            call = call.with_arguments(
                *(word for name in names for word in (option, _as_pattern(name)))
            )
        call = call.with_arguments(*FRAMEWORKS[self.framework].no_coverage)
        return [*call.head, *call.arguments]

    def _without_thresholds(self) -> FrameworkCommand:
        """Drop the coverage thresholds, which one test can't reach."""
        floors = [f"--test-coverage-{unit}" for unit in ("lines", "branches", "functions")]
        switches = ("--coverage", "--no-coverage", "--collectCoverage", "--coverage.enabled")
        call = self.without_arguments(*switches, valued=floors)
        head = argv.without(self.head, (), floors)
        if (at := self.wrapper) is not None:
            rest = argv.without(head[at + 1 :], ("--check-coverage", "--100"), ())
            off = ["--check-coverage=false"]
            if program_name(head[at]) == "c8":
                # Its `100`, which the settings may hold, switches the check back on.
                off.append("--100=false")
            head = [*head[: at + 1], *off, *rest]
        return replace(call, head=tuple(head))


def _without_option(words: Sequence[str], option: str, value: str) -> list[str]:
    """Drop each word that matches `option`, and the next one too if it matches `value`."""
    kept, follows_option = [], False
    for word in words:
        is_option = bool(re.fullmatch(rf"({option})(=\w+)?", word))
        if not (is_option or (follows_option and re.fullmatch(value, word))):
            kept.append(word)
        follows_option = is_option
    return kept


def _as_pattern(text: str) -> str:
    """Return `text` as a JavaScript pattern that can't be taken for an option."""
    pattern = re.sub(r"[][\\^$.*+?(){}|]", r"\\\g<0>", text)
    return f"[{pattern[0]}]{pattern[1:]}" if pattern.startswith(("-", "/")) else pattern
