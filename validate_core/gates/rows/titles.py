"""Tells a title that only labels its row from one that says what the bar is about."""

from __future__ import annotations

import re
from dataclasses import replace

from validate_core.gates import names
from validate_core.gates.patterns import word_set, words_of
from validate_core.gates.requirements import Requirement, requirements_of
from validate_core.gates.rows.lookup import Lookup
from validate_core.gates.vocabulary import HEADINGS, Vocabulary
from validate_core.records.measures import COVERAGE_PERCENTAGES

#: Kinds of test and of file that the usual checks may well leave out.
_APART = word_set(
    "integration e2e end contract smoke acceptance load stress soak performance benchmark visual "
    "snapshot browser ui mobile device system fuzz property mutation chaos migration bdd uat "
    "docker dockerfile container image helm kubernetes k8s infra infrastructure iac chart "
    "markdown yaml json css html schema proto openapi template notebook script shell workflow"
)
_ID = re.compile(r"\W*[A-Z]{1,6}(?:[-_ .][A-Z]{1,6})?[-_ .]?\d+[a-z]?\W*")
_SENTENCE = re.compile(r"(?i)\b(it|we|our|things|don['’]t|keep|stay|never|nothing|everything)\b")
_SIDES = word_set("backend frontend server client app application library")


def drop_label(lookup: Lookup) -> None:
    """Take away a title that stands in the way of a bar that is whole without it."""
    vocabulary, row = lookup.vocabulary, lookup.row
    if not row.title or any(each.exact for each in lookup.requirements):
        return
    bare = replace(row, title="")
    # The bar must say what it is about, with no help from "How checked".
    requirements = requirements_of(replace(bare, how=""), vocabulary)
    if not (requirements and all(each.exact for each in requirements)):
        return
    if _ID.fullmatch(row.title) or _labels(lookup, requirements):
        lookup.row = bare


def _labels(lookup: Lookup, requirements: tuple[Requirement, ...]) -> bool:
    vocabulary, title = lookup.vocabulary, lookup.row.title
    words = vocabulary.canonical(words_of(re.sub("(?i)continuous integration", "", title)))
    if words & (vocabulary.keywords | _APART) or "`" in title:
        return False
    if any(map(lookup.project.paths, words)) or vocabulary.tool_pattern.search(title):
        return False
    if names.other_platform(title, "", "") or names.versions(title, "", "", vocabulary):
        return False
    if all(_holds_for_parts(each, vocabulary) for each in requirements):
        return True
    suites = sum(check.check_class == "tests" for check in lookup.project.checks)
    rest = words - HEADINGS - vocabulary.categories - (_SIDES if suites == 1 else frozenset())
    return not any(map(str.isascii, rest)) or bool(_SENTENCE.search(title))


def _holds_for_parts(requirement: Requirement, vocabulary: Vocabulary) -> bool:
    """What is true of all the code is true of any part that a title may mean. A share is not."""
    name = requirement.measure or ""
    if name in COVERAGE_PERCENTAGES or vocabulary.kind(name) == "share":
        return False
    return requirement.asks_success or all(each.operator[0] == "<" for each in requirement.limits)
