"""semgrep, offline, with our rules and the project's."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from validate_core.api import Check, Evidence, Job, MissingTool, PlanContext, Tree
from validate_runners.common import scope
from validate_runners.common.programs import environment_folders, stamp

NAME = "semgrep"
PROVIDES = ("findings_total", "security_findings")
RULES = Path(__file__).with_name("semgrep_rules")
#: The file in `RULES` for each ending. keys.yml is for all of them.
LANGUAGES = {
    ".py": "python",
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"), "javascript"),
    ".java": "java",
    ".cs": "csharp",
}
_SUFFIXES = tuple(LANGUAGES)
_NOT_SOURCE = re.compile(r"(^|/)(node_modules|site-packages|\.yarn)/|\.min\.js$|(^|/)\.pnp\.")
_RULE_FOLDER = r"(^|/)(\.semgrep|\.?semgrep[-_]rules)/|^semgrep/"
_RULE_FILE = re.compile(rf"(({_RULE_FOLDER}).*|(^|/)\.?semgrep([-_.]rules)?)(?<!\.test)\.ya?ml$")
_RULE_EXAMPLE = re.compile(r"(^|/)(\.semgrep|\.?semgrep[-_]rules)/")


def detect(context: PlanContext) -> Iterator[Check]:
    reads = reader(context.tree)
    if scope.touches(context.change, reads):
        reason = "files that it has rules for changed"
    elif context.whole:
        reason = "the repository has files that it has rules for"
    elif own_rules(context.tree) and any(map(is_rule_file, context.change.paths)):
        reason = "the project's semgrep rules changed"
    elif not (reason := scope.asked_for(context, ["security_findings"]) or ""):
        return
    if any(map(reads, context.tree.files)):
        yield Check(
            NAME, runner="lint", check_class="scan", tool=NAME, reason=reason, provides=PROVIDES
        )


def run(job: Job) -> Evidence:
    from validate_runners.tools.definitions import semgrep_run

    return semgrep_run.run(job)


def cache_key(job: Job) -> str | None:
    ours = (*sorted(RULES.iterdir()), *sorted(RULES.parent.glob("semgrep*.py")))
    return "\n".join(map(stamp, (_program(job), *ours)))


def missing_tools(job: Job) -> Iterator[MissingTool]:
    if not _program(job):
        yield MissingTool(NAME, "pip install semgrep")


def _program(job: Job) -> str | None:
    folders = environment_folders(job.settings.origin, job.check.cwd)
    return job.which(*job.check.tool_bins or [NAME], folders=folders, bundled=True)


def reader(tree: Tree) -> scope.PathTest:
    """Which files are scanned. A project's own rules may be for any language."""
    any_file = bool(own_rules(tree))
    return lambda path: (
        (any_file or path.endswith(_SUFFIXES))
        and not (_NOT_SOURCE.search(path) or _RULE_EXAMPLE.search(path) or is_rule_file(path))
    )


def is_rule_file(path: str) -> bool:
    return "semgrep" in path and bool(_RULE_FILE.search(path))


def own_rules(tree: Tree) -> list[str]:
    """The project's rule files. A CI workflow of the same name has no list of rules."""
    return [
        path
        for path in filter(is_rule_file, tree.files)
        if re.search(r"""^\W?rules\W?\s*:""", tree.read_source(path), re.MULTILINE)
    ]
