"""The stamp and the round's record, in an order that a killed run can take up again."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

from validate_core.api import (
    Halt,
    Outline,
    Run,
    Verdict,
    read_bytes,
    read_record,
    to_data,
    write_bytes,
    write_json,
)
from validate_plugins.garura import rounds, self_check
from validate_plugins.garura.escalation import write_escalation
from validate_plugins.garura.progress import Journal, PendingStamp, sha256_hex
from validate_plugins.garura.settings import on_disk
from validate_plugins.garura.spine import Epic, Product
from validate_plugins.garura.spine_edit import stamped, version_of
from validate_plugins.reporters import markdown, record


@dataclass(frozen=True)
class RoundStamper:
    journal: Journal
    product: Product
    epic: Epic
    out: Path

    def stamp(self, run: Run) -> Verdict:
        """Writes the spine once. All that follows it gives the same files when it is repeated."""
        journal, folder = self.journal, self.journal.folder
        intent = journal.progress.intent or self._write_spine(run)
        is_last = intent.verdict == "fix_required" and journal.progress.round >= rounds.MAX_ROUNDS
        verdict = replace(run.verdict, stamped=True, escalate=is_last)
        write_json(self.out / "verdict.json", verdict)
        if not journal.has("stamp"):
            run, report = replace(run, verdict=verdict), folder.round_report(journal.label)
            record.write(run, self.product.root, report)
            markdown.write(run, self.product.root, report.with_suffix(".md"))
            write_bytes(folder.report, report.read_bytes())
            entry = to_data(verdict) | {"report": folder.show(report)}
            write_json(folder.record(journal.label), entry)
            if is_last:
                past = rounds.past_rounds(folder, self.product, self.epic)
                write_escalation(folder, self.epic.id, rounds.rejections(past))
            journal.finish({"stamp": f"{intent.verdict}, version {intent.version}"})
        return verdict

    def judged_run(self) -> Run:
        if not self.journal.saved_run.exists():
            folder = self.journal.folder
            raise Halt(
                f"round {self.journal.progress.round} stamped the epic in another work tree, and "
                "was not closed. Run validate there, or give it up by deleting "
                + folder.show(folder.progress(self.journal.label))
            )
        return read_record(self.journal.saved_run, Run)

    def has_its_records(self) -> bool:
        """Whether the results in the output folder are still this round's."""
        summary, intent = self.out / "results/summary.json", self.journal.progress.intent
        return bool(
            intent and summary.is_file() and sha256_hex(summary.read_bytes()) == intent.summary
        )

    def _write_spine(self, run: Run) -> PendingStamp:
        if problems := self_check.verdict_problems(self.out):
            raise Halt(*problems)
        # Other epics may have moved on while the checks ran.
        root, name = self.product.root, self.product.settings.spine
        before = read_bytes(root / name, name)
        now = Product.read(on_disk(root), root).named(self.epic.ref)
        if [epic.status for epic in now] != ["in_delivery"]:
            raise Halt(f"{name}: the epic `{self.epic.id}` left `in_delivery` while the checks ran")
        verdict = run.verdict.verdict or "fix_required"
        after = stamped(before, name, self.epic.ref, verdict)
        summary = (self.out / "results/summary.json").read_bytes()
        intent = PendingStamp(
            verdict, version_of(now[0].node) + 1, sha256_hex(after), sha256_hex(summary)
        )
        write_json(self.journal.saved_run, run)
        write_bytes(self.journal.folder.spine_before, before)
        self.journal.finish({"run": f"{verdict}: {Outline(run).summary}"}, intent=intent)
        write_bytes((root / name).resolve(), after)
        return intent
