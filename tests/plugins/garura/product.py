"""The example product of the manual, in the shapes that the tests need."""

import json

import yaml

from tests.support import PROJECT

EXAMPLE = PROJECT / "docs/examples/garura-product"
BRANCH = "feature/512-split"
CONFIG = ".garura/core/config.yaml"
SPINE = ".garura/product/product-os/_spine.yaml"
SLICE = ".garura/product/product-os/money/slices/bills"
DOC = f"{SLICE}/epics/split-evenly.md"
LENS = f"{SLICE}/lens"
ISSUE = ".garura/project/issues/512"
KNOWLEDGE = ".garura/memory/knowledge"

_NESTED = {
    "plan.yaml": ("specs/implement/plan.yaml", None),
    "gates-results.yaml": ("evidence/implement/gates-results.yaml", "gates_results"),
    "verdict.yaml": ("evidence/implement/verdict.yaml", "verdict"),
    "piece-reports/split.yaml": ("evidence/implement/pieces/split.yaml", "piece_report"),
}
#: One test, which fails while `state.txt` says "broken".
_SUITE = """#!/bin/sh
failure=; grep -q broken state.txt && failure='<failure message="it is broken"/>'
echo "<testsuite><testcase name='works' classname='state'>$failure</testcase></testsuite>" >"$1"
[ -z "$failure" ]
"""
QUICK_CONFIG = """\
detect: false
checks:
  - check_id: unit
    class: tests
    command: ./suite {out}/junit.xml
    reports: ["{out}/junit.xml"]
"""


def example(layout="flat"):
    paths = (p for p in EXAMPLE.rglob("*") if p.is_file() and "__pycache__" not in p.parts)
    files = {path.relative_to(EXAMPLE).as_posix(): path.read_text() for path in paths}
    for flat, (nested, wrapper) in _NESTED.items() if layout == "nested" else ():
        record = yaml.safe_load(files.pop(f"{ISSUE}/{flat}"))
        files[f"{ISSUE}/{nested}"] = yaml.safe_dump({wrapper: record} if wrapper else record)
    return files


def quick(layout="flat", checks=""):
    """With a shell script for its tests, for where the round matters and the tools don't."""
    files = example(layout)
    del files[f"{LENS}/quality-gates.yaml"]
    return files | {
        SPINE: files[SPINE].replace("coverage at or above 80%", "every rule has a test"),
        f"{LENS}/quality.md": "## Gates\n\n| Dimension | Bar | How checked |\n|---|---|---|\n",
        f"{LENS}/measure.md": files[f"{LENS}/measure.md"].replace("at least 3", "at least 1"),
        f"{KNOWLEDGE}/technology/suite.md": "# suite\n\nOur own test script.\n",
        "validate.yaml": QUICK_CONFIG + checks,
        "suite": _SUITE,
        "state.txt": "fine\n",
    }


class Product:
    def __init__(self, repo):
        self.repo = repo
        self.run, self.write = repo.run, repo.write

    def edit(self, name, old, new):
        text = self.repo.read(name)
        assert old in text
        self.write({name: text.replace(old, new, 1).encode()})

    def send_back(self):
        """What the implement step does before another round, and launch after a failure."""
        self.edit(SPINE, f"status: {self.epic['status']}", "status: in_delivery")

    @property
    def epic(self):
        return yaml.safe_load(self.repo.read(SPINE))["epics"][0]

    def load(self, name):
        text = self.repo.read(f"{ISSUE}/{name}")
        return json.loads(text) if name.endswith(".json") else yaml.safe_load(text)

    def names(self, pattern):
        folder = self.repo.root / ISSUE
        return sorted(path.relative_to(folder).as_posix() for path in folder.glob(pattern))

    @property
    def records(self):
        return [name.rpartition("/")[2] for name in self.names("validate/status/verdict-*")]

    def evidence(self):
        """The front matter and the text of the newest evidence file."""
        text = self.repo.read(f"{ISSUE}/{self.names('evidence/validate/*.md')[-1]}")
        _, front, body = text.split("---\n", 2)
        return yaml.safe_load(front), body
