"""What a project has said is no secret: by a comment, a baseline or an allowlist."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from validate_core.api import Tree, settings

if TYPE_CHECKING:
    from validate_runners.tools.adapters.secrets.search import Secret

BASELINE = ".secrets.baseline"
_THIS_LINE = re.compile(r"gitleaks:allow|pragma: ?(allow|white)list[ -]secret")
_NEXT_LINE = re.compile(r"pragma: ?allowlist[ -]nextline[ -]secret")


class Allowed:
    """`settled` is the base, for the lists whose edits the guard doesn't try against this scan."""

    def __init__(self, tree: Tree, settled: Tree) -> None:
        baseline = settings.read_json(tree, BASELINE)
        self._known = known_in(baseline)
        gitleaks = settings.read_toml(settled, ".gitleaks.toml")
        lists = [settings.table(gitleaks, "allowlist"), *_tables(gitleaks.get("allowlists"))]
        # One that is for some rules, or needs several conditions, would allow too much here.
        lists = [each for each in lists if not {"targetRules", "condition"} & each.keys()]
        filters = {
            str(each.get("path")).rpartition("_")[2]: each.get("pattern")
            for each in _tables(baseline.get("filters_used"))
        }
        self._paths = _patterns(filters.get("file"), *(each.get("paths") for each in lists))
        self._values = _patterns(filters.get("secret"), *(each.get("regexes") for each in lists))
        self._lines = _patterns(filters.get("line"))
        # An entry is path:rule:line, and may start with a commit.
        entries = (line.split(":") for line in settled.read_source(".gitleaksignore").split())
        self._places = {(each[-3], each[-1]) for each in entries if len(each) >= 3}

    def holds(self, path: str, lines: Sequence[str], secret: Secret) -> bool:
        line = lines[secret.line - 1]
        digests = (_digest(text) for text in (secret.value, *secret.parts))
        return bool(
            _THIS_LINE.search(line)
            or (secret.line > 1 and _NEXT_LINE.search(lines[secret.line - 2]))
            or any((path, digest) in self._known for digest in digests)
            or (path, str(secret.line)) in self._places
            or any(each.search(path) for each in self._paths)
            or any(each.search(secret.value) for each in self._values)
            or any(each.search(line) for each in self._lines)
        )


def known_in(baseline: Mapping[str, Any]) -> set[tuple[str, str]]:
    """Return the path and digest of each entry, but for those that an audit found to be real."""
    return {
        (path, str(entry.get("hashed_secret")))
        for path, entries in settings.table(baseline, "results").items()
        for entry in _tables(entries)
        if not entry.get("is_secret")
    }


def _digest(text: str) -> str:
    return hashlib.sha1(text.encode(), usedforsecurity=False).hexdigest()


def _tables(value: object) -> list[Mapping[str, Any]]:
    return [each for each in value if isinstance(each, Mapping)] if isinstance(value, list) else []


def _patterns(*lists: object) -> Iterable[re.Pattern[str]]:
    patterns = []
    for text in (text for each in lists if isinstance(each, list) for text in each):
        try:
            patterns.append(re.compile(str(text)))
        except re.error:
            continue  # Safe: it then allows nothing.
    return patterns
