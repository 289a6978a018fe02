"""PIT's mutations.xml."""

from __future__ import annotations

from xml.etree.ElementTree import Element

from validate_core.api import Evidence, Sample
from validate_plugins.readers import mutants
from validate_plugins.readers.values import make_location

_UNTRIED = ("NOT_STARTED", "STARTED")


def read(root: Element) -> Evidence:
    listed = root.findall("mutation")
    untried = sum(each.get("status") in _UNTRIED for each in listed)
    return mutants.evidence([_mutant(each) for each in listed], untried)


def _mutant(mutation: Element) -> Sample:
    package = mutation.findtext("mutatedClass", "").split(".")[:-1]
    path = "/".join([*package, mutation.findtext("sourceFile", "")])
    return mutants.mutant(
        make_location(path, mutation.findtext("lineNumber")),
        mutation.findtext("description", ""),
        "no test ran it" if mutation.get("status") == "NO_COVERAGE" else "survived",
        is_detected=mutation.get("detected") == "true",
    )
