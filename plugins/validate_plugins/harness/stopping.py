"""`validate hook stop`: the agent may stop on validated work, or once the user is told."""

from __future__ import annotations

import contextlib
import itertools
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
    run_validation,
    say,
    standing,
)
from validate_plugins.harness import memory
from validate_plugins.harness.event import LONGEST_TEXT, Event, send
from validate_plugins.harness.memory import Memory

_MOST_FRUITLESS_BLOCKS = 3
# Claude Code ends a turn that is blocked over and over, and would tell the user nothing.
_MOST_BLOCKS = 7


class _Answer(NamedTuple):
    """Why the work isn't validated; with no `causes`, it is."""

    causes: tuple[str, ...] = ()
    #: One line for the user, and the whole report for the agent.
    headline: str = ""
    report: str = ""
    needs_person: bool = False
    tree: str | None = None


class _OutOfTime(BaseException):
    """Not an Exception, so that nothing on its way takes it for a plugin's fault."""


def answer(event: Event, deadline: int) -> int:
    try:
        repository = Repository.containing(event.folder)
    except InputError as error:
        # Safe: the user is told that the work is not validated.
        return _release(str(error))
    known = memory.recall(repository, event.session_id)
    found = _assess(event, known, deadline)
    return _reply(event, repository, known, found) if found else 0


def _reply(event: Event, repository: Repository, known: Memory, found: _Answer) -> int:
    is_released = bool(found.causes) and (found.needs_person or _is_stuck(known, found.causes))
    is_blocked = bool(found.causes) and not is_released
    try:
        memory.update(repository, event.session_id, lambda now: _after(now, found, is_blocked))
    except OSError as error:
        # Safe: the user is told that it is not validated. Uncounted blocks would never end.
        return _release(f"{found.headline} ({error})") if found.causes else 0
    if is_blocked:
        return _block(event, found.report)
    return _release(found.headline) if is_released else 0


def _assess(event: Event, known: Memory, deadline: int) -> _Answer | None:
    """None if the turn changed nothing."""
    try:
        with _within(deadline):
            with standing(event.folder) as now:
                if _is_as_at_the_prompt(now, known) and not known.block_open:
                    return None
                if _is_validated(now, known):
                    return _Answer(tree=now.tree)
            return _validate(event, known)
    except _OutOfTime:
        advice = "Run `validate run` yourself, with no options, and fix what it reports."
        return _trouble(f"the checks did not finish in {deadline} s", advice)
    except Halt as halt:
        return _trouble(str(halt), "")._replace(needs_person=True)
    except Exception as error:
        return _trouble(str(error) or repr(error), "Mend that, then check with `validate run`.")


def _is_as_at_the_prompt(now: Status, known: Memory) -> bool:
    return now.tree == known.prompt_tree and now.drift in (None, known.prompt_drift)


def _is_validated(now: Status, known: Memory) -> bool:
    """The agent's own run counts, unless it chose its terms or had committed out of its sight."""
    # Only the last verdict's grounds are kept, so the hook's own must still be the last.
    if now.tree == known.validated_tree and now.validated:
        return True
    return now.validated and now.plain and known.prompt_head in (None, now.repository.head)


def _validate(event: Event, known: Memory) -> _Answer:
    from validate_plugins.reporters.markdown import render

    run = run_validation(
        Request(
            event.folder,
            since=known.prompt_head,
            fail_fast=True,
            no_stamp=True,
            post=False,
            as_json=True,
            session_id=event.session_id or None,
        )
    )
    verdict = run.verdict
    if verdict.verdict == "validated":
        return _Answer(tree=verdict.tree)
    named = [f"{f.location}: {f.citation}".partition("\n")[0][:300] for f in verdict.findings[:3]]
    # The limit is on the reply, in which quotes and letters beyond ASCII are escaped.
    room = LONGEST_TEXT
    while len(json.dumps(report := render(run, room))) > LONGEST_TEXT:
        room = room * 4 // 5
    return _Answer(
        causes=tuple(sorted(finding.fingerprint for finding in verdict.findings)) or ("halted",),
        headline="; ".join(verdict.errors[:3] if verdict.verdict is None else named),
        report=report,
        needs_person=verdict.verdict is None,
    )


def _trouble(said: str, advice: str) -> _Answer:
    return _Answer((fingerprint(said),), said, f"validate gave no verdict: {said:.4000}\n{advice}")


def _is_stuck(known: Memory, causes: tuple[str, ...]) -> bool:
    rounds = [*known.blocks, causes]
    since_progress = itertools.takewhile(
        lambda count: not _is_progress(rounds[:count]), range(len(rounds), 1, -1)
    )
    fruitless = len(list(since_progress))
    return fruitless >= _MOST_FRUITLESS_BLOCKS or len(known.blocks) >= _MOST_BLOCKS


def _is_progress(rounds: Sequence[tuple[str, ...]]) -> bool:
    """The last round is rid of a finding, and isn't one that the agent has been at before."""
    *earlier, last = rounds
    return last not in earlier and not set(earlier[-1]) <= set(last)


def _after(known: Memory, found: _Answer, is_blocked: bool) -> Memory:
    blocks = (*known.blocks, found.causes) if is_blocked else known.blocks if found.causes else ()
    return replace(known, block_open=is_blocked, blocks=blocks, validated_tree=found.tree)


def _block(event: Event, report: str) -> int:
    reason = f"The work is not validated, so it is not done.\n\n{report}"
    if event.name == "TaskCompleted":
        # This event reads no decision JSON.
        say(reason, err=True)
        return 2
    send({"decision": "block", "reason": reason})
    return 0


def _release(why: str) -> int:
    send({"systemMessage": f"validate: this work is not validated. {why:.2000}"})
    return 0


@contextlib.contextmanager
def _within(seconds: int) -> Iterator[None]:
    def ring(*_: object) -> None:
        raise _OutOfTime

    signal.signal(signal.SIGALRM, ring)
    signal.alarm(seconds)
    try:
        yield
    finally:
        signal.alarm(0)
