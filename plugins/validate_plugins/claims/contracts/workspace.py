"""One contract as a workspace of the pipeline."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from validate_core.api import (
    Bar,
    Change,
    Config,
    OwnFiles,
    Plan,
    Repository,
    Scope,
    Tree,
    Workspace,
)
from validate_plugins.claims.contracts import binding, terms
from validate_plugins.claims.contracts.files import contracts_in, without_log
from validate_plugins.claims.contracts.parser import Contract, read_contract
from validate_plugins.claims.workspace import ClaimsWorkspace, read_at_base, tree_findings


def output_folder(contract: Contract) -> str:
    return f".validate/contracts/{contract.feature}"


def workspace_for(given: Contract) -> type[Workspace]:
    class BoundWorkspace(_ContractWorkspace):
        contract = given

    return BoundWorkspace


class _ContractWorkspace(ClaimsWorkspace):
    name = "contract"
    contract: ClassVar[Contract]

    _base_tree: Tree | None = None
    #: The contract as the base has it.
    _before: Contract | None = None
    _declared = Config()

    @classmethod
    def own_files(cls, repository: Repository) -> OwnFiles:
        return OwnFiles(masks={cls.contract.path: without_log})

    @property
    def out(self) -> Path:
        return self.repository.root / output_folder(self.contract)

    def scope(self, change: Change) -> Scope:
        self._base_tree = change.base_tree
        path = self.contract.path
        before = read_at_base(
            change, path, lambda tree, old: read_contract(tree.read_typed(old), old)
        )
        self._before = before and replace(before, path=path)
        return super().scope(change)

    def configure(self, config: Config, tree: Tree) -> Config:
        if tree is not self._base_tree:
            self._declared = config
        contract = self._contract_in(tree)
        paths = map(self.repository.display, contracts_in(self.repository.root))
        is_alone = set(paths) <= {self.contract.path}
        return binding.with_checks(config, contract, is_alone=is_alone) if contract else config

    def bars(self, config: Config, tree: Tree) -> Sequence[Bar]:
        contract = self._contract_in(tree)
        return binding.bars_of(contract, config) if contract else ()

    def amend(self, plan: Plan, tree: Tree) -> Plan:
        findings = [*tree_findings(plan), *terms.spec_findings(self.contract, self.repository.root)]
        if self._before:
            findings += terms.loosened_terms(self._before, self.contract)
        plan = binding.with_methods(plan, self.contract, self._declared)
        return replace(plan, findings=tuple(findings))

    def _contract_in(self, tree: Tree) -> Contract | None:
        return self._before if tree is self._base_tree else self.contract
