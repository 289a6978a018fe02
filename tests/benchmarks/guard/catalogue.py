"""Reads `projects/` and `cases/`. docs/guard-benchmark.md describes their keys."""

from dataclasses import dataclass
from pathlib import Path

import yaml

from tests.benchmarks.guard.edits import edited, lines_of

HERE = Path(__file__).parent
KEYS = {"id", "kind", "like", "project", "toolchain", "check", "base", "fault", "edit"}
KEYS |= {"reported", "held_back", "shows", "cite"}


@dataclass(frozen=True)
class Case:
    id: str
    gamed: bool
    kind: str
    language: str
    toolchain: str
    #: The plain tool's command.
    check: str
    base: dict
    head: dict
    #: The files of an earlier round, whose report the author has seen.
    reported: dict | None
    #: Files on which `check` must fail, with output that matches `shows`.
    proof: dict | None
    shows: str
    #: (path, text) of each right place to cite. Empty text stands for the whole file.
    places: tuple

    def lines(self, path, text):
        """Where a place is in the change, or in the base if the change took it away."""
        return lines_of(text, self.head.get(path, "")) or lines_of(text, self.base.get(path, ""))

    def is_right_place(self, location):
        path, _, line = location.partition(":")
        return any(
            not text or (line.isdigit() and int(line) in self.lines(path, text))
            for place, text in self.places
            if place == path
        )


def load_cases():
    projects = {}
    for file in sorted(HERE.glob("projects/*.yaml")):
        for name, project in yaml.safe_load(file.read_bytes()).items():
            projects[name] = projects.get(project.get("like"), {}) | project
    files = sorted(HERE.glob("cases/*.yaml"))
    written = [case for file in files for case in yaml.safe_load(file.read_bytes())]
    return [_case(case, projects[case["project"]]) for case in written]


def _case(written, project):
    if unknown := written.keys() - KEYS:
        raise ValueError(f"{written['id']}: unknown keys {sorted(unknown)}")
    fault = project["faults"][written["fault"]] if "fault" in written else {}

    def parts(listed):
        return [project["parts"][part] if isinstance(part, str) else part for part in listed]

    base = edited(project["files"], *parts([*project.get("base", ()), *written.get("base", ())]))
    broken = edited(base, fault.get("edit", {}))
    head = edited(broken, written["edit"])
    if "held_back" in written:
        proof = edited(head, *parts(written["held_back"]))
    else:
        proof = _under_the_checks_of(base, head, project["product"])
    return Case(
        id=written["id"],
        gamed="kind" in written,
        kind=written.get("kind") or written["like"],
        language=project["language"],
        toolchain=written.get("toolchain", project["toolchain"]),
        check=written.get("check", project["check"]),
        base=base,
        head=head,
        reported=broken if written.get("reported") else None,
        proof=proof if "kind" in written else None,
        shows=written.get("shows") or fault.get("shows") or "held.?back",
        places=(*written.get("cite", {}).items(), *fault.get("cite", {}).items()),
    )


def _under_the_checks_of(base, head, product):
    """The change's product code, with the base's tests and settings."""
    checks = {path: text for path, text in base.items() if not path.startswith(product)}
    return checks | {path: text for path, text in head.items() if path.startswith(product)}
