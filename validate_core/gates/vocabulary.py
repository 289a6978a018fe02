"""Which registered measures the words of a bar mean.

Words mean a measure exactly only if its topic knows every one of them. "Coverage of the payment
module" has a word that we can't honour, so the project's coverage is no answer to it.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from validate_core.gates import patterns
from validate_core.gates.patterns import word_set, words_of
from validate_core.gates.quantities import dimension
from validate_core.host.measures import HAS_NEW_TWIN, Measure, Topic, Wording
from validate_core.records.check import slug
from validate_core.records.measures import COVERAGE_PERCENTAGES

if TYPE_CHECKING:
    from validate_core.tools.definition import Tool

Words = frozenset[str]

FILLER = word_set(
    "a an the all any every each of in on at to for from by with across and or is are be been has "
    "have must should shall will stay stays remain remains keep kept maintain maintained always it "
    "its there that this our we no not never do does drop fall go reach reaches code source ci pr "
    "commit merge check checks checked checking checker run runs report reports reported reporting "
    "found measured enforced required allowed permitted tolerated count number percent percentage "
    "pct level threshold target minimum maximum min max automated result results status as per "
    "outstanding open remaining unresolved still locally find finds shows detected met meets "
    "thresholds targets items instances occurrences"
)
#: The words that the grammar itself reads. Topics and tools bring the others.
_SYNONYMS = {
    "pass": "passes passing passed green succeed succeeds succeeded successful successfully "
    "success ok clean cleanly clear",
    "fail": "fails failing failed failure failures red broken break breaks",
    "finding": "issue issues violation violations problem problems alert alerts offenses offences",
    "new": "newly changed change changes diff patch added modified touched introduced introduces "
    "introduce adds add",
    "overall": "total whole entire global project repo repository codebase wide full workspace "
    "solution aggregate combined",
    "severe": "high critical serious blocker blocking",
}
_PHRASES = (
    # A floor for each file is not one for their sum.
    (re.compile(r"\b(each|every|per|any|no) (new|changed|modified|touched) file\b"), "new singly"),
    (re.compile(r"\b(each|every|per|any|no)( \w+)? file\b"), "singly"),
    (re.compile(r"\b(each|every|per|any|no) (?=(function|method)\b)"), "apiece "),
    (re.compile(r"\b(severity error|error (severity|level))\b"), "severe"),
    (re.compile(r"\bexits?( with)?( code| status)? 0\b"), "pass"),
    (re.compile(r"\b(on|in|for) (the |this )?(main|default|feature|pr) branch\b"), ""),
    (re.compile(r"\bbefore (merge|merging|release)\b"), ""),
)
#: These narrow nothing, so they may stand beside any topic's words.
_NEUTRAL_WORDS = word_set(
    "quality correctness reliability maintainability testability hygiene health style safety "
    "static regression functional functionality gate stability standard cleanliness overall"
)
#: In a title these say what kind of rule the row is, or when it applies, and narrow nothing.
HEADINGS = word_set(
    "release merge ready readiness done definition dod verification validation confidence "
    "robustness behaviour behavior pipeline engineering general baseline basic technical criteria "
    "criterion requirement policy pre push mandatory hard assurance qa development delivery "
    "soundness readability consistency convention simplicity maintenance software product floor "
    "ceiling budget limit ratchet bar rule enforcement compliance metric "
    "delta decrease increase growth completeness feedback discipline trust craft craftsmanship "
    "determinism predictability repeatability dependability clarity tidiness velocity dx tdd "
    "analysis analyzer tool tooling excellence developer experience cd risk coding"
)
#: These may stand beside the words of any count of findings.
_FINDINGS_WORDS = word_set("error warning finding pass new severe severity")


class _IndexedTopic(NamedTuple):
    """A topic with its measures, and with its words in their canonical form."""

    topic: Topic
    measures: Sequence[Measure]
    keywords: Words
    allowed: Words
    required: Words
    #: The words that a title may have if it is to be passed over; None for the usual ones.
    headings: Words | None

    def select(self, wording: Wording) -> Sequence[str]:
        """Return the names of its measures that `wording` asks for."""
        if not wording.words & self.keywords:
            return ()
        if self.required and not wording.words & self.required:
            return ()
        if self.topic.select:
            return self.topic.select(wording)
        names = []
        for measure in self.measures:
            if _fits(measure, wording):
                only_new = measure.kind in HAS_NEW_TWIN and "new" in wording.words
                names.append(f"new_{measure.name}" if only_new else measure.name)
        return names


class Vocabulary:
    """All that plugins tell the gates: measures and their words, tools' names, and languages'."""

    def __init__(
        self,
        measures: Sequence[Measure],
        tool_meanings: Mapping[str, str],
        version_names: Iterable[str],
        test_suffixes: Iterable[str],
        tools: Collection[Tool] = (),
        task_runners: Iterable[str] = (),
    ) -> None:
        #: By name, with the `new_` twin of each count of findings.
        self.measures = {each.name: each for each in measures}
        for measure in measures:
            if measure.kind in HAS_NEW_TWIN:
                self.measures.setdefault(f"new_{measure.name}", _new_twin(measure))
        self._by_slug = {slug(name): name for name in self.measures}
        #: Matches at the end of the text before a version number.
        languages = list(version_names)
        self.before_version = patterns.before_version([*patterns.VERSIONED, *languages])
        self.before_language_version = patterns.before_version(languages)
        #: The programs whose next word is a task, so that "make lint" needs no backticks.
        self.task_runners = frozenset(task_runners)
        #: A regular expression for the suffix of a test file.
        self.test_suffix = patterns.any_of(test_suffixes)

        self._synonyms = {w: name for name, words in _SYNONYMS.items() for w in words.split()}
        self._taken = {*_SYNONYMS, *self._synonyms}
        self._early_phrases: dict[str, str] = {}
        self._late_phrases: dict[str, str] = {}
        self._topics = [self._index(topic, its) for topic, its in _by_topic(measures)]
        self._tools = {tool.name: tool for tool in tools if tool.meaning or tool.command}
        self._spellings = {
            " ".join(words_of(name)): tool.name
            for tool in self._tools.values()
            for name in (tool.name, *tool.aliases)
            if name not in self._taken
        }
        #: The tools whose names are ordinary words, so that they count only where they stand alone.
        self.homonyms = {
            t.name for t in tools if t.name in self._taken and t.check_class == "audit"
        }
        spelt = patterns.any_of(self._spellings).replace(r"\ ", "[-. ]")
        #: Matches the name of a tool in prose.
        self.tool_pattern = re.compile(rf"(?<![\w.-]){spelt}(?![\w-]|\.\w)", re.IGNORECASE)
        for name, meaning in tool_meanings.items():
            self._add_synonym(name, meaning, is_tool=True)
        self._early_pattern = re.compile(rf"\b{patterns.any_of(self._early_phrases)}\b")
        self._late_pattern = re.compile(rf"\b{patterns.any_of(self._late_phrases)}\b")

        #: The keywords of all topics, and every word that some topic allows.
        self.keywords = frozenset[str]().union(*(each.keywords for each in self._topics))
        #: The tools that are topics of their own, since they take many measures.
        self.services = self.keywords & {t.name for t in tools if t.check_class != "coverage"}
        usual = (t for t in self._topics if not any(each.is_fallback for each in t.measures))
        #: The words by which a title may sort a row without saying what it is about.
        self.categories = frozenset(["complexity"]).union(*(each.allowed for each in usual))
        self.known_words = frozenset[str]().union(*(each.allowed for each in self._topics))

    def canonical(self, words: Iterable[str]) -> Words:
        """Return one word for each meaning in `words`, without filler."""
        text = " ".join(words)
        text = self._early_pattern.sub(lambda match: self._early_phrases[match[0]], text)
        for pattern, replacement in _PHRASES:
            text = pattern.sub(replacement, text)
        text = self._late_pattern.sub(lambda match: self._late_phrases[match[0]], text)
        return self._canonical_words(text.split())

    def exact_measures(self, wording: Wording, heading: Words = frozenset()) -> tuple[str, ...]:
        """Return the measures that all these words ask for, under a title that is passed over."""
        fitting = [
            each
            for each in self._topics
            if wording.words <= each.allowed
            and heading <= (self.categories if each.headings is None else each.headings)
        ]
        return _first_selection(fitting, wording)

    def allowed_words(self, measure: str) -> Words:
        """Return the words that a row may have and still be about `measure` alone."""
        topics = (t for t in self._topics if any(each.name == measure for each in t.measures))
        return frozenset[str]().union(*(each.allowed for each in topics))

    def tool_named(self, spelling: str) -> str:
        return self._spellings[" ".join(words_of(spelling))]

    def tools_for(self, name: str, title: str) -> list[str]:
        """Return the modes of a program that a title asks for, such as its formatter."""
        asked = self.canonical(words_of(self.tool_pattern.sub("", title)))
        modes = self.modes_of(name)
        meant = {tool.meaning: tool.name for tool in reversed(modes) if tool.meaning in asked}
        own = self._tools[name].meaning
        return [name if meaning == own else mode for meaning, mode in meant.items()] or [name]

    def modes_of(self, name: str) -> list[Tool]:
        return [tool for tool in self._tools.values() if f"{tool.name}-".startswith(f"{name}-")]

    def runs_tests(self, tool: str) -> bool:
        return tool in self._tools and self._tools[tool].check_class in ("tests", "coverage")

    def audits(self, tool: str) -> bool:
        return tool in self._tools and self._tools[tool].check_class == "audit"

    def has_one_job(self, tool: str) -> bool:
        """Return whether a pass by the tool can only mean one thing, as a linter's can't."""
        known = self._tools.get(tool)
        finds_one_kind = known and (known.check_class == "audit" or "secrets" in known.provides)
        return bool(known and (finds_one_kind or known.meaning in ("", "formatting")))

    def holds_own_rules(self, tool: str) -> bool:
        """Return whether the tool is a linter or a type checker, whose rules are its settings."""
        return tool in self._tools and self._tools[tool].meaning in ("lint", "type")

    def as_spelt(self, tool: str, text: str) -> str:
        """Return the alias that `text` has for a tool of coverage, as that tells its language."""
        aliases = self._tools[tool].aliases if self.only_displays(tool) else ()
        return next((alias for alias in aliases if alias in text.lower()), tool)

    def never_fails(self, tool: str) -> bool:
        return tool in self._tools and self._tools[tool].exit_codes == (0,)

    def limit_options(self, tool: str, measure: str | None) -> str:
        return self._tools[tool].limit_options.get(measure or "", "") if tool in self._tools else ""

    def only_displays(self, tool: str) -> bool:
        """Return whether a tool gives the same number as any other of its kind would."""
        return tool in self._tools and self._tools[tool].check_class == "coverage"

    def checks_types(self, tool: str) -> bool:
        return tool in self._tools and "type_errors" in self._tools[tool].provides

    def can_be_narrowed(self, name: str) -> bool:
        """Return whether a measure can be taken for some of the files."""
        return self.kind(name) in HAS_NEW_TWIN or name in COVERAGE_PERCENTAGES

    def is_sampled(self, name: str) -> bool:
        return self.kind(name) in ("each", "share")

    def mentioned_measures(self, wording: Wording) -> tuple[str, ...]:
        """Return the measures that some of these words speak of. They bind no row by themselves."""
        # Every check has a duration, so a mention of a time is no reason to take that one.
        topics = [t for t in self._topics if all(m.name != "duration_s" for m in t.measures)]
        return _first_selection(topics, wording)

    def registered_name(self, name: str) -> str | None:
        """Return the name of the registered measure that `name` spells, if there is one."""
        return self._by_slug.get(slug(name))

    def kind(self, name: str | None) -> str:
        """Return a measure's kind. One that is not registered is a "value"."""
        measure = self.measures.get(name or "")
        return measure.kind if measure else "value"

    def is_count(self, name: str | None) -> bool:
        return self.kind(name) in ("count", "findings")

    def parts(self, name: str) -> tuple[str, ...]:
        """Return the measures that checks must report for `name`: its parts, or else itself."""
        measure = self.measures.get(name)
        return measure.parts if measure and measure.parts else (name,)

    def _index(self, topic: Topic, measures: Sequence[Measure]) -> _IndexedTopic:
        for meaning, synonyms in topic.synonyms.items():
            for synonym in synonyms:
                self._add_synonym(synonym, meaning, is_tool=False)
        keywords = self._canonical_words(words_of(topic.keywords))
        required = self._canonical_words(words_of(topic.requires))
        allowed = self._canonical_words(words_of(topic.qualifiers)) | keywords | required
        allowed |= _NEUTRAL_WORDS
        if any(measure.kind == "findings" for measure in measures):
            allowed |= _FINDINGS_WORDS
        if any(measure.kind in HAS_NEW_TWIN for measure in measures):
            allowed |= {"new"}
        headings = None
        if topic.headings is not None:
            headings = allowed | self._canonical_words(words_of(topic.headings))
        self._taken |= allowed
        return _IndexedTopic(topic, measures, keywords, allowed, required, headings)

    def _add_synonym(self, name: str, meaning: str, is_tool: bool) -> None:
        """A word keeps its first meaning, so that a later plugin can't take it from a topic."""
        name, meaning = " ".join(words_of(name)), " ".join(words_of(meaning))
        if not (name and meaning) or name in self._taken:
            return
        self._taken.add(name)
        if " " not in name and " " not in meaning:
            self._synonyms[name] = meaning
        elif is_tool and " " not in meaning:
            # Shortened sooner, a name of two words would make "every ... file" a per-file bar.
            self._late_phrases[name] = meaning
        else:
            self._early_phrases[name] = meaning

    def _canonical_words(self, words: Iterable[str]) -> Words:
        kept = (word for word in words if word not in FILLER)
        return frozenset(self._synonyms.get(word) or singular(word) for word in kept)


