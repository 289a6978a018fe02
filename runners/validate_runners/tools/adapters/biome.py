"""Biome, which reports lint findings and badly formatted files in one run."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from validate_core.api import Check, Job, PlanContext, join_path, lazy_imports
from validate_runners.common.tool_engine.adapter import Batch, Invocation, PlainAdapter
from validate_runners.common.tool_engine.formatter import Formatter
from validate_runners.tools.adapters.options import values_of
from validate_runners.tools.adapters.verdicts import as_the_tool_judges

with lazy_imports():
    import urllib.parse

#: The options of `biome check` that `biome format` needs to come to the same text.
_LAYOUT_OPTIONS = ("--config-path", "--indent-style", "--indent-width", "--line-width")


class Biome(PlainAdapter):
    def detect(self, context: PlanContext) -> Iterator[Check]:
        """Make no guess for a project whose scripts use only its linter or its formatter."""
        for check in super().detect(context):
            manifest = context.tree.read_source(join_path(check.cwd, "package.json"))
            used = set(re.findall(r"\bbiome (check|ci|lint|format)\b", manifest))
            if check.origin or not used or used & {"check", "ci"}:
                yield check

    def run_batch(self, job: Job, invocation: Invocation, names: Sequence[str]) -> Batch:
        batch = super().run_batch(job, invocation, names)
        found, unformatted = [], []
        # It reports a syntax error once for each of its parts.
        for each in dict.fromkeys(batch.evidence.diagnostics or ()):
            if each.rule == "format" and each.place:
                unformatted.append(each.place.path)
            else:
                found.append(replace(each, message=urllib.parse.unquote(each.message)))
        unparsed = {each.place.path for each in found if each.rule == "parse" and each.place}
        options = invocation.options
        layout = tuple(f"{name}={v}" for name in _LAYOUT_OPTIONS for v in values_of(options, name))
        printer = invocation._replace(options=layout)
        paths = (path for path in unformatted if path not in unparsed)
        found += _Printer(self).from_files(job, printer, paths)
        evidence = replace(batch.evidence, diagnostics=tuple(found))
        return as_the_tool_judges(self.tool, invocation, Batch(evidence, batch.read))


class _Printer(Formatter):
    def __init__(self, biome: Biome) -> None:
        super().__init__(biome.tool)
        self._biome = biome

    def variables(self, job: Job) -> dict[str, str | None]:
        return self._biome.variables(job)
