"""A round: an epic's workspace that admits the epic, counts, stamps and closes."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace

from validate_core.api import (
    Change,
    Finding,
    Halt,
    InputError,
    Outline,
    Plan,
    Repository,
    Request,
    Run,
    Scope,
    Verdict,
    read_bytes,
    say,
)
from validate_plugins.garura import checkpoint, handover, rounds
from validate_plugins.garura.epic_workspace import EpicWorkspace
from validate_plugins.garura.escalation import write_escalation
from validate_plugins.garura.grounding import ground
from validate_plugins.garura.issue_folder import IssueFolder
from validate_plugins.garura.progress import Journal
from validate_plugins.garura.round_closer import RoundCloser
from validate_plugins.garura.round_stamper import RoundStamper
from validate_plugins.garura.scope import files_in_scope, round_scope
from validate_plugins.garura.spine import Epic, Product
from validate_plugins.garura.spine_edit import stamped


class RoundWorkspace(EpicWorkspace):
    """`resume` comes first: it either takes up a round that has stamped, or admits a new one."""

    restores_files = True
    _journal: Journal

    def __init__(
        self,
        request: Request,
        repository: Repository,
        product: Product,
        epic: Epic,
        folder: IssueFolder,
    ) -> None:
        super().__init__(request, repository, product, epic)
        self._folder = folder
        self._past: list[rounds.PastRound] = []
        self._claims: list[str] = []
        self._files: dict[str, str] = {}
        self._summary_lines: Sequence[str] = ()

    def resume(self, tree: str) -> Run | None:
        self._read_past()
        if journal := Journal.interrupted(self._folder, self.epic):
            self._journal = journal
            run = self._stamper.judged_run()
            if not self._stamper.has_its_records():
                self.rewrite(run)
            if run.verdict.tree == tree and self.epic.status == run.verdict.verdict:
                return run
            # The work has moved on, so that round is closed for the record, and is no answer.
            self.close(replace(run, verdict=self._stamper.stamp(run)))
            say(f"Round {journal.progress.round} was cut short, and is now closed.", err=True)
            self._read_past()
        self._start_round()
        return None

    def scope(self, change: Change) -> Scope:
        self._files = {path: change.tree.entries.get(path, "")[7:] for path in sorted(change.paths)}
        files = files_in_scope(self._folder, self._claims, self._past)
        return round_scope(super().scope(change), files, self._journal.progress.round)

    def previous(self) -> tuple[Finding, ...] | None:
        return self._past[-1].findings if self._past else None

    def approve(self, plan: Plan) -> None:
        journal, settings = self._journal, self.product.settings
        choices = ground(plan.checks, self.repository, settings.knowledge, self.out)
        learned = sum(choice.source_type == "kb" for choice in choices)
        steps = {
            "eligibility": "the epic is in delivery, and the implement step's records hold",
            "round": f"round {journal.progress.round} of at most {rounds.MAX_ROUNDS}",
            "scope": Outline.count(len(self._claims), "claimed file"),
            "plan": ", ".join(check.check_id for check in plan.checks),
            "grounding": f"{learned} by a learning, {len(choices) - learned} by a proposal",
        }
        earlier = journal.progress.checkpoint
        decision = checkpoint.decide(plan, choices, settings.checkpoint, self.request.yes, earlier)
        message = f"{decision.outcome}: {decision.reason}"
        may_run = decision.outcome in ("approved", "skipped")
        steps |= {"checkpoint": message} if may_run else {}
        session = self._session_id()
        journal.finish(steps, checkpoint=decision, files=self._files, session_id=session)
        if not may_run:
            self._closer.close_unstamped(None)
            raise Halt(f"the plan's checkpoint is {message}", *checkpoint.questions(plan, choices))

    def stamp(self, run: Run) -> Verdict:
        return self._stamper.stamp(run)

    def close(self, run: Run) -> None:
        self._journal.progress = replace(self._journal.progress, session_id=self._session_id())
        closer = self._closer
        self._summary_lines = (
            closer.close(run) if run.verdict.stamped else closer.close_unstamped(run)
        )

    def parting_words(self) -> Sequence[str]:
        return self._summary_lines

    @property
    def _stamper(self) -> RoundStamper:
        return RoundStamper(self._journal, self.product, self.epic, self.out)

    @property
    def _closer(self) -> RoundCloser:
        return RoundCloser(self._journal, self.product, self.epic, self.out, self.request)

    def _session_id(self) -> str | None:
        given = self.request.session_id or os.environ.get("VALIDATE_SESSION_ID")
        return given or self._journal.progress.session_id

    def _read_past(self) -> None:
        self._past = rounds.past_rounds(self._folder, self.product, self.epic)
        for journal in Journal.of_epic(self._folder, self.epic):
            if journal.has("stamp") and not (path := self._folder.record(journal.label)).exists():
                everything = self._folder.show(self._folder.status.parent)
                cause = f"is missing; restore it, or move {everything} away to count anew"
                raise InputError(cause, self._folder.show(path))

    def _start_round(self) -> None:
        folder, epic = self._folder, self.epic
        unmet = [*handover.unmet_by_epic(epic), *handover.unmet_by_records(folder)]
        rejected = rounds.rejections(self._past)
        if len(rejected) >= rounds.MAX_ROUNDS and epic.status not in ("validated", "delivered"):
            write_escalation(folder, epic.id, rejected)
            spent = f"the epic `{epic.id}` was rejected {len(rejected)} times, so no round starts"
            where = folder.show(folder.escalation)
            raise Halt(f"{spent}; next: a person, with {where}", *unmet, escalate=True)
        self._claims = handover.read_claims(folder)
        unmet += [] if self._claims else [handover.no_claims(folder)]
        if unmet:
            raise Halt(*unmet)
        # A spine that can't take the stamp should say so before the checks, not after them.
        spine = self.product.settings.spine
        stamped(read_bytes(self.repository.root / spine, spine), spine, epic.ref, "validated")
        number = len(rejected) + 1
        self._journal = Journal.begin(folder, rounds.free_label(folder, number), epic, number)