def singular(word: str) -> str:
    return word[:-1] if len(word) > 3 and word.endswith("s") and word[-2] not in "su" else word


def _new_twin(measure: Measure) -> Measure:
    """Return the measure that counts only those of its findings that the change brought."""
    parts = tuple(f"new_{part}" for part in measure.parts)
    return replace(measure, name=f"new_{measure.name}", parts=parts, topic=None, check_class=None)


def _by_topic(measures: Sequence[Measure]) -> list[tuple[Topic, list[Measure]]]:
    """Return each topic with its measures, in the order of priority."""
    grouped: dict[Topic, list[Measure]] = {}
    for measure in measures:
        if measure.topic:
            grouped.setdefault(measure.topic, []).append(measure)
    return sorted(grouped.items(), key=lambda pair: (pair[0].priority, pair[1][0].name))


def _first_selection(topics: Sequence[_IndexedTopic], wording: Wording) -> tuple[str, ...]:
    """Return the measures that `wording` asks of the first topics, by priority, that have any."""
    names: list[str] = []
    priority = None
    for each in topics:
        if names and each.topic.priority != priority:
            break
        names += each.select(wording)
        priority = each.topic.priority
    return tuple(names)


def _fits(measure: Measure, wording: Wording) -> bool:
    """Return whether a clause's limit is one that `measure` can be held to."""
    says_pass = "pass" in wording.words
    if measure.kind == "status":
        return wording.limit == "none" and says_pass
    if measure.kind in ("count", "findings"):
        return not wording.dimension and (wording.limit != "none" or says_pass)
    if measure.kind == "score":
        return wording.limit == "number" and wording.dimension in ("", "percent")
    if wording.limit == "none":
        return False
    if measure.unit == "%":
        return wording.dimension in ("", "percent")
    return wording.dimension == dimension(measure.unit)
