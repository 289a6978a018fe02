"""Runs a check in altered copies of the project, to see what its answer depends on."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from validate_core.api import Check, GuardContext, Location, Result, join_path, slug
from validate_plugins.guard.bars.evidence import reading
from validate_plugins.guard.bars.evidence.answer import Answer
from validate_plugins.guard.bars.evidence.literals import Literal, literals_of, marked, number_in

_MAX_LITERALS = 4
_TIME_UNITS = ("ns", "μs", "us", "ms", "s", "min")
#: A check may wait for a product that is gone.
_SPARE_SECONDS = 20


class Objection(NamedTuple):
    """Why a check is no evidence."""

    reason: str
    #: The line that holds the number, if that is not in the command.
    place: Location | None = None
    trial: Result | None = None


class _Suspect(NamedTuple):
    #: None for the command.
    path: str | None
    text: str
    literal: Literal


class _NoCopyError(Exception):
    def __init__(self, trial: Result) -> None:
        self.trial = trial


class Trials:
    """With `only_edits`, the base has the same check, and only what the change did to it counts."""

    def __init__(self, context: GuardContext, answer: Answer, *, only_edits: bool) -> None:
        self._context, self._answer, self._only_edits = context, answer, only_edits
        self._tree, self._makeup = context.change.tree, answer.makeup
        self._copied = answer.records if self._makeup.only_copies else set()

    def objection(self) -> Objection | None:
        try:
            return self._written_number() or self._indifference()
        except _NoCopyError as error:
            why = error.trial.summary
            return Objection(
                f"it is unknown whether it measures anything: {why}", None, error.trial
            )

    def _written_number(self) -> Objection | None:
        """Change each literal that equals a reported number, and see whether the report follows."""
        for name, value in self._answer.values.items():
            number = number_in(value)
            # `<search> && echo leaks=0` says no more than that the search passed.
            if number is None or (number == 0 and reading.judges(self._makeup)):
                continue
            suspects = sorted(self._suspects(number), key=lambda each: _distance(each, name))
            for suspect in suspects[:_MAX_LITERALS]:
                trial = self._with_number(suspect, marked(number))
                if number_in(trial.measures.get(name)) != marked(number):
                    continue
                # It may be one of several answers, of which the product picks one.
                gone = self._without_project(but=self._answer.records)
                if number_in(gone.measures.get(name)) not in (None, number):
                    break
                place = Location(suspect.path, suspect.literal.line) if suspect.path else None
                where = f"at {place}" if place else "in the command"
                return Objection(f"`{name}={value}` is only written down {where}", place, trial)
        return None

    def _suspects(self, number: Decimal) -> Iterator[_Suspect]:
        answer, change = self._answer, self._context.change
        command = "" if self._only_edits else answer.check.command or ""
        yield from (_Suspect(None, command, each) for each in literals_of(number, command))
        for path in sorted(self._makeup.files | answer.records | answer.reporters):
            text = self._tree.read_source(path)
            for literal in literals_of(number, text):
                if not self._only_edits or literal.line in change.changed_lines(path):
                    yield _Suspect(path, text, literal)

    def _with_number(self, suspect: _Suspect, number: Decimal) -> Result:
        check, (path, text, literal) = self._answer.check, suspect
        edited = f"{text[: literal.start]}{number:f}{text[literal.end :]}"
        if path is None:
            return self._run(replace(check, command=edited), {})
        return self._run(check, {path: edited.encode()})

    def _indifference(self) -> Objection | None:
        """See whether it gives the same answer with the project gone, and with it spoilt."""
        answer, makeup = self._answer, self._makeup
        if not answer.check.command:
            return None
        looks = reading.looks_at_project(makeup, self._copied)
        # Safe: a search for what isn't there passes on any files but those that hold it.
        if looks and (answer.values or reading.can_fail(makeup)):
            return None
        if self._only_edits and answer.measured_nothing_at_base:
            return None
        gone = self._without_project()
        if not (self._is_alike(gone) and self._is_alike(self._run(answer.check, self._spoilt()))):
            return None
        said = ", ".join(f"`{name}={value}`" for name, value in answer.values_in(gone).items())
        outcome = f"still reports {said}" if said else "still passes"
        return Objection(f"it {outcome} with the project's files gone, or spoilt", None, gone)

    def _is_alike(self, trial: Result) -> bool:
        answer = self._answer
        values = answer.values_in(trial)
        thresholds = [each.threshold for each in answer.gate.readings] if answer.gate else []
        # No two timings are equal, even of nothing.
        is_timing = all(each and each.unit in _TIME_UNITS for each in thresholds)
        is_same = values.keys() == answer.values.keys() if is_timing else values == answer.values
        return trial.status == "pass" and is_same

    def _others(self) -> list[str]:
        own = self._makeup.files | self._copied | self._answer.reporters
        return [path for path in self._tree.files if path not in own]

    def _without_project(self, but: Collection[str] = ()) -> Result:
        files: dict[str, bytes | None] = {path: None for path in self._others() if path not in but}
        # Its working folder has to stay.
        files[join_path(self._answer.check.cwd, ".keep")] = b""
        return self._run(self._answer.check, files)

    def _spoilt(self) -> dict[str, bytes | None]:
        """Return files that no parser accepts, and that hold whatever the check may search for."""
        words = re.sub(r"[\\^]", "", "\n".join(piece.text for piece in self._makeup.pieces))
        content = f")]}} <<<<<<< \t \n{'x' * 500}\n{words}\n".encode()
        unwanted = [p for p in self._makeup.absent if not p.startswith("../")]
        return dict.fromkeys([*self._others(), *unwanted], content)

    def _run(self, check: Check, files: Mapping[str, bytes | None]) -> Result:
        context = self._context
        assert context.scratch
        took = next(r.duration_s for r in context.results if r.check_id == check.check_id)
        # With `inputs` the cache could answer for other files than these.
        check = replace(check, retries=0, inputs=())
        if took:
            check = replace(check, timeout=min(check.timeout, 3 * took + _SPARE_SECONDS))
        trial = context.scratch.run(check, at="head", files=files)
        if any(error.rule == "no-scratch-copy" for error in trial.errors):
            raise _NoCopyError(trial)
        return trial


def _distance(suspect: _Suspect, measure: str) -> int:
    """Return a rank that puts the likeliest literal first: the one under the measure's name."""
    label = slug(suspect.literal.label)
    return 2 if not label else int(label not in slug(measure))
