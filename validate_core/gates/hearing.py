"""One bar against the results: all that the evidence says of it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from validate_core.gates.comparison import Answer, affirmed, compare, listed
from validate_core.gates.demands import Demand, built_in_named
from validate_core.gates.observations import Observation, has, observe
from validate_core.gates.pointers import names_test, pointers_in
from validate_core.gates.sources import Reported, Sources
from validate_core.gates.vocabulary import BUILD, DIAGNOSTICS
from validate_core.records.bar import Binding
from validate_core.records.check import slug
from validate_core.records.result import Result


class Hearing:
    def __init__(self, binding: Binding, reported: Reported) -> None:
        self.binding, self.bar, self.results = binding, binding.bar, reported.results
        self.sources = Sources(binding, reported)

    def answers(self) -> list[Answer]:
        """Nothing at all if the row is bound to nothing."""
        if not self.sources.exist:
            return []
        answers = [answer for demand in self.sources.demands for answer in self._answer(demand)]
        answers += self._unnumbered_measures()
        answers += [self._check_answer(name) for name in self.binding.answering]
        answers += [self._test_answer(span) for span in self.sources.tests]
        return answers + list(self._absent_names())

    def _answer(self, demand: Demand) -> list[Answer]:
        clause, sources = demand.clause, self.sources
        unanswered = _unbound(f'nothing measures "{clause.text}"')._replace(for_person=True)
        if not (clause.states_number or demand.plain):
            return [] if sources.is_bound else [unanswered]
        measures = sources.measures_for(demand)
        answers = [answer for name in measures for answer in self._measure(name, demand)]
        # "No errors" holds, whichever it means, when there are none of any kind.
        is_moot = demand.is_zero and answers and all(each.status == "met" for each in answers)
        if len(measures) > 1 and not is_moot and not set(measures) <= set(sources.named):
            several = ", ".join(f"`{name}`" for name in measures)
            return [_unbound(f'it is ambiguous which of {several} "{clause.text}" is about')]
        if answers:
            return answers
        if not sources.needs_value(demand):
            return []
        if clause.problem:
            return [Answer("unmeasured", "ambiguous", clause.problem)]
        if not (demand.plain or sources.is_bound):
            return [unanswered]
        what = measures[0] if measures else demand.measure or f'a value for "{clause.text}"'
        return [_unbound(f"no check reported {what}")]

    def _measure(self, measure: str, demand: Demand | None) -> list[Answer]:
        """The answers of all checks that give `measure`; nothing if there is none."""
        planned = self.binding.providers.get(measure, ())
        giving = [name for name, result in self.results.items() if has(measure, result)]
        givers = list(dict.fromkeys([*planned, *giving]))
        bound = [name for name in self.binding.answering if name in givers]
        if measure == "duration_s" and not giving:
            bound = list(self.binding.answering)
        if built_in_named(measure) or self.bar.kind == "gate":
            if (
                not bound
                and demand
                and self.sources.answering
                and not self.sources.needs_value(demand)
            ):
                return self._own_diagnostics(measure, demand)
            givers = bound or givers
        if gaps := [gap for name in givers if (gap := self._gap(name))]:
            return gaps
        results = [self.results[name] for name in givers]
        silent = [r for r in results if not has(measure, r) and measure != "duration_s"]
        seen = observe(measure, results, bool(demand and demand.severe_only))
        answers = [
            answer
            for one in seen
            for answer in (compare(one, demand, self.bar) if demand else [affirmed(one)])
        ]
        answers += filter(None, (self._silence(result, measure, demand) for result in silent))
        if measure == "tests_failed" and not silent:
            answers += _none_passed(results)
        return answers

    def _own_diagnostics(self, measure: str, demand: Demand) -> list[Answer]:
        """An absolute bar also counts the old findings in a report of no known class."""
        reporting = tuple(result for result in self.sources.answering if result.diagnostics)
        if measure not in DIAGNOSTICS or measure.startswith("new_") or not reporting:
            return []
        errors_only = measure == "lint_errors" or demand.severe_only
        severities = ("error",) if errors_only else ("error", "warning")
        found = tuple(d for r in reporting for d in r.diagnostics or () if d.severity in severities)
        seen = Observation(measure, len(found), reporting, diagnostics=found)
        return compare(seen, demand, self.bar)

    def _silence(self, result: Result, measure: str, demand: Demand | None) -> Answer | None:
        """A check that was to give `measure`, and didn't."""
        by_exit = measure == BUILD or result.check_id in self.binding.unreported
        if (
            by_exit
            and demand
            and demand.is_zero
            and measure not in ("tests_skipped", "tests_flaky")
        ):
            return self._check_answer(result.check_id)
        citation = f"check `{result.check_id}` did not report {measure}"
        return _unbound(citation)._replace(results=(result,))

    def _gap(self, name: str) -> Answer | None:
        """Why a planned check gives no evidence, if it gives none."""
        result = self.results.get(name)
        if result is None:
            return Answer("unmeasured", "not run", f"check `{name}` did not run")
        if result.status == "error":
            citation = f"check `{name}` gave no answer: {result.summary}"
            return Answer("unmeasured", f"{name} errored", citation, (result,))
        return None

    def _check_answer(self, name: str) -> Answer:
        if gap := self._gap(name):
            return gap
        result = self.results[name]
        if result.status == "pass":
            return Answer("met", f"{name} passed", results=(result,))
        return Answer(
            "failed", f"{name} failed", f"check `{name}` failed: {result.summary}", (result,)
        )

    def _test_answer(self, span: str) -> Answer:
        found = [
            (test, result)
            for result in self.results.values()
            for test in result.tests or ()
            if names_test(span, test)
        ]
        results = tuple({result.check_id: result for _, result in found}.values())
        absent = [n for n in self.binding.providers.get("tests_total", ()) if n not in self.results]
        suspects = [result.check_id for result in results] or self.binding.providers.get(
            "tests_total", ()
        )
        if gap := next(filter(None, map(self._gap, [*suspects, *absent])), None):
            return gap
        if not found:
            return Answer("unmeasured", "no such test", f"no test that ran is `{span}`")
        failed = [test for test, _ in found if test.failed]
        unproven = failed or [test for test, _ in found if test.outcome != "passed"]
        measured = f"{len(found) - len(unproven)} of {len(found)} tests passed"
        if not unproven:
            return Answer("met", measured, results=results)
        lines = [
            ": ".join(
                filter(None, (str(t.place or ""), t.id, t.message.strip().partition("\n")[0]))
            )
            for t in unproven
        ]
        what = "failed" if failed else "skipped, which is not evidence"
        citation = f"`{span}`: {len(unproven)} of {len(found)} tests {what}{listed(lines)}"
        return Answer("failed" if failed else "unmeasured", measured, citation, results)

    def _unnumbered_measures(self) -> list[Answer]:
        """A row with no number is held to what its measures say, and their checks must pass."""
        if self.sources.numbered or any(demand.plain for demand in self.sources.demands):
            return []
        answers = []
        for name in self.sources.measures_of_prose():
            found = self._measure(name, None) or [_unbound(f"no check reported {name}")]
            answers += found
            answers += [self._check_answer(r.check_id) for one in found for r in one.results]
        return answers

    def _absent_names(self) -> Iterator[Answer]:
        """A card's measure, or a name listed beside real evidence, must be there too."""
        known = {slug(name) for name in (*self.sources.named, *self.sources.tests)}
        absent = [name for name in self.binding.names if slug(name) not in known]
        if self.binding.rule == 2:
            has_threshold = self.sources.numbered or self.sources.of_card
            is_built_in = any(demand.plain for demand in self.sources.of_card)
            if absent and not is_built_in and (has_threshold or not self.binding.answering):
                yield _unbound(f"no check reported {absent[0]}")
        elif self.binding.rule != 1:
            pointers = pointers_in(self.bar.how)
            evidence = {pointer.list_number for pointer in pointers if pointer.text not in absent}
            for text, _, number in pointers:
                if text in absent and number in evidence and text[0].isalnum() and " " not in text:
                    yield _unbound(f"`{text}` is no check, measure or test of this run")


def _unbound(citation: str) -> Answer:
    return Answer("unmeasured", "not measured", citation, needs_binding=True)


def _none_passed(results: Sequence[Result]) -> list[Answer]:
    """No failure among no tests proves nothing."""
    counts = [
        seen.value for name in ("tests_passed", "tests_failed") for seen in observe(name, results)
    ]
    totals = [seen.value for seen in observe("tests_total", results)]
    if counts == [0, 0] or totals == [0]:
        return [Answer("unmeasured", "no test ran", "no test ran", tuple(results))]
    return []
