"""Our own scan for secrets, in every text file. It is planned only where a bar asks."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator
from pathlib import Path

from validate_core.api import (
    Check,
    CheckError,
    Diagnostic,
    Evidence,
    Job,
    Location,
    MissingTool,
    PlanContext,
    Tree,
    fingerprint,
    installed_tools,
    lazy_imports,
    looks_like_test,
    programs,
)
from validate_runners.common.tool_engine import scope
from validate_runners.common.tool_engine.adapter import ToolAdapter, adapter_for, log_findings

with lazy_imports():
    from importlib import metadata

    from validate_runners.tools.adapters.secrets import allowed, search

#: A random value or a private key here is seldom one that opens anything.
_ILLUSTRATES = re.compile(
    r"(^|[/._-])(examples?|samples?|templates?|demos?|fixtures?|test_?data|mocks?)([/._-]|$)"
    r"|(^|/)docs?/|\.(md|mdx|rst|adoc|dist|snap)$",
    re.IGNORECASE,
)
_ADVICE = "is committed. Revoke it, and read the new one at run time."


class SecretScan(ToolAdapter):
    def detect(self, context: PlanContext) -> Iterator[Check]:
        reason = scope.asked_for(context, self.tool.planned_for)
        declared = {check.options.get("tool") for check in context.config.checks}
        if not reason or declared & {self.name, "gitleaks"}:
            return
        if not any(adapter_for("gitleaks").detect(context)):
            yield self.check(".", reason)

    def missing_tools(self, job: Job) -> Iterator[MissingTool]:
        return iter(())

    def cache_key(self, job: Job) -> str | None:
        code = (*sorted(Path(__file__).parent.glob("*.py")), search.SEMGREP_KEYS)
        facts = (metadata.version("detect-secrets"), job.settings.change.base, _is_shared(job))
        return "\n".join([*map(programs.file_signature, code), repr(facts)])

    def run(self, job: Job) -> Evidence:
        job.command = job.reproduce = f"validate run --only {job.check.check_id}"
        tree, change = job.settings.tree, job.settings.change
        allows = allowed.Allowed(tree, change.base_tree if change.base else tree)
        semgrep_reads = installed_tools()["semgrep"].reads if _is_shared(job) else None
        found, read = [], 0
        for path in self.choose_files(job)[0]:
            if job.seconds_left <= 0:
                raise CheckError(f"the time was up before {path} was scanned")
            if (text := _text_of(tree.read_bytes(path))) is None:
                continue
            read += 1
            if not (secrets := list(search.secrets_in(text))):
                continue
            lines = text.split("\n")
            taken = search.lines_for_semgrep(text) if semgrep_reads and semgrep_reads(path) else ()
            found += [
                _diagnostic(tree, path, each)
                for each in secrets
                if each.line not in taken and not allows.holds(path, lines, each)
            ]
        evidence = Evidence(diagnostics=tuple(found), examined=programs.plural(read))
        log_findings(job, evidence)
        return evidence


def _is_shared(job: Job) -> bool:
    """Return whether semgrep runs too, and both serve one count, which a secret must enter once."""
    run = job.settings
    has_own_scan = any(
        c.check_class == "scan" or c.check_id == "semgrep" for c in run.config.checks
    )
    counts_secrets = not run.wanted.isdisjoint(("secrets", "new_secrets"))
    return not (job.check.declared_at or has_own_scan or counts_secrets)


def _text_of(content: bytes) -> str | None:
    """Return the text of a file, or None if it is binary."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16", "replace")
    return None if b"\0" in content[:8000] else content.decode("utf-8-sig", "replace")


def _diagnostic(tree: Tree, path: str, secret: search.Secret) -> Diagnostic:
    is_doubtful = secret.kind != "token" and (
        looks_like_test(path) or _ILLUSTRATES.search(path) or tree.role(path) == "vendored"
    )
    # Reports quote no source for a rule that is about a secret.
    return Diagnostic(
        f"secret/{secret.kind}",
        f"{secret.description} {_ADVICE}",
        Location(path, secret.line),
        "note" if is_doubtful else "error",
        content=fingerprint(secret.value),
    )
