"""Telling our files by their content, where no inventory lists them.

That is so in a folder from the first release or from a killed run, and in one that lost its hidden
files in a CI artifact store. The patterns allow for a formatter having been over the files.
"""

from __future__ import annotations

import json
import re
from pathlib import Path

IGNORE_HEADER = "# Written by validate, which replaces it on each run.\n"
_HEAD_BYTES = 4096


def _json(*keys: str) -> str:
    return r'\A\{\s*"schema_version": \d+,\s*' + ".*".join(f'"{key}":' for key in keys)


def _yaml(fields: str) -> str:
    return rf"\A(---\s*)?schema_version: \d+\s+{fields}"


#: The files that a run may write whatever its checks are, and how each begins.
FIXED = {
    "scope.json": _json("source", "files"),
    "gates-map.json": _json("gates"),
    "findings.yaml": _yaml(r"findings:\s+(\[\]\s+notes:|- kind:)"),
    "verdict.json": _json("ok", "verdict", "epic_id"),
    "shard.json": _json("index", "shares"),
    "durations.json": _json("checks") + r"\s*\{",
    "tree-modified.patch": r"\Adiff --git ",
    "report.yaml": _yaml(r"epic_id:.*\sverdict:"),
    "report.md": r"\A# \S+ validate: [\w ]+\s+\*\*",
    "report.html": r"<title>validate: ",
    "report.sarif": r'"driver":\s*\{\s*"name": "validate"',
    "report.junit.xml": r'<testsuites [^>]*name="validate"',
    "report.codequality.json": r'\A\[\s*(\]\s*\Z|\{\s*"description":.*"fingerprint": "\w{16}")',
    "plan/checks.yaml": _yaml(r"checks:\s+(\[\]\s+bars:|- check_id: \S+\s+runner:)"),
    "plan/check-choices.yaml": _yaml(r"validate:\s+choices:"),
    "results/summary.json": _json("ok", "total", "passed"),
}
PROPOSAL = re.compile(r"plan/proposals/gap-[^/]*\.md")
DRAFT = re.compile(r"(.*/)?\.validate-\d+-\d+\.draft")
_CHECK_FILE = re.compile(r"results/([^/]+)\.(json|log|files/[^/]+)")
_COPY_LOG = re.compile(r"files/copy-\d+-of-(base|head)\.log")
_PLANNED = re.compile(r"""^ *- check_id: ['"]?([\w.-]+)""", re.MULTILINE)


class Signatures:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._planned: set[str] | None = None
        #: A run has begun here.
        self.has_scope = self._begins("scope.json", FIXED["scope.json"])

    def is_ours(self, name: str) -> bool:
        if name == ".gitignore":
            return self._begins(name, rf"\A{re.escape(IGNORE_HEADER)}")
        if name == "tree-modified.patch" and not self.has_scope:
            return False
        if name in FIXED:
            return self._begins(name, FIXED[name])
        if PROPOSAL.fullmatch(name):
            return self._begins(name, r"\A# Knowledge gap: `")
        if found := _CHECK_FILE.fullmatch(name):
            return self._is_of_check(name, *found.groups())
        return bool(DRAFT.fullmatch(name))

    def _is_of_check(self, name: str, check_id: str, kind: str) -> bool:
        if kind == "json":
            return self._has_result(check_id)
        if kind == "log":
            return self._has_result(check_id) or self._is_planned(check_id)
        if _COPY_LOG.fullmatch(kind):
            return self.has_scope
        return self._has_result(check_id) and name in self._attachments(check_id)

    def _has_result(self, check_id: str) -> bool:
        start = _json("check_id") + rf' "{re.escape(check_id)}",\s*"tool":'
        return self._begins(f"results/{check_id}.json", start)

    def _is_planned(self, check_id: str) -> bool:
        """Return whether the plan lists the check. A run that was cut short has only its log."""
        if self._planned is None:
            name = "plan/checks.yaml"
            self._planned = set(_PLANNED.findall(self._text(name) if self.is_ours(name) else ""))
        return check_id in self._planned

    def _attachments(self, check_id: str) -> list[str]:
        try:
            return list(json.loads(self._text(f"results/{check_id}.json"))["attachments"])
        except (ValueError, KeyError, TypeError):
            # Safe: a file that we can't show to be ours is left alone.
            return []

    def _begins(self, name: str, pattern: str) -> bool:
        return bool(re.search(pattern, self._text(name, _HEAD_BYTES), re.DOTALL))

    def _text(self, name: str, most: int = -1) -> str:
        path = self._folder / name
        try:
            if path.is_symlink() or not path.is_file():
                return ""
            with path.open("rb") as file:
                return file.read(most).decode("utf-8", "replace").replace("\r\n", "\n")
        except OSError:
            # Safe: a file that we can't show to be ours is left alone.
            return ""
