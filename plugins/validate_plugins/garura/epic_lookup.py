"""Which epic a command is about, and whether it is a round."""

from __future__ import annotations

from validate_core.api import (
    Halt,
    InputError,
    Repository,
    Request,
    Workspace,
    did_you_mean,
    lazy_imports,
)
from validate_plugins.garura import handover
from validate_plugins.garura.epic_workspace import EpicWorkspace, issue_folder
from validate_plugins.garura.settings import on_disk, read_settings
from validate_plugins.garura.spine import Epic, Product, branch_issues

with lazy_imports():
    from validate_plugins.garura import round_workspace


def open_epic(request: Request, repository: Repository) -> Workspace | None:
    """None leaves the run to branch mode."""
    root, branch = repository.root, repository.branch or ""
    needs_epic = request.may_stamp or request.epic
    if not (needs_epic or (root / read_settings(on_disk(root), root).spine).exists()):
        return None
    product = Product.read(on_disk(root), root)
    found = product.named(request.epic) if request.epic else product.for_branch(branch)
    if not (found or needs_epic):
        return None
    if len(found) != 1:
        reason = _several(found) if found else _none(product, request.epic, branch)
        raise Halt(reason) if request.may_stamp else InputError(reason)
    epic = found[0]
    if not request.may_stamp:
        return EpicWorkspace(request, repository, product, epic)
    if epic.issue is None:
        folders = [issue_folder(repository, product, n) for n in branch_issues(branch)[:1]]
        records = (reason for folder in folders for reason in handover.unmet_by_records(folder))
        raise Halt(*handover.unmet_by_epic(epic), *records)
    folder = issue_folder(repository, product, epic.issue)
    return round_workspace.RoundWorkspace(request, repository, product, epic, folder)


def _several(epics: list[Epic]) -> str:
    names = ", ".join(f"`{epic.ref}` ({epic.node.place})" for epic in epics)
    return f"several epics fit: {names}; name one with --epic"


def _none(product: Product, name: str | None, branch: str) -> str:
    spine = product.settings.spine
    if name:
        ids = [epic.id for epic in product.epics]
        return f"{spine}: there is no epic `{name}`; {did_you_mean(name, ids)}"
    if issues := branch_issues(branch):
        message = f"{spine}: no epic has the `issue_ref` {issues[0]} of the branch `{branch}`"
        if any(epic.status == "in_delivery" and epic.issue is None for epic in product.epics):
            message += f' (write it as {issues[0]}, or as "#{issues[0]}" with its quotes)'
    elif branch:
        message = f"the branch `{branch}` names no issue, as `feature/512-export` does"
    else:
        message = "no branch is checked out, so there is no issue to find the epic by"
    return f"{message}; name the epic with --epic, or check the branch alone with --no-epic"
