"""`validate builder audit`: read all that is claimed, run what bears on it, and compare."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from validate_core.api import (
    Document,
    Finding,
    Gate,
    Location,
    Request,
    Result,
    parse_markdown,
    print_json,
    run_validation,
    say,
    slug,
    to_data,
)
from validate_plugins.claims.builder import claims, intent, logged_gates, profile_health, shards
from validate_plugins.claims.builder.findings import finding
from validate_plugins.claims.builder.log_parser import entries_in
from validate_plugins.claims.builder.outcomes import gate_outcomes, probe_outcomes
from validate_plugins.claims.builder.project import BuilderProject
from validate_plugins.claims.builder.reviews import open_findings
from validate_plugins.claims.builder.sources import EvidenceSources
from validate_plugins.claims.builder.workspace import ProfileWorkspace, require_observations


class _Audit:
    """Reads every file when it is made, so that one that can't be read stops the run early."""

    def __init__(self, project: BuilderProject) -> None:
        self.project = project
        self.intent, self.log, self.design, review = (
            project.document(kind) for kind in ("intent", "verification", "design", "review")
        )
        self.documents: Mapping[str, Document] = {
            path: parse_markdown(project.tree.read_typed(path), path)
            for path in (self.intent, self.log, self.design, review)
            if (project.root / path).exists()
        }
        log = self.documents.get(self.log)
        self.entries = entries_in(log, self.log) if log else []
        self.claims = [c for p, each in self.documents.items() for c in claims.claims_in(each, p)]
        cited = " ".join(
            " ".join([c.evidence or "", *c.links]) for c in self.claims if c.state == "verified"
        )
        cites_tests = re.search("test|spec", cited, re.IGNORECASE) is not None
        gates = logged_gates.gates_to_run(
            project.profile.gates, self.entries, cites_tests=cites_tests
        )
        self.profile = replace(project.profile, gates=gates)
        manifests = shards.manifests_of(project, self.documents)
        self.document_findings = [
            *self._missing(),
            *self._uncovered(),
            *(f for path, each in self.documents.items() for f in open_findings(each, path)),
            *(f for manifest in manifests for f in shards.findings_of(manifest, project)),
            *profile_health.findings_of(project.profile),
        ]

    def findings(self, results: Sequence[Result], bars: Sequence[Gate]) -> Iterator[Finding]:
        fresh = {gate.gate: gate for gate in gate_outcomes(self.profile, results, bars)}
        yield from logged_gates.findings_of(self.entries, fresh)
        logged = {entry.gate: entry.status for entry in self.entries}
        sources = EvidenceSources(
            self.project, logged, fresh, probe_outcomes(self.profile, results)
        )
        for claim in self.claims:
            yield from claims.findings_of(claim, sources, is_logged=claim.place.path == self.log)
        yield from self.document_findings

    def _missing(self) -> Iterator[Finding]:
        for path in (self.intent, self.log):
            if path not in self.documents:
                yield finding("artifact-missing", path, Location(path), f"{path} does not exist")
        present = (path for path in (self.intent, self.log) if path in self.documents)
        size = next(filter(None, (intent.size_of(self.documents[p], p) for p in present)), None)
        if size and size.text == "full" and self.design not in self.documents:
            message = f"a Full project needs {self.design}, which does not exist"
            yield finding("artifact-missing", self.design, size.place, message)
        if self.log in self.documents and not any(entry.status for entry in self.entries):
            message, advice = "the log has no gate's result", "Run: validate builder gates --log"
            # Safe: where gates can be run, the fresh run answers in its place.
            kind = "claim-unchecked" if self.profile.gates else "artifact-missing"
            place = Location(self.log, 1)
            yield finding(kind, self.log, place, message, advice, blocks=not self.profile.gates)

    def _uncovered(self) -> Iterator[Finding]:
        if self.intent not in self.documents:
            return
        behaviors = intent.behaviors_of(self.documents[self.intent], self.intent)
        rows = [c.subject for c in self.claims if c.is_behavior and c.place.path == self.log]
        advice = f"Add `| Behavior | Status | Evidence |` for it in {self.log}, in the same words."
        for each in intent.uncovered(behaviors, rows) if self.log in self.documents else ():
            message = f"this Behavior has no row in Intent Behavior Coverage: {each.text}"
            yield finding("behavior-uncovered", slug(each.text)[:60], each.place, message, advice)


def run_audit(request: Request, project: BuilderProject) -> int:
    audit = _Audit(project)

    class BoundWorkspace(ProfileWorkspace):
        role, guarded = "audit", False
        profile, cwd = audit.profile, project.cwd

        def review(self, results: Sequence[Result], gates: Sequence[Gate]) -> Sequence[Finding]:
            return list(audit.findings(results, gates))

    run = run_validation(request, BoundWorkspace, show=not request.as_json)
    require_observations(run, request)
    lists = {
        "heuristic": [each.name for each in profile_health.heuristic(project.profile)],
        "promotion": [each.name for each in profile_health.promotable(project.profile)],
    }
    if request.as_json:
        gates = gate_outcomes(audit.profile, run.results, run.gates)
        print_json({**to_data(run.verdict), "profile": audit.profile.name, "gates": gates, **lists})
    else:
        say(f"\nProfile: {audit.profile.name}")
        say(f"  Heuristic: {'; '.join(lists['heuristic']) or 'none'}")
        say(f"  Fit for promotion: {'; '.join(lists['promotion']) or 'none'}")
    return run.verdict.exit_code
