"""`plan/check-choices.yaml`: the learning behind each tool, or a proposal to write one."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from validate_core.api import Check, Halt, Repository, learnings, slug, write_text, write_yaml
from validate_plugins.garura.invocations import invocations
from validate_plugins.reporters.quoting import block, code

_SHELL_HOUSEKEEPING = ("cd", "set", "export", "source", ".", "mkdir", "echo", "printf", "rm", "cp")


class ToolChoice(NamedTuple):
    check: Check
    tool: str
    source_type: Literal["kb", "proposal"]
    #: A learning's id, or a proposal's path.
    source: str
    #: For a learning of ours, the path of the proposal that offers it to the project.
    offer: str = ""


class _Learning(NamedTuple):
    id: str
    is_ours: bool


def ground(
    checks: Sequence[Check], repository: Repository, knowledge: str | None, out: Path
) -> list[ToolChoice]:
    """Write the choices and their proposals. A pick that has neither ground stops the run."""
    known = _knowledge_base(repository.root / knowledge if knowledge else None)
    choices = [_choose(check, known, repository, out) for check in checks]
    gaps = [choice for choice in choices if choice.source_type == "proposal"]
    shipped = {choice.source: choice.offer for choice in choices if choice.offer}
    try:
        for tool, offer in shipped.items():
            write_text(repository.root / offer, _offer(tool, knowledge))
        for source in dict.fromkeys(gap.source for gap in gaps):
            same = [gap for gap in gaps if gap.source == source]
            write_text(repository.root / source, _proposal(same, knowledge))
    except OSError as error:
        raise Halt(
            *(f"`{gap.tool}` has no learning, and its proposal can't be written" for gap in gaps),
            f"{error.filename}: {error.strerror}",
        ) from None
    entries = [
        {
            "aspect": choice.check.check_class,
            "value": choice.tool,
            "check_id": choice.check.check_id,
            "grounds": _grounds(choice),
        }
        for choice in choices
    ]
    write_yaml(out / "plan/check-choices.yaml", {"validate": {"choices": entries}})
    return choices


def _grounds(choice: ToolChoice) -> list[dict[str, str]]:
    """The framework reads the first ground, and looks for learnings only in the project's own."""
    offer = [{"source_type": "proposal", "source": choice.offer}] if choice.offer else []
    return [*offer, {"source_type": choice.source_type, "source": choice.source}]


def _knowledge_base(project: Path | None) -> dict[str, _Learning]:
    """Each tool's learning, by the tool's slug. The project's own go before ours."""
    known = {slug(tool): _Learning(tool, is_ours=True) for tool in learnings()}
    if project:
        files = (p for p in project.rglob("*.md") if p.is_file() and os.path.getsize(p))
        ids = (path.relative_to(project).with_suffix("").as_posix() for path in files)
        for name in sorted(ids, key=lambda name: (name.startswith("technology/"), name)):
            known[slug(name.rpartition("/")[2])] = _Learning(name, is_ours=False)
    return known


def _choose(
    check: Check, known: dict[str, _Learning], repository: Repository, out: Path
) -> ToolChoice:
    tools = _tools(check)
    for tool in tools:
        if learning := known.get(slug(tool)) or known.get(slug(os.path.splitext(tool)[0])):
            offer = _proposal_path(learning.id, repository, out) if learning.is_ours else ""
            return ToolChoice(check, tool, "kb", learning.id, offer)
    return ToolChoice(check, tools[0], "proposal", _proposal_path(tools[0], repository, out))


def _proposal_path(tool: str, repository: Repository, out: Path) -> str:
    return repository.display(out / f"plan/proposals/gap-{slug(tool)[:80]}.md")


def _tools(check: Check) -> list[str]:
    """What the check picks. A plain command is grounded by the program that it runs."""
    named = [name.rpartition("/")[2] for name in (check.tool, *check.tool_bins)]
    programs = [words[0] for words in invocations(check.command or "")]
    ordered = [*named, *sorted(programs, key=lambda name: name in _SHELL_HOUSEKEEPING)]
    return [name for name in ordered if slug(name) and name != "command"] or [check.runner]


def _learning_path(tool: str, knowledge: str | None) -> str:
    return f"{knowledge or '<ltm.project-target>/knowledge'}/technology/{slug(tool)}.md"


def _offer(tool: str, knowledge: str | None) -> str:
    return (
        f"# Knowledge gap: {code(tool)}\n\nThe project has no learning for this tool, so the pick "
        f"rests on the one below, which ships with validate. To adopt it, copy it to "
        f"{code(_learning_path(tool, knowledge))}.\n\n{learnings()[tool].read_text('utf-8')}"
    )


def _proposal(gaps: Sequence[ToolChoice], knowledge: str | None) -> str:
    tool = gaps[0].tool
    learning = _learning_path(tool, knowledge)
    parts = [f"# Knowledge gap: {code(tool)}", "No learning says why this tool is the pick."]
    for check in (gap.check for gap in gaps):
        parts.append(f"- {code(check.check_id)} ({check.check_class}): {code(check.reason)}")
        parts += [block(check.command, 2)] if check.command else []
    parts.append(
        f"To close the gap, write {code(learning)}: what the tool checks, why it suits this "
        "stack, and how its result can mislead."
    )
    return "\n\n".join(parts) + "\n"
