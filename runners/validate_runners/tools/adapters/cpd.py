"""PMD's copy and paste detector, which reads one language in a run."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence

from validate_core.api import (
    CheckError,
    Diagnostic,
    Evidence,
    Job,
    fingerprint,
    parse_xml,
    programs,
    read_bytes,
)
from validate_runners.common.tool_engine.adapter import Invocation, PlainAdapter
from validate_runners.tools.adapters.options import values_of
from validate_runners.tools.adapters.whole_run import place_of

_SUFFIXES = (
    "py:python java:java js:ecmascript ts:typescript cs:cs go:go rs:rust kt:kotlin rb:ruby "
    "php:php swift:swift scala:scala c:cpp cc:cpp cpp:cpp"
)
_LANGUAGES = dict(f".{pair}".split(":") for pair in _SUFFIXES.split())
_LARGEST_REPORT = 500_000_000
#: CPD has no default. This is the one of its Maven plugin.
_USUAL_TOKENS = "100"


class Cpd(PlainAdapter):
    is_bundled = False

    def cache_inputs(self, job: Job) -> Sequence[str]:
        return [_tokens(job)]

    def run(self, job: Job) -> Evidence:
        program, options = self.find_program(job), self.own_options(job)
        if not values_of(options, "--minimum-tokens"):
            options = (*options, f"--minimum-tokens={_tokens(job)}")
        found, read, exit_code = list[Diagnostic](), 0, 0
        for inputs in self._inputs(job, options):
            words = self.command_line(job, Invocation(program, (*options, *inputs)), ())
            report = self.report_path(job)
            # Through the shell, as conda-forge's launcher has no `#!` line.
            outcome = job.run(shlex.join(words), env=self.variables(job), stdout=report)
            if outcome.exit not in self.tool.exit_codes or not report.is_file():
                raise self.no_report(job, outcome, words)
            root = parse_xml(read_bytes(report, limit=_LARGEST_REPORT), report.name)
            read, exit_code = read + len(root.findall("file")), exit_code or outcome.exit
            for clone in root.iter("duplication"):
                sides = [(e.get("path", ""), int(e.get("line", 1))) for e in clone.iter("file")]
                found += _copies(job, sides, clone.get("lines"), clone.findtext("codefragment", ""))
        if not (read or job.settings.is_copy):
            raise CheckError("CPD compared no file", cause="code")
        shown = ["." if word.startswith("--file-list=/") else word for word in (*options, *inputs)]
        job.reproduce = job.from_root(shlex.join(["pmd", "cpd", *shown]))
        return Evidence(exit_code, diagnostics=tuple(found), examined=programs.plural(read))

    def _inputs(self, job: Job, options: Sequence[str]) -> Iterator[Sequence[str]]:
        """Yield the arguments of each run: the command's own, or each language's product code."""
        paths = self.relative_paths(job, shlex.split(job.check.options.get("paths", "")))
        if paths or values_of(options, "-d", "--dir", "--file-list"):
            yield paths
            return
        tree, by_language = job.settings.tree, defaultdict(list)
        for path in tree.under(job.check.cwd, *_LANGUAGES):
            if tree.role(path) == "product":
                by_language[_LANGUAGES[posixpath.splitext(path)[1]]].append(path)
        named = values_of(options, "-l", "--language")
        for language in named or by_language:
            listing = job.out / f"{language}.files"
            listing.write_text("".join(f"{job.settings.root / p}\n" for p in by_language[language]))
            yield (*([] if named else [f"--language={language}"]), f"--file-list={listing}")


def _tokens(job: Job) -> str:
    """Return the size that the check's row states in words, as in "CPD (80+ tokens)"."""
    path, _, line = (job.check.declared_at or "").rpartition(":")
    lines = job.settings.change.tree.read_source(path).split("\n") if line.isdecimal() else []
    stated = re.search(r"(\d+)\+?[ -]tokens?\b", "".join(lines[int(line or 1) - 1 :][:1]))
    return stated[1] if stated else _USUAL_TOKENS


def _copies(
    job: Job, sides: Sequence[tuple[str, int]], lines: str | None, code: str
) -> Iterator[Diagnostic]:
    """Yield a finding for each place but the original, which is an unchanged one if any is."""
    change = job.settings.change
    places = [place for side in sides if (place := place_of(job, *side))]
    places.sort(key=lambda place: place.line in change.changed_lines(place.path))
    for place in places[1:]:
        message = f"These {lines} lines are the same as {places[0]}"
        yield Diagnostic("clone", message, place, content=fingerprint(*code.split()))
