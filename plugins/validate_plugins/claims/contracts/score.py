"""`validate contract`: read, run, grade, log, show."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from validate_core.api import (
    InputError,
    Repository,
    Request,
    TypedFile,
    print_json,
    run_validation,
    say,
)
from validate_plugins.claims.contracts import output, sprint_log
from validate_plugins.claims.contracts.files import FOLDER, contracts_in
from validate_plugins.claims.contracts.grading import Grade, grade
from validate_plugins.claims.contracts.parser import Contract, read_contract
from validate_plugins.claims.contracts.workspace import output_folder, workspace_for
from validate_plugins.claims.options import resolve_path


class _ContractFile(NamedTuple):
    path: Path
    file: TypedFile
    contract: Contract
    iteration: int


def grade_all(request: Request, given: Path | None, log: bool) -> int:
    repository = Repository.containing(request.folder)
    paths = [resolve_path(given, repository)] if given else contracts_in(repository.root)
    if not paths:
        raise InputError(f"there is no contract in {FOLDER}/; write one, or name its file")
    # All are read first, so that a typing error costs no run and no iteration.
    opened = [_open(path, repository) for path in paths]
    grades = [_graded(each, request, log) for each in opened]
    worst = max(grades, key=lambda g: (g.is_exhausted, g.exit_code == 1, not g.passed, -g.score))
    if request.as_json:
        print_json(output.record_of(grades, worst))
    else:
        say("\n\n".join("\n".join(output.lines_of(each)) for each in grades))
    return worst.exit_code


def _open(path: Path, repository: Repository) -> _ContractFile:
    file = TypedFile.read(path, repository.display(path))
    contract = read_contract(file.text, file.name)
    return _ContractFile(path, file, contract, sprint_log.next_iteration(contract))


def _graded(opened: _ContractFile, request: Request, log: bool) -> Grade:
    path, file, contract, iteration = opened
    run = run_validation(request, workspace_for(contract))
    graded = grade(contract, iteration, run, output_folder(contract))
    if log:
        file.write(path, [sprint_log.new_row(graded, file)])
    return graded
