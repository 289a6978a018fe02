"""Each report file, and the module that writes it."""

from __future__ import annotations

import importlib
from pathlib import Path

from validate_core.api import Reporter, Run


class FileReporter(Reporter):
    def __init__(self, name: str, module: str) -> None:
        self.name = name
        self._module = module

    def report(self, run: Run, root: Path, out: Path) -> None:
        importlib.import_module(f"{__package__}.{self._module}").write(run, root, out / self.name)


REPORTERS = (
    FileReporter("report.yaml", "record"),
    FileReporter("report.md", "markdown"),
    FileReporter("report.sarif", "sarif"),
    FileReporter("report.junit.xml", "junit"),
    FileReporter("report.codequality.json", "codequality"),
    FileReporter("report.html", "page"),
)
