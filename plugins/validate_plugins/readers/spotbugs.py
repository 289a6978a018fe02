"""The XML of SpotBugs and FindBugs, and the variant that their Maven plugin writes."""

from __future__ import annotations

from xml.etree.ElementTree import Element

from validate_core.api import Diagnostic, Evidence, Fault, Location
from validate_plugins.readers.values import make_location, optional_number


def read(root: Element) -> Evidence:
    classes = {bug: file.get("classname", "") for file in root.iter("file") for bug in file}
    problems = [
        (error.findtext("ErrorMessage") or error.text or "").strip()
        for error in (*root.iterfind("Errors/Error"), *root.iter("AnalysisError"))
    ]
    if not problems and any(
        optional_number(errors.get("errors")) for errors in root.iter("Errors")
    ):
        problems = ["its report counts errors of analysis"]
    claimed = sum(
        optional_number(summary.get("total_bugs")) for summary in root.iter("FindBugsSummary")
    )
    if claimed and root.find(".//BugInstance") is None:
        problems.append(f"its summary counts {claimed:g} bugs, but it lists none")
    # Safe: these are libraries. SpotBugs still analyses each class of the project.
    missing = [(name.text or "").strip() for name in root.iter("MissingClass")]
    note = Fault(f"SpotBugs lacked {len(missing)} classes, such as {', '.join(missing[:3])}")
    return Evidence(
        diagnostics=tuple(
            _diagnostic(bug, classes.get(bug, "")) for bug in root.iter("BugInstance")
        ),
        errors=tuple(Fault(f"SpotBugs could not finish: {text}") for text in problems),
        notes=(note,) if missing else (),
    )


def _diagnostic(bug: Element, owner: str) -> Diagnostic:
    kind = bug.get("type") or "spotbugs"
    member = next((m for tag in ("Method", "Field") for m in bug.iterfind(tag)), None)
    where = f" in {member.get('classname')}.{member.get('name')}" if member is not None else ""
    message = bug.findtext("LongMessage") or bug.findtext("ShortMessage") or bug.get("message")
    return Diagnostic(
        kind,
        (message or kind + where).strip(),
        _place(bug) or make_location(_source_of(owner), bug.get("lineNumber")),
        "error" if bug.get("priority") in ("1", "High") else "warning",
    )


def _place(bug: Element) -> Location | None:
    """Return the bug's own line, else that of its method, field or class."""
    candidates: list[Element] = []
    for query in ("SourceLine[@primary='true']", "SourceLine", "Method/*", "Field/*", "Class/*"):
        candidates += [line for line in bug.iterfind(query) if line.tag == "SourceLine"]
    for line in [line for line in candidates if optional_number(line.get("start"))] + candidates:
        if path := line.get("sourcepath") or _source_of(line.get("classname", "")):
            return make_location(path, line.get("start"))
    return None


def _source_of(class_name: str) -> str:
    return class_name and class_name.partition("$")[0].replace(".", "/") + ".java"
