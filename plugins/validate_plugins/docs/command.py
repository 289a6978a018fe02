"""The command `validate docs`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from validate_core.api import (
    Diagnostic,
    Finding,
    Repository,
    fingerprint,
    lazy_imports,
    mask,
    print_json,
    say,
)

with lazy_imports():
    from validate_core.api import programs
    from validate_plugins.docs import inspection, project

_MAX_NOTES_SHOWN = 10


@click.command("docs")
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path, exists=True, resolve_path=True))
@click.option("--json", "as_json", is_flag=True, help="Print one JSON record and no more.")
def docs(paths: tuple[Path, ...], as_json: bool) -> int:
    """Find what the docs say that is no longer so. Runs none of the project's code."""
    repository = Repository.containing(Path.cwd())
    within = [repository.display(path) for path in paths]
    pages, found = inspection.inspect(project.ProjectFiles.of(repository), within)
    every = list(_as_findings(found))
    findings = [finding for finding in every if finding.blocks]
    notes = [finding for finding in every if not finding.blocks]
    if as_json:
        print_json({"pages": pages, "findings": findings, "notes": notes})
    else:
        for finding in (*findings, *notes[:_MAX_NOTES_SHOWN]):
            label = finding.rule if finding.blocks else "note"
            say(f"{finding.location}: {label}: {finding.citation}")
        more = " (--json lists all)" if len(notes) > _MAX_NOTES_SHOWN else ""
        counted = programs.plural(pages, "page")
        say(f"{counted}: {len(findings)} to fix, {len(notes)} to note{more}")
    return 1 if findings else 0


def _as_findings(found: Sequence[Diagnostic]) -> Iterator[Finding]:
    seen: Counter[object] = Counter()
    for diagnostic in found:
        identity = (diagnostic.rule, diagnostic.place and diagnostic.place.path, diagnostic.content)
        seen[identity] += 1
        blocks = diagnostic.severity != "note"
        yield Finding(
            kind="doc-stale" if blocks else "check-note",
            id="docs",
            citation=mask(diagnostic.message),
            location=str(diagnostic.place),
            fingerprint=fingerprint(*identity, seen[identity]),
            rule=diagnostic.rule,
            reproduce="validate docs",
            blocks=blocks,
        )
