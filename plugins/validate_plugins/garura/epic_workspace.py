"""An epic's bars and surface, held against the git change. On its own it stamps nothing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from validate_core.api import (
    Bar,
    Change,
    Config,
    Finding,
    InputError,
    Plan,
    Repository,
    Request,
    Run,
    Scope,
    Surface,
    Tree,
    Verdict,
    Workspace,
    joined_bars,
)
from validate_plugins.garura import lenses
from validate_plugins.garura.grounding import ground
from validate_plugins.garura.handover import read_claims
from validate_plugins.garura.issue_folder import IssueFolder
from validate_plugins.garura.remote_work import refuse_remote_work
from validate_plugins.garura.rounds import past_rounds
from validate_plugins.garura.scope import files_in_scope
from validate_plugins.garura.spine import Epic, Product
from validate_plugins.garura.stacks import stack_notes
from validate_plugins.garura.surface import surface_of


class EpicWorkspace(Workspace):
    name = "epic"
    always_audit = True

    def __init__(
        self, request: Request, repository: Repository, product: Product, epic: Epic
    ) -> None:
        super().__init__(request, repository)
        self.product = product
        self.epic = epic
        self._products: dict[Tree, Product] = {}
        self._surfaces: dict[Tree, tuple[Surface, tuple[Finding, ...]]] = {}

    @property
    def out(self) -> Path:
        if self.request.out or self.epic.issue is None:
            return super().out
        return issue_folder(self.repository, self.product, self.epic.issue).context

    def configure(self, config: Config, tree: Tree) -> Config:
        product, epic = self._product_in(tree)
        if epic:
            self._surfaces[tree] = surface_of(product, epic, tree, config.surface)
            config = replace(config, surface=self._surfaces[tree][0])
        return replace(config, guard=config.guard or "strict")

    def scope(self, change: Change) -> Scope:
        return replace(super().scope(change), epic_id=self.epic.id)

    def claimed(self) -> Sequence[str]:
        """The same for a round as for its shards and `validate plan`, so that their plans agree."""
        if self.epic.issue is None:
            return ()
        folder = issue_folder(self.repository, self.product, self.epic.issue)
        try:
            past = past_rounds(folder, self.product, self.epic)
            return files_in_scope(folder, read_claims(folder), past)
        except InputError:
            # Safe: a round reports it on admitting the epic. Other runs need only the git change.
            return ()

    def bars(self, config: Config, tree: Tree) -> Sequence[Bar]:
        """A lens that `validate.yaml` names holds as well as the slice's, never in its place."""
        product, epic = self._product_in(tree)
        folder = product.lens_folder(epic) if epic else self.product.lens_folder(self.epic)
        own = lenses.slice_bars(tree, folder)
        places = {bar.location for bar in own}
        others = [bar for bar in super().bars(config, tree) if bar.location not in places]
        return joined_bars(own, others, lenses.profile_bars(product))

    def amend(self, plan: Plan, tree: Tree) -> Plan:
        surface, mismatches = self._surfaces[tree]
        refuse_remote_work(plan.checks, surface)
        return replace(
            plan,
            notes=(*plan.notes, *self._lens_notes(tree)),
            findings=(*plan.findings, *mismatches, *lenses.profile_notes(self.product)),
        )

    def approve(self, plan: Plan) -> None:
        """CI steps and hooks have no one to ask, so there is no checkpoint."""
        ground(plan.checks, self.repository, self.product.settings.knowledge, self.out)

    def stamp(self, run: Run) -> Verdict:
        return run.verdict

    def _product_in(self, tree: Tree) -> tuple[Product, Epic | None]:
        """The base may have the epic in another slice, or not have it at all."""
        if tree not in self._products:
            self._products[tree] = Product.read(tree, self.repository.root)
        product = self._products[tree]
        return product, next(iter(product.named(self.epic.ref)), None)

    def _lens_notes(self, tree: Tree) -> Iterator[str]:
        folder = self.product.lens_folder(self.epic)
        if not lenses.find_lens(tree, folder, "quality"):
            cause = f"the quality lens of the epic `{self.epic.id}` does not exist"
            raise InputError(cause, f"{folder}/quality.md")
        if not lenses.find_lens(tree, folder, "measure"):
            # Safe: a slice needs no metrics, and a person sees each note at the checkpoint.
            yield f"There is no {folder}/measure.md, so no metric is measured."
        if architecture := lenses.find_lens(tree, folder, "architecture"):
            yield from stack_notes(tree, architecture)
        else:
            yield f"There is no {folder}/architecture.md, so the stack is the repository's."


def issue_folder(repository: Repository, product: Product, issue: int) -> IssueFolder:
    return IssueFolder(repository, issue, repository.root / product.settings.issues / str(issue))
