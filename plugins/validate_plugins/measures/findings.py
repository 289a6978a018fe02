"""Counts of what linters, type checkers, security scanners and audits find."""

from __future__ import annotations

from validate_core.api import Measure, Topic, Wording

_FORMAT_FINDINGS = (
    *("error", "warning", "finding", "fail", "regression"),
    *("unformatted", "drift", "difference"),
)


def _select_lint(wording: Wording) -> list[str]:
    words = wording.words
    if wording.dimension or (wording.limit == "none" and "pass" not in words):
        return []
    names = [f"lint_{word}s" for word in ("error", "warning") if word in words]
    if names == ["lint_warnings"] and wording.limit == "zero":
        # Some tools call all that they find an error, and an error is no better than a warning.
        names = ["lint_errors", "lint_warnings"]
    if not names:
        names = ["lint_findings" if "finding" in words else "lint_errors"]
    elif len(names) == 2 and wording.limit == "number":
        # "At most 5 errors and warnings" limits their sum.
        names = ["lint_findings"]
    return [f"new_{name}" for name in names] if "new" in words else names


def _select_secrets(wording: Wording) -> list[str]:
    words = wording.words
    if wording.dimension or (wording.limit == "none" and "pass" not in words):
        return []
    # Alone, these may be about memory, a design system, or how passwords are stored.
    is_written = words & {"hardcoded", "coded", "embedded"}
    is_committed = words & {"committed", "leak", "leaked", "api", "access", "private"}
    is_about_secrets = (
        words & {"secret", "credential"}
        or (words & {"key", "token"} and (is_committed or (is_written and "security" in words)))
        or ("password" in words and (is_written or "committed" in words))
        or {"security", "scan", "leak"} <= words
    )
    return ["new_secrets" if "new" in words else "secrets"] if is_about_secrets else []


def _select_score(wording: Wording) -> list[str]:
    is_named = not (wording.words.isdisjoint(("score", "rating", "rated")) or wording.dimension)
    is_score = wording.limit == "number" and (is_named or wording.dimension == "/10")
    return ["pylint_score"] if is_score else []


def _select_formatting(wording: Wording) -> list[str]:
    words = wording.words
    says_so = words & {"pass", "consistent", "consistently", "compliant", "applied"}
    if wording.dimension or (wording.limit == "none" and not says_so):
        return []
    # In "no diff" and "no changes", the word that elsewhere means new code is the finding itself.
    is_diff = wording.limit == "zero" and words.isdisjoint(_FORMAT_FINDINGS)
    return ["new_format_errors" if "new" in words and not is_diff else "format_errors"]


_LINT = Topic(
    "lint",
    qualifiers="rule file singly",
    synonyms={
        "lint": ("linter", "linters", "linting", "lints", "static analysis", "static code analysis")
    },
    select=_select_lint,
    priority=60,
)
_TYPES = Topic(
    "type",
    qualifiers="strict mode noemit file singly",
    synonyms={"type": ("typing", "typecheck", "typechecks", "typechecking", "typechecker")},
    priority=70,
)
_FORMATTING = Topic(
    "formatting unformatted",
    qualifiers="file singly fail unformatted drift diffs difference needed correctly properly "
    "consistent consistently compliant applied",
    synonyms={
        "formatting": ("formatter", "formatters", "format", "fmt"),
        "formatting pass": ("formatted",),
        # Their first words are filler, so they would pass for the code's format.
        "convention": ("commit format", "commit formatting", "pr format", "report format"),
    },
    select=_select_formatting,
    priority=75,
)
_VULNERABILITIES = Topic(
    "vulnerability dependency",
    qualifiers="known scan third party supply chain",
    requires="vulnerability audit security scan",
    synonyms={
        "vulnerability": (
            *("vulnerabilities", "vulnerable", "vuln", "vulns"),
            *("cve", "cves", "advisory", "advisories"),
        ),
        "dependency": ("dependencies", "deps", "package", "packages", "libraries"),
    },
    priority=80,
)
_SECURITY = Topic(
    "security",
    qualifiers="lint",
    requires="finding scan error severe",
    synonyms={"scan": ("scans", "scanner", "scanning"), "security scan": ("sast",)},
    priority=90,
)
_SECRETS = Topic(
    "secret credential key token password leak",
    qualifiers="security scan committed hardcoded api access private auth plaintext detected "
    "detection exposed contain tracked file singly git version control config configuration "
    "management handling into other real hard coded embedded leaked leakage",
    select=_select_secrets,
    priority=2000,
)
_LINT_SCORE = Topic("lint", qualifiers="score rating rated", select=_select_score, priority=2010)


def _select_index(wording: Wording) -> list[str]:
    fits = wording.limit != "none" and wording.dimension in ("", "grade")
    return ["new_" * ("new" in wording.words) + "maintainability_index"] if fits else []


_MAINTAINABILITY = Topic(
    "mi",
    qualifiers="complexity module file singly average mean score grade rank rating",
    synonyms={"mi": ("maintainability index",)},
    select=_select_index,
    priority=2000,
)

MEASURES = (
    # The grades are radon's, which has none below C.
    Measure(
        "maintainability_index",
        kind="each",
        topic=_MAINTAINABILITY,
        is_fallback=True,
        grades=(19, 9, -1, -1, -1),
    ),
    Measure("findings_total", kind="findings"),
    Measure("lint_errors", kind="findings", topic=_LINT, check_class="lint"),
    Measure("lint_warnings", kind="findings", topic=_LINT),
    Measure("lint_findings", kind="findings", topic=_LINT, parts=("lint_errors", "lint_warnings")),
    Measure("type_errors", kind="findings", topic=_TYPES),
    Measure("format_errors", kind="findings", topic=_FORMATTING),
    Measure("security_findings", kind="findings", topic=_SECURITY, check_class="scan"),
    Measure("vulnerabilities", kind="findings", topic=_VULNERABILITIES, check_class="audit"),
    Measure("secrets", kind="findings", topic=_SECRETS, is_fallback=True),
    Measure("pylint_score", topic=_LINT_SCORE),
)
