"""The end of a round: the comment, the self-check, the stop condition and the evidence."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from validate_core.api import (
    Halt,
    InputError,
    Request,
    Run,
    Verdict,
    lazy_imports,
    read_record,
    write_yaml,
)
from validate_plugins.garura import evidence, self_check
from validate_plugins.garura.progress import Journal, sha256_hex
from validate_plugins.garura.spine import Epic, Product
from validate_plugins.garura.spine_edit import version_of
from validate_plugins.reporters.markdown import render

with lazy_imports():
    from validate_plugins.forges import comments, locate, rest

_NEEDED = ("results/summary.json", "findings.yaml", "verdict.json")


@dataclass(frozen=True)
class RoundCloser:
    journal: Journal
    product: Product
    epic: Epic
    out: Path
    request: Request

    def close(self, run: Run) -> list[str]:
        """Close a round that has stamped, and give its summary."""
        journal = self.journal
        # Before the post, which may take long enough for someone to edit the spine.
        problems = self_check.verdict_problems(self.out) + self._spine_problems()
        if not journal.progress.is_posted:
            is_posted, outcome = self._post(run)
            journal.finish({"report": outcome}, is_posted=is_posted)
        if not problems:
            journal.finish({"self-check": "the verdict, the spine and the citations agree"})
        holds, summary = self._record(problems)
        if not holds:
            raise Halt(
                "the epic is stamped, but its round could not be closed; run again", *problems
            )
        journal.finish({"close": "COMPLETED"})
        journal.saved_run.unlink(missing_ok=True)
        return [
            f"Epic {self.epic.id}, round {journal.progress.round}: COMPLETED, stamped "
            f"{journal.progress.steps['stamp']}.",
            f"The report was {journal.progress.steps['report']}.",
            *summary,
            f"Next: {self._next_step(run.verdict)}.",
        ]

    def close_unstamped(self, run: Run | None) -> list[str]:
        """Record a run that stopped with no verdict. Its round is not spent."""
        _, summary = self._record([])
        for_person = run is None or any(f.owner == "person" for f in run.verdict.findings)
        awaited = "a person answers" if for_person else "the service comes back"
        return [
            f"Epic {self.epic.id}: HALTED. Nothing is stamped, and no round is spent.",
            *summary,
            f"Next: {awaited}; then run again.",
        ]

    def _spine_problems(self) -> list[str]:
        intent = self.journal.progress.intent
        spine = self.product.root / self.product.settings.spine
        if intent is None:
            return ["self-check: the stamp was not recorded"]
        # `epic` is as this run found it. If it was stamped by then, others may have edited since.
        is_resumed = version_of(self.epic.node) >= intent.version
        if is_resumed and sha256_hex(spine.read_bytes()) != intent.spine:
            return []
        return self_check.spine_problems(
            self.journal.folder.spine_before, spine, self.epic.ref, intent
        )

    def _post(self, run: Run) -> tuple[bool, str]:
        """Post the report to the issue. Return whether it was posted, and the step's result."""
        if self.request.post is False:
            return False, "not posted: --no-post was given"
        folder, settings = self.journal.folder, self.product.settings
        key = f"round:{self.journal.progress.run_id}"
        try:
            forge = locate.find_forge(folder.repository, settings.platform, settings.project)
            if len((text := render(run)).encode()) > forge.room(key):
                text = render(run, forge.room(key))
            forge.publish(comments.Thread(folder.number), key, text)
        except (rest.ForgeError, ValueError) as error:
            # Safe: the verdict is stamped by now, and the run says that it wasn't posted.
            return False, f"not posted: {error}"
        return True, f"posted to issue {folder.number} of {forge.project}"

    def _record(self, problems: list[str]) -> tuple[bool, list[str]]:
        """Write the stop condition and the evidence. Gives whether it holds, and what to say."""
        conditions = {name: (self.out / name).is_file() for name in _NEEDED}
        conditions["stamped"] = self._is_stamped()
        conditions["self-check"] = self.journal.has("self-check") and not problems
        holds = all(conditions.values())
        outcome = {
            "status": "COMPLETED" if holds else "HALTED",
            "exit_reason": None if holds else "stop_condition_unmet",
        }
        progress = self.journal.progress
        about = {"run_id": progress.run_id, "epic_id": self.epic.id, "round": progress.round}
        stop_condition = {**about, **outcome, "holds": holds, "conditions": conditions}
        write_yaml(self.journal.folder.stop_condition, stop_condition)
        if not (switch := self.product.settings.evidence).on:
            return holds, [f"No evidence file was written: `{switch.key}` is off."]
        path = evidence.write_evidence(self.journal, self.epic.id, self.out, outcome)
        summary = f"Evidence: {self.journal.folder.show(path)}"
        if self.request.commit_evidence:
            summary += f" ({evidence.commit(self.journal, self.epic.id, path)})"
        return holds, [summary]

    def _is_stamped(self) -> bool:
        try:
            return read_record(self.out / "verdict.json", Verdict).stamped
        except InputError:
            # Safe: the round is then not closed.
            return False

    def _next_step(self, verdict: Verdict) -> str:
        folder = self.journal.folder
        if verdict.escalate:
            return f"a person, with {folder.show(folder.escalation)}. No further round starts"
        if verdict.verdict == "validated":
            return "launch"
        return f"implement, with {folder.show(folder.report)}"
