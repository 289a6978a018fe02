"""Tells a title that only labels its row from one that says what the bar is about."""

from __future__ import annotations

import re
from dataclasses import replace

from validate_core.gates import names
from validate_core.gates.evidence_refs import is_manual
from validate_core.gates.patterns import word_set, words_of
from validate_core.gates.requirements import Requirement, requirements_of
from validate_core.gates.rows.lookup import Lookup
from validate_core.gates.vocabulary import HEADINGS, Vocabulary
from validate_core.records.measures import COVERAGE_PERCENTAGES

#: A word for a virtue or a practice. The names of products and places seldom end so.
_ABSTRACT = re.compile(r"\w{3,}(ing|ness|ity|ance|ence|ship|ment|ism|ene)")
#: Of those, the kinds of test and the places that the usual checks may well leave out.
_APART = word_set(
    "acceptance performance conformance compatibility portability scalability availability "
    "usability resilience persistence fuzzing staging deployment environment packaging"
)
_SORTING = word_set(
    "appsec sca secure net fast slow third party blocker must should nice core basic good bad "
    "clean tidy sanity foundation essential minimum team always rot debt green trunk mainline"
)
_ID = re.compile(
    r"\W*(?!(PY|IE|WIN|JDK|NODE|ES|K)\W?\d)([A-Z]|[A-Z]{2,6}[-_ .]([A-Z]+[-_.])?)\d+[a-z]?\W*"
)
_SENTENCE = re.compile(r"(?i)\b(it|things|don['’]t|keep|stay|never|nothing|everything)\b")
_WHOLE_PRODUCT = word_set("backend server app application library")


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
    vocabulary, project, title = lookup.vocabulary, lookup.project, lookup.row.title
    words = vocabulary.canonical(words_of(re.sub("(?i)continuous integration", "", title)))
    if words & (vocabulary.keywords | _APART) or "`" in title or is_manual(lookup.bar.how):
        return False
    if any(map(project.paths, words)) or names.other_platform(title, "", ""):
        return False
    # A title in another language tells us nothing.
    rest = frozenset(filter(str.isascii, words - HEADINGS - vocabulary.categories - _SORTING))
    if sum(check.check_class == "tests" for check in project.checks) == 1:
        rest -= _WHOLE_PRODUCT | (
            {"frontend"} if project.paths("*.{html,js,jsx,ts,tsx}") else set()
        )
    if all(_holds_for_parts(each, vocabulary) for each in requirements):
        rest = frozenset(w for w in rest if not _ABSTRACT.fullmatch(w))
    return not rest or bool(_SENTENCE.search(title))


def _holds_for_parts(requirement: Requirement, vocabulary: Vocabulary) -> bool:
    """What is true of all the code is true of any part that a title may mean. A share is not."""
    name = requirement.measure or ""
    if name in COVERAGE_PERCENTAGES or vocabulary.kind(name) == "share":
        return False
    return requirement.asks_success or all(each.operator[0] == "<" for each in requirement.limits)
