"""Code that semgrep could not parse: broken, or valid in a syntax newer than its grammar."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from validate_core.api import Diagnostic, Job, Location, syntax

_PARSE_ERRORS = ("PartialParsing", "Syntax error", "Lexical error", "Other syntax error")
# What our rules look for, by name alone.
_RISKY = re.compile(
    r"(?<![\w.])(eval|exec|Function)\s*\(|\.(exec|execute|query|system|popen)\s*\(|\bexecSync\b"
    r"|\bshell\s*[=:]|\bpickle\.load|\byaml\.(unsafe_)?load\b|\bverify\s*=\s*False"
    r"|rejectUnauthorized|execute(Query|Update)|prepareStatement|readObject|ProcessBuilder"
    r"|HostnameVerifier|Process\.Start|SqlCommand|SqlRaw|BinaryFormatter|ValidationCallback"
)


def is_parse_error(error: Mapping[str, Any]) -> bool:
    kind = error.get("type")
    return "path" in error and (kind[0] if isinstance(kind, list) else kind) in _PARSE_ERRORS


def unparsed(job: Job, errors: Sequence[Mapping[str, Any]]) -> Iterator[Diagnostic]:
    """Yield a diagnostic for each file. It blocks only if a finding may be hidden there."""
    by_path: dict[str, list[Mapping[str, Any]]] = {}
    for error in errors:
        by_path.setdefault(posixpath.normpath(error["path"]), []).append(error)
    for path, own in by_path.items():
        lines = job.settings.tree.read_source(path).split("\n")
        unread = sorted({n for error in own for n in _unread_lines(error, len(lines))})
        risky = [
            number
            for number, line in enumerate(lines, 1)
            if _RISKY.search(line) and "nosemgrep" not in line
        ]
        hidden = sorted(set(risky).intersection(unread))
        # After a real syntax error the parser's recovery may misread any of the file.
        if hidden or (risky and _is_broken(job, path)):
            line = (hidden or risky)[0]
            message = (
                f"semgrep can't parse this file, so the call on line {line} went unchecked: mend or"
                " simplify the syntax, or mark that line `nosemgrep` if the call is safe"
            )
            yield Diagnostic("unparsed", message, Location(path, (hidden or unread)[0]), "warning")
        else:
            # Safe: the unread lines name no call that our rules look for. A project's own rules can
            # miss code here, as they do when it runs semgrep itself.
            message = "semgrep can't parse this part of the file, and did not scan it"
            yield Diagnostic("unparsed", message, Location(path, unread[0]), "note")


def _unread_lines(error: Mapping[str, Any], line_count: int) -> Sequence[int]:
    spans = error.get("spans") if isinstance(error["type"], list) else None
    ranges = (range(span["start"]["line"], span["end"]["line"] + 1) for span in spans or ())
    return [line for lines in ranges for line in lines] or range(1, line_count + 1)


def _is_broken(job: Job, path: str) -> bool:
    """Return whether a second parser refuses the file too. ruff knows the newest Python."""
    suffix = posixpath.splitext(path)[1]
    if suffix == ".py" and (ruff := job.which("ruff", bundled=True)):
        command = [ruff, "check", "--isolated", "--no-cache", "--select", "E902", f"./{path}"]
        return job.ask(command, cwd=job.settings.root).exit != 0
    if suffix == ".py":
        return False
    root = syntax.parse_raw(job.settings.tree.read_bytes(path), suffix)
    return bool(root and root.has_error)
