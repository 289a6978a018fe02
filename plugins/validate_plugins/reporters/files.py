"""Each report file, and the module that writes it."""

from __future__ import annotations

from pathlib import Path
from types import ModuleType

from validate_core.api import Reporter, Run, lazy_imports

with lazy_imports():
    from validate_plugins.reporters import codequality, junit, markdown, page, record, sarif


class FileReporter(Reporter):
    def __init__(self, name: str, module: ModuleType) -> None:
        self.name = name
        self._module = module

    def report(self, run: Run, root: Path, out: Path) -> None:
        self._module.write(run, root, out / self.name)


REPORTERS = (
    FileReporter("report.yaml", record),
    FileReporter("report.md", markdown),
    FileReporter("report.sarif", sarif),
    FileReporter("report.junit.xml", junit),
    FileReporter("report.codequality.json", codequality),
    FileReporter("report.html", page),
)
