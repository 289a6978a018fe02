"""What the prose beside a command takes for a good result. Where it is unclear, nothing."""

from __future__ import annotations

import re
from typing import NamedTuple

from validate_core.api import code_spans
from validate_plugins.claims.builder.searches import has_search

_NUMBERS = {"no": 0, "zero": 0, "a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5}
_NUMBER = rf"(\d{{1,9}}|{'|'.join(_NUMBERS)})"
_HITS = r"(?:match(?:es|ing)?|results?|hits?|output|occurrences?|lines?|files?|findings?)\b"
_LEAD = (
    r"(?:(?:it|there|this|the \w+|output|results?) )?"
    r"(?:(?:should|must|expect(?:s|ed)?:?(?: to)?) )?"
    r"(?:(?:be|is|(?:have|has|return|find|show|give|produce|yield|print|report|match)(?:e?s)?) )?"
)
_NONE = re.compile(
    rf"{_LEAD}(?:(?:no|zero|0) {_HITS}|nothing\b|empty\b|none\b|absent\b|not (?:found|present)|0$)"
    r"|(?:should|must) ?(?:not|never|n't) (?:match|appear|exist|occur|be (?:found|present)"
    rf"|(?:find|return|have|show) any)(?: ?(?:any)?(?:thing|where| {_HITS}))?"
)
_BAD_MATCH = re.compile(
    rf"(?:(?:any|an?|each|every) )?{_HITS}(?: found)? (?:is|are|means?|indicates?|=) "
    r"(?:an? |the |this )?(?:bug|violation|fail(?:ure)?|error|problem|defect|pitfall|bad|wrong)s?\b"
)
_HARMLESS_END = re.compile(
    r"(?: (?:should be |must be |are |is )?(?:found|expected|returned|allowed|at all|anywhere"
    r"|good|correct|a pass|remain))*"
    r"(?: (?:in|under) `?[\w./-]*(?:/|src|code|codebase|source)[\w./-]*`?)?"
)
_COUNT = re.compile(
    rf"{_LEAD}(at least |≥ ?|>= ?|exactly |at most |≤ ?|<= ?)?{_NUMBER}"
    rf"( or more)?(?(1)\b|(?: {_HITS}|$))"
)
_SOME = re.compile(
    rf"(?:it )?(?:should|must) (?:find|match|show|appear|exist|be (?:found|present)|\w+ {_HITS})"
    rf"|{_HITS} (?:found|expected|required)$|(?:has |some )?match(?:es)?$|no[nt][- ]?empty$"
    r"|(?:[\w`./@-]+ ){0,4}(?:present|exists?|found)\b"
)
_ASKS_MORE = re.compile(r"\b(?:every|each|both|all|only|that|which|not|with|containing|before)\b")
_HEDGED = re.compile(r"\b(?:if|unless|except|other than|apart|outside|or|only|but|ideally)\b")
_EXCEPTION = re.compile(
    r"^\W*(?:or|but|if)\b(?! (?:missing|absent|not|any|found))"
    r"|\b(?:unless|except|other than|apart|outside|only in"
    r"|(?:is|are) (?:fine|ok|allowed|acceptable))\b"
)
_NEGATIVE = re.compile(r"\b(?:no|not|never|none|nothing|zero|missing|absent|without)\b|n't\b")
_EXIT = re.compile(r"\bexit(?:s|ed)?(?: (?:with|code|status|is))*:? `?(\d{1,3}|zero)\b")
_SUCCESS = re.compile(
    r"(?:(?:should|must|all|\w+) ){0,2}(?:pass(?:es)?|succeeds?|success(?:ful)?|ok|clean|exists?)$"
    r"|(?:no|zero|0) (?:\w+ )?(?:errors?|failures?)$"
)


class Expectation(NamedTuple):
    """A number of matches, or an exit code."""

    least: int = 0
    most: int | None = None
    exit: int | None = None
    #: To meet it proves the claim, and to miss it refutes the claim.
    proves: bool = True
    refutes: bool = True
    #: What the output must show as well, to prove it.
    shows: tuple[str, ...] = ()

    def allows(self, matches: int) -> bool:
        return matches >= self.least and (self.most is None or matches <= self.most)


def expectation_in(prose: str, command: str, *, is_detection: bool) -> Expectation | None:
    whole = " ".join(prose.replace("’", "'").split())
    whole = re.sub(r"^[^\w`≥≤<>]+", "", whole).rstrip(" .:)")
    clause = re.split(r" [-–—] |[;,(—]|\. ", whole)[0].strip()
    words, remarks = clause.lower(), whole[len(clause) :].lower()
    is_hedged = bool(_HEDGED.search(words.replace("or more", "")) or _EXCEPTION.search(remarks))
    words = re.sub(r"^`(\d+)`", r"\1", words)
    if re.match(r"if\b", words):
        return None
    if _BAD_MATCH.match(words):
        return Expectation(most=0, refutes=not is_hedged)
    if none := _NONE.match(words):
        rest = words[none.end() :]
        is_plain = bool(_HARMLESS_END.fullmatch(rest))
        if not is_plain and re.match(r" (?:found )?(?:means?|indicates?|is|are|=)\b", rest):
            return None  # "No match means that the header is missing."
        return Expectation(most=0, refutes=is_plain and not is_hedged)
    if (code := _EXIT.search(words)) and not _NEGATIVE.search(words[: code.start()]):
        return Expectation(exit=int(code[1].replace("zero", "0")))
    if has_search(command) and _forbids_the_pattern(words, command):
        return Expectation(most=0, refutes=not is_hedged)
    if (
        not has_search(command)
        and _SUCCESS.match(words)
        and not re.search(r"\b(not|never)\b", words)
    ):
        return Expectation(exit=0)
    if re.search(rf"\bor (?:no {_HITS}|none|nothing)", whole.lower()):
        return Expectation(most=0, refutes=False)
    # Below a pitfall, "key found" may as well describe the pitfall.
    is_demand = not is_detection or re.search(r"\b(should|must|expect\w*|least|required)\b", words)
    wanted = _wanted(words.replace("+ ", " or more ")) if is_demand else None
    if wanted is None:
        return None
    proves = not (is_hedged or _ASKS_MORE.search(whole.lower()))
    return wanted._replace(proves=proves, refutes=not is_hedged, shows=code_spans(clause))


def _forbids_the_pattern(words: str, command: str) -> bool:
    """As "No print calls" does for a search for `print`."""
    found = re.fullmatch(
        r"no `?(\w{3,}?)s?\W*(?: (?:call|statement|comment|use|usage|import|marker)s?)?"
        r"(?: left| found)?",
        words,
    )
    return bool(found and found[1] in command.lower())


def _wanted(words: str) -> Expectation | None:
    if count := _COUNT.match(words):
        word = (count[1] or "").strip()
        number = _NUMBERS[count[2]] if count[2] in _NUMBERS else int(count[2])
        if word in ("at most", "≤", "<="):
            return Expectation(most=number)
        is_exact = word == "exactly" or not (word or count[3] or number == 1)
        return Expectation(number, number if is_exact else None)
    return (
        Expectation(1)
        if _SOME.match(words) and not _NEGATIVE.search(words.removesuffix("not empty"))
        else None
    )
