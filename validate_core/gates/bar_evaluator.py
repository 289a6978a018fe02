"""Assesses one bar against the results of a run."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from validate_core.gates import resolved_checks
from validate_core.gates.bar_evidence import BarEvidence, ResultIndex
from validate_core.gates.comparison import (
    Assessment,
    assess_yes_or_no,
    bullet_list,
    compare,
)
from validate_core.gates.evidence_refs import names_test, refs_in
from validate_core.gates.measurements import Measurement, measurements_of, reports_measure
from validate_core.gates.providers import supplying_checks
from validate_core.gates.requirements import Requirement, counts_findings
from validate_core.gates.value_comparison import compare_values
from validate_core.gates.vocabulary import Vocabulary
from validate_core.records.bar import Binding, BindingRule
from validate_core.records.check import slug
from validate_core.records.evidence import Value
from validate_core.records.measures import (
    BUILD_FAILURES,
    COMMAND_TIME,
    COVERAGE_PERCENTAGES,
    PEAK_MEMORY,
)
from validate_core.records.result import Result

_OF_OUTCOMES = ("tests_failed", "tests_passed_pct")


class BarEvaluator:
    """Collects what each piece of evidence says of one bar."""

    def __init__(self, binding: Binding, index: ResultIndex) -> None:
        self.binding, self.bar, self.results = binding, binding.plain or binding.bar, index.results
        self.index = index
        self.vocabulary = index.vocabulary
        self.evidence = BarEvidence(binding, index)

    def assessments(self) -> list[Assessment]:
        """Return all assessments of the bar, or none if the row is unbound."""
        binding = self.binding
        obstacles = [_unbound(each)._replace(for_person=True) for each in binding.obstacles]
        if any(
            self.index.has(n) and n not in self.vocabulary.measures for n in self.evidence.named
        ):
            obstacles = []
        # What else would answer is not what the row names.
        if not self.evidence.exists or (obstacles and not binding.resolved):
            return obstacles
        assessments = []
        for requirement in self.evidence.requirements:
            assessments += self._assess_requirement(requirement)
        assessments += self._assess_without_number()
        assessments += [self._assess_check(name) for name in self.binding.answering]
        assessments += [self._assess_tests(span) for span in self.evidence.tests]
        return assessments + list(self._assess_missing_names()) + obstacles

    @property
    def _has_own_tests(self) -> bool:
        written = {
            ref.text for ref in refs_in(self.binding.bar.how, self.vocabulary) if ref.kind == "test"
        }
        return not (self.binding.resolved or written.issuperset(self.binding.tests))

    def _assess_requirement(self, requirement: Requirement) -> list[Assessment]:
        clause, evidence = requirement.clause, self.evidence
        unanswered = _unbound(f'nothing measures "{clause.text}"')._replace(for_person=True)
        if not (clause.states_number or requirement.exact):
            return [] if evidence.is_bound else [unanswered]
        is_findings = self.vocabulary.kind(requirement.measure) == "findings"
        if self.binding.must_succeed and is_findings and requirement.is_implied:
            return []
        # The tests that stand for its suite are assessed one by one, and no others count.
        if requirement.asks_success and requirement.measure in _OF_OUTCOMES and self._has_own_tests:
            return []
        measures = evidence.measures_for(requirement)
        is_reported = any(self._has_source(name, requirement) for name in measures)
        if not is_reported and (printed := self._assess_printed(requirement)):
            return printed + self._assess_other_tools(requirement)
        assessments = []
        for name in measures:
            assessments += self._assess_measure(name, requirement)
        # "No errors" holds, whichever it means, when there are none of any kind.
        is_moot = requirement.is_zero and {each.status for each in assessments} == {"met"}
        if len(measures) > 1 and not is_moot and not set(measures) <= set(evidence.named):
            several = ", ".join(f"`{name}`" for name in measures)
            return [_unbound(f'it is ambiguous which of {several} "{clause.text}" is about')]
        if assessments := assessments + self._assess_other_tools(requirement):
            return assessments
        if not evidence.needs_value(requirement):
            return []
        if clause.problem:
            return [Assessment("unmeasured", "ambiguous", clause.problem)]
        if not (requirement.exact or evidence.is_bound):
            return [unanswered]
        what = measures[0] if measures else requirement.measure or f'a value for "{clause.text}"'
        return [_unbound(f"no check reported {what}")]

    def _has_source(self, measure: str, requirement: Requirement) -> bool:
        """What the row's own command prints comes before our stand-ins and our stopwatch."""
        definition = self.vocabulary.measures.get(measure)
        is_inferred = measure in (COMMAND_TIME, PEAK_MEMORY) and not requirement.exact
        if is_inferred or (definition and definition.is_fallback):
            return False
        return bool(self.binding.providers.get(measure) or self._reporting(measure))

    def _assess_printed(self, requirement: Requirement) -> list[Assessment]:
        if exact := self._compare_printed(requirement, 0):
            return exact
        if requirement.clause.is_relative or any(x.operator[0] != "<" for x in requirement.limits):
            return []
        # A ceiling on a percentile holds if a higher one meets it, and is missed by a lower one.
        higher = self._compare_printed(requirement, 1)
        if higher and all(each.status == "met" for each in higher):
            return higher
        return [each for each in self._compare_printed(requirement, -1) if each.status == "failed"]

    def _compare_printed(self, requirement: Requirement, side: int) -> list[Assessment]:
        return [
            assessment
            for result, labels in self.evidence.printed_for(requirement, side)
            for label in labels
            for assessment in compare_values(label, [result], requirement, self.binding, self.index)
        ]

    def _assess_measure(self, measure: str, requirement: Requirement | None) -> list[Assessment]:
        """Return the assessments from all checks that give `measure`, if there are any."""
        vocabulary, evidence = self.vocabulary, self.evidence
        planned, reporting = self.binding.providers.get(measure, ()), self._reporting(measure)
        providers = list(dict.fromkeys([*planned, *reporting]))
        bound = [name for name in self.binding.answering if name in providers]
        if measure == "duration_s" and not reporting:
            bound = list(self.binding.answering)
        if vocabulary.registered_name(measure) or self.bar.kind == "gate":
            if bound:
                providers = bound
            elif requirement and evidence.answering and not evidence.needs_value(requirement):
                return self._assess_own_diagnostics(measure, requirement)
        if gaps := [gap for name in providers if (gap := self._missing_result(name))]:
            return gaps
        results = [self.results[name] for name in providers]
        silent = [result for result in results if result.check_id not in reporting]
        if requirement:
            giving = [r for r in results if r not in silent or measure == "duration_s"]
            assessments = compare_values(measure, giving, requirement, self.binding, self.index)
        else:
            assessments = list(map(assess_yes_or_no, measurements_of(measure, results, vocabulary)))
        if measure != "duration_s":
            assessments += [self._assess_unreported(each, measure, requirement) for each in silent]
        if measure == "tests_failed" and not silent:
            assessments += _assess_no_tests(results, vocabulary)
        return assessments

    def _reporting(self, measure: str) -> list[str]:
        """Return the checks that have a value for `measure` and may answer for this row."""
        binding, vocabulary, card = self.binding, self.vocabulary, self.bar.card
        names = [
            n for n, result in self.results.items() if reports_measure(measure, result, vocabulary)
        ]
        is_registered = measure in vocabulary.measures
        printed = (
            card.measure if card and card.command and binding.rule == BindingRule.CARD else None
        )
        if (binding.resolved and is_registered) or (printed and printed not in vocabulary.measures):
            return [name for name in names if name in binding.answering]
        planned = binding.providers.get(measure, ())
        if measure == "duration_s" and planned:
            # Every check has one.
            return [name for name in names if name in (*planned, *binding.answering)]
        others = self.index.private.difference(binding.private, planned)
        return [name for name in names if name not in others]

    def _assess_other_tools(self, requirement: Requirement) -> list[Assessment]:
        """Hold to a count of findings those of the row's tools that give none of its measures."""
        binding = self.binding
        supplying = supplying_checks(binding)
        others = [n for n in binding.resolved if n not in (*supplying, *binding.must_succeed)]
        is_plain = not any(each.quantity.unit or each.from_base for each in requirement.limits)
        is_count = self.vocabulary.kind(requirement.measure) == "findings" or (
            requirement.is_zero or counts_findings(requirement, self.vocabulary)
        )
        if not (others and requirement.limits and is_plain and is_count):
            return []
        if gaps := [gap for name in others if (gap := self._missing_result(name))]:
            return gaps
        results = [self.results[name] for name in others]
        return resolved_checks.assess_findings(results, requirement, binding, self.vocabulary)

    def _assess_own_diagnostics(self, measure: str, requirement: Requirement) -> list[Assessment]:
        """Assess an absolute bar by all findings, old ones too, in a report of no known class."""
        reporting = tuple(result for result in self.evidence.answering if result.diagnostics)
        reporting = tuple(each for each in reporting if each.check_id not in self.binding.resolved)
        is_findings = self.vocabulary.kind(measure) == "findings"
        if not is_findings or measure.startswith("new_") or not reporting:
            return []
        errors_only = measure == "lint_errors" or requirement.severe_only
        severities = ("error",) if errors_only else ("error", "warning")
        found = tuple(d for r in reporting for d in r.diagnostics or () if d.severity in severities)
        definition = self.vocabulary.measures[measure]
        count = Measurement(measure, len(found), reporting, None, (), found, definition)
        return compare(count, requirement, self.bar, self.vocabulary)

    def _assess_unreported(
        self, result: Result, measure: str, requirement: Requirement | None
    ) -> Assessment:
        """Assess a check that was to give `measure`, and didn't."""
        if measure in (COMMAND_TIME, PEAK_MEMORY) and result.exit:
            return self._assess_check(result.check_id)
        has_only_exit = measure == BUILD_FAILURES or result.check_id in self.binding.unreported
        is_shown_by_exit = measure not in ("tests_skipped", "tests_flaky")
        if has_only_exit and is_shown_by_exit and requirement and requirement.is_zero:
            return self._assess_check(result.check_id)
        citation = f"check `{result.check_id}` did not report {measure}"
        return _unbound(citation)._replace(results=(result,))

    def _missing_result(self, name: str) -> Assessment | None:
        """Return why a planned check gives no evidence, or None if it gives some."""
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
        if name in self.binding.must_succeed:
            return resolved_checks.assess_success(result)
        measures = set(self.binding.measures)
        is_of_coverage = measures and measures.issubset(COVERAGE_PERCENTAGES)
        if is_of_coverage and name in self.binding.resolved and name not in self.binding.private:
            # Safe: a test that fails there has a finding of its own.
            return resolved_checks.assess_run(replace(result, tests=None))
        if name in self.binding.resolved:
            return resolved_checks.assess_run(result)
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
            if names_test(span, test, self.vocabulary)
        ]
        results = tuple({result.check_id: result for _, result in found}.values())
        test_checks = self.binding.providers.get("tests_total", ())
        suspects = [result.check_id for result in results] or list(test_checks)
        suspects += [name for name in test_checks if name not in self.results]
        for name in suspects:
            if gap := self._missing_result(name):
                return gap
        if not found:
            return Assessment("unmeasured", "no such test", f"no test that ran is `{span}`")
        failed = [test for test, _ in found if test.failed]
        unproven = failed or [test for test, _ in found if test.outcome != "passed"]
        measured = f"{len(found) - len(unproven)} of {len(found)} tests passed"
        if not unproven:
            return Assessment("met", measured, results=results)
        lines = []
        for test in unproven:
            headline = test.message.strip().partition("\n")[0]
            lines.append(": ".join(filter(None, (str(test.place or ""), test.id, headline))))
        what = "failed" if failed else "skipped, which is not evidence"
        citation = f"`{span}`: {len(unproven)} of {len(found)} tests {what}{bullet_list(lines)}"
        assessment = Assessment("failed" if failed else "unmeasured", measured, citation, results)
        return assessment._replace(unproven_tests=tuple(test.id for test in unproven))

    def _assess_without_number(self) -> list[Assessment]:
        """Assess a row with no number by what its measures say. Their checks must pass too."""
        if self.evidence.numbered or any(each.exact for each in self.evidence.requirements):
            return []
        assessments = []
        for name in self.evidence.measures_of_prose():
            found = self._assess_measure(name, None) or [_unbound(f"no check reported {name}")]
            assessments += found
            assessments += [self._assess_check(r.check_id) for one in found for r in one.results]
        return assessments

    def _assess_missing_names(self) -> Iterator[Assessment]:
        """Yield a gap for a card's measure, or a name listed beside evidence, that is absent."""
        known = {slug(name) for name in (*self.evidence.named, *self.evidence.tests)}
        absent = [name for name in self.binding.names if slug(name) not in known]
        if self.binding.rule == BindingRule.CARD:
            has_threshold = self.evidence.numbered or self.evidence.from_card
            is_registered = any(requirement.exact for requirement in self.evidence.from_card)
            if absent and not is_registered and (has_threshold or not self.binding.answering):
                yield _unbound(f"no check reported {absent[0]}")
        elif self.binding.rule != BindingRule.CHECK:
            refs = refs_in(self.bar.how, self.vocabulary)
            evidence = {ref.list_number for ref in refs if ref.text not in absent}
            for text, _, number in refs:
                if text in absent and number in evidence and text[0].isalnum() and " " not in text:
                    yield _unbound(f"`{text}` is no check, measure or test of this run")


def _unbound(citation: str) -> Assessment:
    return Assessment("unmeasured", "not measured", citation, needs_binding=True)


def _assess_no_tests(results: Sequence[Result], vocabulary: Vocabulary) -> list[Assessment]:
    """Return a gap if no test ran, since no failure among no tests proves nothing."""

    def values(name: str) -> list[Value]:
        return [each.value for each in measurements_of(name, results, vocabulary)]

    counts = values("tests_passed") + values("tests_failed")
    totals = values("tests_total")
    if counts == [0, 0] or totals == [0]:
        return [Assessment("unmeasured", "no test ran", "no test ran", tuple(results))]
    return []
