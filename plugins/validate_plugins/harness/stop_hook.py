"""`validate hook stop`: the agent may stop on validated work, or once the user is told."""

from __future__ import annotations

import contextlib
import json
import signal
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from validate_core.api import (
    Halt,
    InputError,
    Repository,
    Request,
    Status,
    fingerprint,
    lazy_imports,
    run_validation,
    say,
    standing,
)
from validate_plugins.harness import session_state
from validate_plugins.harness.event import MAX_TEXT_LENGTH, HookEvent, send
from validate_plugins.harness.session_state import SessionState

with lazy_imports():
    from validate_plugins.reporters import markdown

_MAX_BLOCKS_WITHOUT_PROGRESS = 3
# Claude Code ends a turn that is blocked over and over, and would tell the user nothing.
_MAX_BLOCKS = 7


class _Assessment(NamedTuple):
    """Why the work isn't validated. With no `causes`, it is validated."""

    causes: tuple[str, ...] = ()
    #: One line for the user, and the whole report for the agent.
    headline: str = ""
    report: str = ""
    needs_person: bool = False
    tree: str | None = None


class _DeadlineExceeded(BaseException):
    """The hook's time is up. An Exception would be caught as a plugin's fault on its way."""


def respond(event: HookEvent, deadline: int) -> int:
    """Answer a stop event within `deadline` seconds, and return the exit code."""
    try:
        repository = Repository.containing(event.folder)
    except InputError as error:
        # Safe: the user is told that the work is not validated.
        return _allow_with_warning(str(error))
    state = session_state.load(repository, event.session_id)
    assessment = _assess(event, state, deadline)
    return _reply(event, repository, state, assessment) if assessment else 0


def _reply(
    event: HookEvent, repository: Repository, state: SessionState, assessment: _Assessment
) -> int:
    causes = assessment.causes
    is_blocked = bool(causes) and not assessment.needs_person and not _is_stuck(state, causes)
    try:
        session_state.update(
            repository, event.session_id, lambda latest: _next_state(latest, assessment, is_blocked)
        )
    except OSError as error:
        # Safe: the user is told that it is not validated. Uncounted blocks would never end.
        return _allow_with_warning(f"{assessment.headline} ({error})") if causes else 0
    if is_blocked:
        return _block(event, assessment.report)
    return _allow_with_warning(assessment.headline) if causes else 0


def _assess(event: HookEvent, state: SessionState, deadline: int) -> _Assessment | None:
    """Return whether the work is validated and why not, or None if the turn changed nothing."""
    try:
        with _time_limit(deadline):
            with standing(event.folder) as status:
                if _is_unchanged_since_prompt(status, state) and not state.block_open:
                    return None
                if _is_validated(status, state):
                    return _Assessment(tree=status.tree)
            return _validate(event, state)
    except _DeadlineExceeded:
        advice = "Run `validate run` yourself, with no options, and fix what it reports."
        return _no_verdict(f"the checks did not finish in {deadline} s", advice)
    except Halt as halt:
        return _no_verdict(str(halt), "")._replace(needs_person=True)
    except Exception as error:
        return _no_verdict(str(error) or repr(error), "Fix that, then check with `validate run`.")


def _is_unchanged_since_prompt(status: Status, state: SessionState) -> bool:
    return status.tree == state.prompt_tree and status.drift in (None, state.prompt_drift)


def _is_validated(status: Status, state: SessionState) -> bool:
    """Return whether the last verdict holds for these files.

    The agent's own run counts, unless it had options, or the agent has committed since the prompt.
    """
    # Only the last verdict's grounds are kept, so the hook's own must still be the last.
    if status.tree == state.validated_tree and status.validated:
        return True
    return status.validated and status.plain and state.prompt_head in (None, status.repository.head)


def _validate(event: HookEvent, state: SessionState) -> _Assessment:
    run = run_validation(
        Request(
            event.folder,
            since=state.prompt_head,
            fail_fast=True,
            no_stamp=True,
            post=False,
            as_json=True,
            session_id=event.session_id or None,
        )
    )
    verdict = run.verdict
    if verdict.verdict == "validated":
        return _Assessment(tree=verdict.tree)
    cited = [f"{f.location}: {f.citation}".partition("\n")[0][:300] for f in verdict.findings[:3]]
    # The limit is on the reply, in which quotes and letters beyond ASCII are escaped.
    limit = MAX_TEXT_LENGTH
    while len(json.dumps(report := markdown.render(run, limit))) > MAX_TEXT_LENGTH:
        limit = limit * 4 // 5
    return _Assessment(
        causes=tuple(sorted(finding.fingerprint for finding in verdict.findings)) or ("halted",),
        headline="; ".join(verdict.errors[:3] if verdict.verdict is None else cited),
        report=report,
        needs_person=verdict.verdict is None,
    )


def _no_verdict(problem: str, advice: str) -> _Assessment:
    return _Assessment(
        (fingerprint(problem),), problem, f"validate gave no verdict: {problem:.4000}\n{advice}"
    )


def _is_stuck(state: SessionState, causes: tuple[str, ...]) -> bool:
    """Return whether to stop blocking, since more blocks would not help."""
    rounds = [*state.blocks, causes]
    without_progress = 0
    while len(rounds) > 1 and not _is_progress(rounds):
        without_progress += 1
        rounds.pop()
    return without_progress >= _MAX_BLOCKS_WITHOUT_PROGRESS or len(state.blocks) >= _MAX_BLOCKS


def _is_progress(rounds: Sequence[tuple[str, ...]]) -> bool:
    """Return whether the last round cleared a finding, and repeats no earlier round."""
    *earlier, last = rounds
    return last not in earlier and not set(earlier[-1]) <= set(last)


def _next_state(state: SessionState, assessment: _Assessment, is_blocked: bool) -> SessionState:
    blocks = state.blocks if assessment.causes else ()
    if is_blocked:
        blocks += (assessment.causes,)
    return replace(state, block_open=is_blocked, blocks=blocks, validated_tree=assessment.tree)


def _block(event: HookEvent, report: str) -> int:
    reason = f"The work is not validated, so it is not done.\n\n{report}"
    if event.name == "TaskCompleted":
        # This event reads no decision JSON.
        say(reason, err=True)
        return 2
    send({"decision": "block", "reason": reason})
    return 0


def _allow_with_warning(why: str) -> int:
    send({"systemMessage": f"validate: this work is not validated. {why:.2000}"})
    return 0


@contextlib.contextmanager
def _time_limit(seconds: int) -> Iterator[None]:
    def on_alarm(*_: object) -> None:
        raise _DeadlineExceeded

    signal.signal(signal.SIGALRM, on_alarm)
    signal.alarm(seconds)
    try:
        yield
    finally:
        signal.alarm(0)
