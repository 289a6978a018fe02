"""One bar against the results: all that the evidence says of it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from validate_core.gates.bar_evidence import BarEvidence, ResultIndex
from validate_core.gates.comparison import Assessment, assess_yes_or_no, bullet_list, compare
from validate_core.gates.evidence_refs import names_test, refs_in
from validate_core.gates.measurements import Measurement, measurements_of, reports_measure
from validate_core.gates.requirements import Requirement, registered_name
from validate_core.gates.vocabulary import BUILD, DIAGNOSTICS
from validate_core.records.bar import Binding, BindingRule
from validate_core.records.check import slug
from validate_core.records.result import Result


class BarEvaluator:
    def __init__(self, binding: Binding, index: ResultIndex) -> None:
        self.binding, self.bar, self.results = binding, binding.bar, index.results
        self.evidence = BarEvidence(binding, index)

    def assessments(self) -> list[Assessment]:
        """Nothing at all if the row is bound to nothing."""
        if not self.evidence.exist:
            return []
        assessments = [
            assessment
            for requirement in self.evidence.requirements
            for assessment in self._assess_requirement(requirement)
        ]
        assessments += self._assess_without_number()
        assessments += [self._assess_check(name) for name in self.binding.answering]
        assessments += [self._assess_tests(span) for span in self.evidence.tests]
        return assessments + list(self._assess_missing_names())

    def _assess_requirement(self, requirement: Requirement) -> list[Assessment]:
        clause, evidence = requirement.clause, self.evidence
        unanswered = _unbound(f'nothing measures "{clause.text}"')._replace(for_person=True)
        if not (clause.states_number or requirement.exact):
            return [] if evidence.is_bound else [unanswered]
        measures = evidence.measures_for(requirement)
        assessments = [
            assessment
            for name in measures
            for assessment in self._assess_measure(name, requirement)
        ]
        # "No errors" holds, whichever it means, when there are none of any kind.
        is_moot = (
            requirement.is_zero
            and assessments
            and all(each.status == "met" for each in assessments)
        )
        if len(measures) > 1 and not is_moot and not set(measures) <= set(evidence.named):
            several = ", ".join(f"`{name}`" for name in measures)
            return [_unbound(f'it is ambiguous which of {several} "{clause.text}" is about')]
        if assessments:
            return assessments
        if not evidence.needs_value(requirement):
            return []
        if clause.problem:
            return [Assessment("unmeasured", "ambiguous", clause.problem)]
        if not (requirement.exact or evidence.is_bound):
            return [unanswered]
        what = measures[0] if measures else requirement.measure or f'a value for "{clause.text}"'
        return [_unbound(f"no check reported {what}")]

    def _assess_measure(self, measure: str, requirement: Requirement | None) -> list[Assessment]:
        """The answers of all checks that give `measure`; nothing if there is none."""
        planned = self.binding.providers.get(measure, ())
        reporting = [
            name for name, result in self.results.items() if reports_measure(measure, result)
        ]
        providers = list(dict.fromkeys([*planned, *reporting]))
        bound = [name for name in self.binding.answering if name in providers]
        if measure == "duration_s" and not reporting:
            bound = list(self.binding.answering)
        if registered_name(measure) or self.bar.kind == "gate":
            if (
                not bound
                and requirement
                and self.evidence.answering
                and not self.evidence.needs_value(requirement)
            ):
                return self._assess_own_diagnostics(measure, requirement)
            providers = bound or providers
        if gaps := [gap for name in providers if (gap := self._missing_result(name))]:
            return gaps
        results = [self.results[name] for name in providers]
        silent = [r for r in results if not reports_measure(measure, r) and measure != "duration_s"]
        seen = measurements_of(measure, results, bool(requirement and requirement.severe_only))
        assessments = [
            assessment
            for one in seen
            for assessment in (
                compare(one, requirement, self.bar) if requirement else [assess_yes_or_no(one)]
            )
        ]
        assessments += filter(
            None, (self._assess_unreported(result, measure, requirement) for result in silent)
        )
        if measure == "tests_failed" and not silent:
            assessments += _none_passed(results)
        return assessments

    def _assess_own_diagnostics(self, measure: str, requirement: Requirement) -> list[Assessment]:
        """An absolute bar also counts the old findings in a report of no known class."""
        reporting = tuple(result for result in self.evidence.answering if result.diagnostics)
        if measure not in DIAGNOSTICS or measure.startswith("new_") or not reporting:
            return []
        errors_only = measure == "lint_errors" or requirement.severe_only
        severities = ("error",) if errors_only else ("error", "warning")
        found = tuple(d for r in reporting for d in r.diagnostics or () if d.severity in severities)
        seen = Measurement(measure, len(found), reporting, diagnostics=found)
        return compare(seen, requirement, self.bar)

    def _assess_unreported(
        self, result: Result, measure: str, requirement: Requirement | None
    ) -> Assessment | None:
        """A check that was to give `measure`, and didn't."""
        by_exit = measure == BUILD or result.check_id in self.binding.unreported
        if (
            by_exit
            and requirement
            and requirement.is_zero
            and measure not in ("tests_skipped", "tests_flaky")
        ):
            return self._assess_check(result.check_id)
        citation = f"check `{result.check_id}` did not report {measure}"
        return _unbound(citation)._replace(results=(result,))

    def _missing_result(self, name: str) -> Assessment | None:
        """Why a planned check gives no evidence, if it gives none."""
        result = self.results.get(name)
        if result is None:
            return Assessment("unmeasured", "not run", f"check `{name}` did not run")
        if result.status == "error":
            citation = f"check `{name}` gave no answer: {result.summary}"
            return Assessment("unmeasured", f"{name} errored", citation, (result,))
        return None

    def _assess_check(self, name: str) -> Assessment:
        if gap := self._missing_result(name):
            return gap
        result = self.results[name]
        if result.status == "pass":
            return Assessment("met", f"{name} passed", results=(result,))
        return Assessment(
            "failed", f"{name} failed", f"check `{name}` failed: {result.summary}", (result,)
        )

    def _assess_tests(self, span: str) -> Assessment:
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
        if gap := next(filter(None, map(self._missing_result, [*suspects, *absent])), None):
            return gap
        if not found:
            return Assessment("unmeasured", "no such test", f"no test that ran is `{span}`")
        failed = [test for test, _ in found if test.failed]
        unproven = failed or [test for test, _ in found if test.outcome != "passed"]
        measured = f"{len(found) - len(unproven)} of {len(found)} tests passed"
        if not unproven:
            return Assessment("met", measured, results=results)
        lines = [
            ": ".join(
                filter(None, (str(t.place or ""), t.id, t.message.strip().partition("\n")[0]))
            )
            for t in unproven
        ]
        what = "failed" if failed else "skipped, which is not evidence"
        citation = f"`{span}`: {len(unproven)} of {len(found)} tests {what}{bullet_list(lines)}"
        return Assessment("failed" if failed else "unmeasured", measured, citation, results)

    def _assess_without_number(self) -> list[Assessment]:
        """A row with no number is held to what its measures say, and their checks must pass."""
        if self.evidence.numbered or any(
            requirement.exact for requirement in self.evidence.requirements
        ):
            return []
        assessments = []
        for name in self.evidence.measures_of_prose():
            found = self._assess_measure(name, None) or [_unbound(f"no check reported {name}")]
            assessments += found
            assessments += [self._assess_check(r.check_id) for one in found for r in one.results]
        return assessments

    def _assess_missing_names(self) -> Iterator[Assessment]:
        """A card's measure, or a name listed beside real evidence, must be there too."""
        known = {slug(name) for name in (*self.evidence.named, *self.evidence.tests)}
        absent = [name for name in self.binding.names if slug(name) not in known]
        if self.binding.rule == BindingRule.CARD:
            has_threshold = self.evidence.numbered or self.evidence.from_card
            is_built_in = any(requirement.exact for requirement in self.evidence.from_card)
            if absent and not is_built_in and (has_threshold or not self.binding.answering):
                yield _unbound(f"no check reported {absent[0]}")
        elif self.binding.rule != BindingRule.CHECK:
            refs = refs_in(self.bar.how)
            evidence = {ref.list_number for ref in refs if ref.text not in absent}
            for text, _, number in refs:
                if text in absent and number in evidence and text[0].isalnum() and " " not in text:
                    yield _unbound(f"`{text}` is no check, measure or test of this run")


def _unbound(citation: str) -> Assessment:
    return Assessment("unmeasured", "not measured", citation, needs_binding=True)


def _none_passed(results: Sequence[Result]) -> list[Assessment]:
    """No failure among no tests proves nothing."""
    counts = [
        seen.value
        for name in ("tests_passed", "tests_failed")
        for seen in measurements_of(name, results)
    ]
    totals = [seen.value for seen in measurements_of("tests_total", results)]
    if counts == [0, 0] or totals == [0]:
        return [Assessment("unmeasured", "no test ran", "no test ran", tuple(results))]
    return []
