"""One bar against the results: all that the evidence says of it."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence

from validate_core.gates.binding import demands_in_force
from validate_core.gates.comparison import Answer, affirmed, compare, listed
from validate_core.gates.demands import Demand, built_in_named, card_demands
from validate_core.gates.naming import best_names, conflicts, name_words, without_unit
from validate_core.gates.observations import Observation, has, observe, stated
from validate_core.gates.pointers import names_test, pointers_in
from validate_core.gates.quantities import dimension
from validate_core.gates.targets import words_of
from validate_core.gates.vocabulary import BUILD, COUNTS, DIAGNOSTICS
from validate_core.records.bar import Binding
from validate_core.records.check import slug
from validate_core.records.result import Result

#: Counts that the host keeps beside the built-in measures.
_BOOKKEEPING = ("branches_total", "branches_covered", "diff_lines_total", "diff_lines_covered")


class Hearing:
    def __init__(self, binding: Binding, results: Mapping[str, Result], rows: Collection[str]):
        """`rows` are the ids of all bars: a measure named for one row is not lent to another."""
        self.binding, self.bar, self.results, self.rows = binding, binding.bar, results, rows
        self.answering = [results[name] for name in binding.answering if name in results]
        self.demands = demands_in_force(binding)
        self.numbered = [demand for demand in self.demands if demand.clause.states_number]
        self.title = name_words(words_of(self.bar.title))
        titled = self.bar.kind == "metric" or binding.rule == 5
        names = [*binding.names, *(self._title_as_reported() if titled else [])]
        by_slug = {slug(name): built_in_named(name) or name for name in names}
        #: The measures that the row names, by a code span, its card or its title.
        self.named = [
            name
            for name in by_slug.values()
            if self._is_reported(name) or (built_in_named(name) and name != self.bar.title)
        ]
        spans = [name for name in binding.names if binding.rule not in (1, 2)]
        self.tests = [*binding.tests, *(name for name in spans if self._is_test_name(name))]
        for name in binding.tests:
            if self._is_reported(name):
                self.tests.remove(name)
                self.named.append(name)

    def answers(self) -> list[Answer]:
        """Nothing at all if the row is bound to nothing."""
        if not (self._is_bound() or any(d.plain or self._wider(d) for d in self.demands)):
            return []
        answers = [answer for demand in self.demands for answer in self._answer(demand)]
        answers += self._unnumbered_measures()
        answers += [self._check_answer(name) for name in self.binding.answering]
        answers += [self._test_answer(span) for span in self.tests]
        return answers + list(self._absent_names())

    def _is_bound(self) -> bool:
        return bool(self.binding.answering or self.tests or self.named or self.binding.rule == 2)

    def _title_as_reported(self) -> list[str]:
        title = self.bar.title
        if self._is_reported(title):
            return [title]
        return [n for n in self._free_measures() if without_unit(n) == without_unit(title)] or [
            title
        ]

    def _free_measures(self) -> list[str]:
        """What any check reported, and no other row is named for."""
        names = self._reported(list(self.results.values()))
        return [name for name in names if slug(name) not in self._other_rows()]

    def _wider(self, demand: Demand) -> list[str]:
        """A metric's measures that join its title and a clause's words: "latency p95"."""
        if self.bar.kind != "metric" or not demand.limits:
            return []
        both = self.title | name_words(demand.clause.words)
        return [n for n in self._free_measures() if self.title < name_words(words_of(n)) <= both]

    def _is_reported(self, name: str) -> bool:
        return any(stated(name, result) for result in self.results.values())

    def _is_test_name(self, span: str) -> bool:
        tests = (test for result in self.results.values() for test in result.tests or ())
        exact = any(span in (test.id, test.name, test.suite) for test in tests)
        return exact and not self._is_reported(span)

    def _answer(self, demand: Demand) -> list[Answer]:
        clause = demand.clause
        if not (clause.states_number or demand.plain):
            return [] if self._is_bound() else [_unbound(f'nothing measures "{clause.text}"')]
        measures = self._measures_for(demand)
        if len(measures) > 1:
            measures = self._in_dimension(measures, demand) or measures
        if len(measures) > 1 and not set(measures) <= set(self.named):
            several = ", ".join(f"`{name}`" for name in measures)
            return [_unbound(f'it is ambiguous which of {several} "{clause.text}" is about')]
        if answers := [answer for name in measures for answer in self._measure(name, demand)]:
            return answers
        if not self._needs_value(demand):
            return []
        if clause.problem:
            return [Answer("unmeasured", "ambiguous", clause.problem)]
        if not (demand.plain or self.binding.answering or self.tests or self.named):
            return [_unbound(f'nothing measures "{clause.text}"')]
        what = measures[0] if measures else demand.measure or f'a value for "{clause.text}"'
        return [_unbound(f"no check reported {what}")]

    def _measures_for(self, demand: Demand) -> list[str]:
        subject = name_words(demand.clause.words)
        own = self._own_measures()
        if demand.plain and demand.measure:
            # A measure of the row's own name outranks the built-in one that its words suggest.
            titled = [name for name in (*self.named, *own) if slug(name) == slug(self.bar.title)]
            named = [name for name in self.named if self.binding.rule != 2 or len(self.named) == 1]
            chosen = titled or [name for name in named if self._fits(name, demand)]
            alone = len({d.measure for d in self.demands if d.plain}) == 1
            return chosen[:1] if chosen and alone else [demand.measure]
        if demand in card_demands(self.bar) and self.binding.rule == 2 and self.binding.names:
            return self.named
        alone = len({name_words(other.clause.words) for other in self._rivals(demand)}) == 1
        if alone and self.named and not self._card_sets_number():
            usable = [n for n in self.named if not conflicts(name_words(words_of(n)), subject)]
            return best_names(usable, subject, self.title) or usable
        candidates = list(dict.fromkeys(self.named + own + self._wider(demand)))
        found = best_names(candidates, subject, self.title)
        if not alone:
            found = [name for name in found if name_words(words_of(name)) & subject or not subject]
        if found := [
            name for name in found if slug(name) not in self._other_rows() or name in self.named
        ]:
            return found
        if demand.measure and any(has(demand.measure, result) for result in self.answering):
            return [demand.measure]
        return self._only_measure(own, demand) if alone and self._needs_value(demand, True) else []

    def _rivals(self, demand: Demand) -> list[Demand]:
        """The numbers that want a measure. A worded "no ..." yields to those in digits."""
        rivals = [other for other in self.numbered if not other.plain]
        return rivals if demand.is_zero else [other for other in rivals if not other.is_zero]

    def _fits(self, name: str, demand: Demand) -> bool:
        if built_in := built_in_named(name):
            return (built_in in COUNTS) == (demand.measure in COUNTS)
        return not self._card_sets_number() and len(self.numbered) <= 1

    def _card_sets_number(self) -> bool:
        return self.binding.rule == 2 and bool(card_demands(self.bar))

    def _other_rows(self) -> set[str]:
        return set(self.rows) - {self.bar.id, slug(self.bar.title)}

    def _own_measures(self) -> list[str]:
        return self._reported(self.answering)

    @staticmethod
    def _reported(results: Sequence[Result]) -> list[str]:
        names = {slug(name): name for result in results for name in result.measures}
        return [n for n in names.values() if not built_in_named(n) and n not in _BOOKKEEPING]

    def _in_dimension(self, names: Sequence[str], demand: Demand) -> list[str]:
        """Those that may answer a limit with a unit: a size is no answer for a time."""
        wanted = {dimension(limit.quantity.unit) for limit in demand.limits}
        return [name for name in names if self._dimensions(name) <= wanted | {""}]

    def _dimensions(self, name: str) -> set[str]:
        return {dimension(seen.unit) for seen in observe(name, list(self.results.values()))}

    def _only_measure(self, own: Sequence[str], demand: Demand) -> list[str]:
        """The one value of a check that is there for this row, whatever it is called."""
        with_units = all(limit.quantity.unit for limit in demand.limits)
        if len(own) > 1 and with_units:
            own = [n for n in self._in_dimension(own, demand) if "" not in self._dimensions(n)]
        if len(own) != 1 or slug(own[0]) in self._other_rows():
            return []
        words = name_words(words_of(own[0]))
        with_units = with_units and "" not in self._dimensions(own[0])
        named_for_check = slug(own[0]) in map(slug, self.binding.answering)
        fits = not words or named_for_check or demand in card_demands(self.bar)
        fits = fits or (with_units and self.bar.kind == "gate")
        wanted = name_words(demand.clause.words) | self.title
        return list(own) if fits and not conflicts(words, wanted) else []

    def _needs_value(self, demand: Demand, or_takes: bool = False) -> bool:
        """Whether a passing check or test is too little: the number itself must be seen."""
        if not (self.binding.answering or self.tests):
            return not (self._card_sets_number() and demand not in card_demands(self.bar))
        if self.binding.rule == 2 and demand in card_demands(self.bar):
            return True
        if self._card_sets_number():
            return False
        if demand.is_zero or not demand.clause.states_number:
            counted = demand.is_zero and not (demand.is_worded or demand.plain)
            return or_takes or (self.bar.kind == "metric" and counted)
        if self.bar.kind == "metric" or demand.plain or "coverage" in (demand.measure or ""):
            return True
        return or_takes or (demand.clause.terse and not self.tests and self.binding.rule != 2)

    def _measure(self, measure: str, demand: Demand | None) -> list[Answer]:
        """The answers of all checks that give `measure`; nothing if there is none."""
        planned = self.binding.providers.get(measure, ())
        giving = [name for name, result in self.results.items() if has(measure, result)]
        sources = list(dict.fromkeys([*planned, *giving]))
        bound = [name for name in self.binding.answering if name in sources]
        if measure == "duration_s" and not giving:
            bound = list(self.binding.answering)
        if built_in_named(measure) or self.bar.kind == "gate":
            if not bound and demand and self.answering and not self._needs_value(demand):
                return self._own_diagnostics(measure, demand)
            sources = bound or sources
        if gaps := [gap for name in sources if (gap := self._gap(name))]:
            return gaps
        results = [self.results[name] for name in sources]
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
        reporting = tuple(result for result in self.answering if result.diagnostics)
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
        if self.numbered or any(demand.plain for demand in self.demands):
            return []
        own = best_names(self._own_measures(), name_words(words_of(self.bar.text)), self.title)
        answers = []
        for name in dict.fromkeys(self.named + own):
            found = self._measure(name, None) or [_unbound(f"no check reported {name}")]
            answers += found
            answers += [self._check_answer(r.check_id) for one in found for r in one.results]
        return answers

    def _absent_names(self) -> Iterator[Answer]:
        """A card's measure, or a name listed beside real evidence, must be there too."""
        known = {slug(name) for name in (*self.named, *self.tests)}
        absent = [name for name in self.binding.names if slug(name) not in known]
        if self.binding.rule == 2:
            has_threshold = self.numbered or card_demands(self.bar)
            is_built_in = any(demand.plain for demand in card_demands(self.bar))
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
