"""The English that people put around a number in a bar."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from typing import Literal


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def words_of(text: str) -> tuple[str, ...]:
    """Return the runs of letters and digits in `text`, in lower case."""
    return tuple(re.findall(r"[^\W_]+", text.casefold()))


def any_of(strings: Iterable[str]) -> str:
    """Return a regular expression that matches any of `strings`, the longest first."""
    ordered = sorted(strings, key=lambda each: (-len(each), each))
    return f"(?:{'|'.join(map(re.escape, ordered))})" if ordered else "(?!)"


_LESS = "less|fewer|lower|smaller|shorter|lighter|cheaper|faster|quicker"
_MORE = "more|greater|higher|larger|bigger|longer|heavier|slower|later|older"
_COMPARISONS = (
    rf"(?P<le><=|=<|≤|≦|⩽|\b(?:(?:{_LESS}) than|below|under) or equal to|\b(?:at|equal to) or "
    rf"(?:below|under|(?:{_LESS}) than))"
    rf"|(?P<ge>>=|=>|≥|≧|⩾|\b(?:(?:{_MORE}) than|above|over) or equal to|\b(?:at|equal to) or "
    rf"(?:above|over|(?:{_MORE}) than)|\bmeets? or exceeds?)"
    r"|(?P<most>\b(?:at (?:the )?most|up to|within|"
    r"(?:an? )?(?:max|maximum|ceiling|cap|budget|limit)(?: of| is)?|(?:capped|limited) (?:at|to)))"
    r"|(?P<least>\b(?:at (?:the )?least|(?:an? |at (?:an? )?)?(?:min|minimum|floor)(?: of| is)?))"
    rf"|(?P<lt><|\b(?:(?:{_LESS}) than|under|below|beneath))"
    rf"|(?P<gt>>|\b(?:(?:{_MORE}) than|over|above|beyond|exceed(?:s|ing)?|in excess of))"
    r"|(?P<eq>==?|\b(?:exactly|equals?(?: to)?))"
)
COMPARING_WORDS = word_set(
    f"{_LESS}|{_MORE}".replace("|", " ")
    + " than below under above over equal most least up within exceed exceeds none zero without"
)
OPERATORS: dict[str, Literal["<", "<=", ">", ">=", "=="]] = {
    "le": "<=",
    "most": "<=",
    "ge": ">=",
    "least": ">=",
    "lt": "<",
    "gt": ">",
    "eq": "==",
}
#: The comparison that ends the text before a number, and the one that begins the text after it.
COMPARISON = _pattern(rf"(?:{_COMPARISONS})[.:]? ?$")
_ENDS = r"(?= ?$| (?:on|for|in|of|per|at)\b)"
TRAILING = _pattern(
    rf"(?P<least>\+|(?: \w+){{0,2}}? (?:or (?:{_MORE}|above|over)\b"
    rf"|(?:min|minimum|floor|at least){_ENDS}))"
    rf"|(?P<most>(?: \w+){{0,2}}? (?:or (?:{_LESS}|below|under)\b"
    rf"|(?:max|maximum|ceiling|budget|limit|cap|at most|tops){_ENDS}))"
)
#: Comparisons that never introduce a test's setting, as "under" and "over" may.
FIRM = _pattern(r"at (the )?(most|least)|(a )?m(ax|in)")
NEGATION = _pattern(
    r"\b(?:no|not|never|none|nothing|cannot|without)\b(?!-)|n['’]t\b|!(?=$)"
    r"|\b(?:(?:fail|block|reject|alert)(?:s|ed)?|refuse[sd]?)(?: (?:the|an?|any|every))?(?: \w+)?"
    r" (?:if|when|whenever)\b|^fails? $"
)
NONE = _pattern(r"\b(?:no|none|without(?: any)?|free (?:of|from))\b(?![-.])")
UNFINISHED = _pattern(r"[<>≤≥]=? ?(?:$|[?_x]|n\b)|[≤≥](?! ?\d)|^(?:tbd|tbc|todo)\b|^\?+$")
PAIR_LINKS = ("-", "–", "—", "to", "down to", "through", "→", "±")
MOVE = _pattern(
    r"\b(reduc|cut|lower|drop|down|decreas|fall|shrink|rais|ris|increas|up|improv|grow|go)\w*\b"
    r".*\bfrom $"
)
BREAK = _pattern(
    r"[;()\[\]•·]|,(?!\d)|(?<!\bmin)(?<!\bmax)(?<!\bapprox)\.(?= |$)|\b(?:and|but|plus|while)\b"
    r"| [&/] |(?<!base)(?<!main)(?<!baseline) \+ | [-–—] (?![\d$€£])|\bwith (?=no\b|0 )"
    r"|(?<=[a-z%]),|\bwith (?=[^,;]{0,40}\bcoverage\b)|(?<=\bpass) (?=(?:in|within) )"
)
#: A clause that asks for nothing.
REMARK = _pattern(
    r"^(?:currently|was|now at(?! most| least)|today|baseline|up from|down from|e\.g|see)\b"
    r"(?!.*[<>≤≥].*[<>≤≥])(?=.*\d)(?!.*\bmust\b)"
    r"|^(?!.*\b(?:no|not|only|never)\b)(?:warnings?|skips?|notes?)(?: are)? "
    r"(?:allowed|ok|okay|fine|tolerated|permitted|ignored)$|^excluding tests$"
    r"|^configurable$"
    r"|^~?[\d.]+ ?%\+? (?:achieved|actual|today|now|currently|measured)$"
    r"|^warnings?(?: are)? (?:only reported|reported only)$"
)
#: A stretch goal. It is the threshold only if the cell has no other.
WISH = _pattern(
    r"^(?:stretch|ideally|aim|(?:soft )?warn)\b(?=.*\d)(?!.*\bmust\b)"
    r"|^(?:(?:target|goal):? [≥>]?=? ?[\d.]+ ?%\+?|[≥>]?=? ?[\d.]+ ?%\+? (?:target|goal))$"
)
FORMULA = _pattern(r"[\w .%]{0,60}[<>≤≥]=? ?[-$]?\d[\w .,%/]{0,20}|\d[\d.,]* ?[a-z%]{0,7}")
THE_BASELINE = _pattern(rf"({_COMPARISONS}) ?(?:the )?(?:baseline|today|before)\b")
#: It compares with the baseline, and doesn't say which way is worse.
NO_WORSE = _pattern(r"\bno (?:worse|regression|increase|decrease|drop|change|slowdown|growth)\b")

#: What ends the text before a number that describes the test: "for 5,000 rows".
SETTING = _pattern(
    r"(?:\b(?:for|on|at|with|across|per|in|of|after|during|from|to|every|each|using|given|since"
    r"|by|last|first|past|all|the|an?|when|than|until|before)|@) $"
)
#: Those of the `SETTING` words that may lead to the threshold itself: "stays at 99%".
REACHES = _pattern(r"\b(?:at|in|of|to|by|than|with|all) $")
LOAD = _pattern(
    r" (?:concurrent|parallel|simultaneous|virtual|consecutive|(?:user|row|record|item|client"
    r"|connection|request|run|sample|iteration|thread|worker|core|cpu|node|vu|order|file)s?)\b"
)
GLUED_BEFORE = _pattern(r"(?:[^\W\d]-|\w/|#|§ ?|\d:|\d{4}-(?:\d\d-)?)$")
GLUED_AFTER = _pattern(r"[^\W\d]|-[^\W\d]|:\d|-\d\d-\d\d|\.x\b")
#: Standards and platforms that have version numbers. Languages bring their own names.
VERSIONED = word_set(
    "wcag tls ssl http oauth openapi chrome firefox safari edge ie ios android windows macos "
    "edition ubuntu version cvss sarif dss asvs"
)
NUMBERED = _pattern(
    r"\b(?:iso|iec|rfc|pep|soc|fips|nist|cwe|top|level|tier|phase|step|section|article|port|status"
    r"|code|exits?|returns?|responds?|answers?|gets?|gives?|sprint|issue|ticket|gate|figure"
    r"|(?:responds?|exits?|fails?|rejected) with|utf|sha|aes|rsa|v|sev|severity|priority) $"
)
PERCENTILE = _pattern(r"\bp\d\d+\b|\bpercentile\b")
#: Before a second comparison, it brings a subject of its own: "with error rate under 1%".
NEW_SUBJECT = _pattern(
    r"\bp\d\d+ (?:latency )?$|\b(?:with|at) .*\b(?:rate|memory|rss|latency|size|throughput|cpu)\b"
)
#: Words that name a quantity, where a sentence would have a subject and a verb.
MEASURE_WORDS = word_set(
    "latency time size rate score memory throughput duration count mean median average avg total "
    "response peak must should be is stay stays keep kept of the no not never"
)

_RELATIVE_BEFORE = _pattern(
    r"(?:\bby|±|~|≈|\b(?:not|about|around|roughly|approx\.?|approximately)) ?$"
)
_RELATIVE_AFTER = _pattern(
    rf" (?:{_LESS}|{_MORE}|better|worse|reduction|improvement|increase|decrease|speedup)\b"
    r"| (?:of|over|above|below|under|from|vs\.?) (?:the )?(?:baseline|main|today|before|previous)\b"
)


def before_version(names: Iterable[str]) -> re.Pattern[str]:
    """Return a pattern for the end of the text before a version number of one of `names`."""
    return _pattern(rf"\b{any_of(names)} $")


def is_relative(lead_in: str, typed: str, after: str, stated: bool, has_baseline: bool) -> bool:
    """Return whether a number is a guess or a change, and not the value to reach."""
    if not stated:
        relative = _RELATIVE_BEFORE.search(lead_in) or _RELATIVE_AFTER.match(after)
        return bool(relative) or typed[0] in "+-"
    is_change = _RELATIVE_AFTER.match(after) or lead_in.lower().endswith(" by ")
    return bool(is_change and (has_baseline or re.search(r"\b(baseline|previous)\b", after)))


_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: value for value, word in enumerate(_SMALL.split())}
_VALUES |= {word: 10 * tens for tens, word in enumerate(_TENS.split(), 2)}
_IN_WORDS = rf"(?:(?:{_TENS.replace(' ', '|')})[- ])?(?:{'|'.join(_VALUES)})\b"


def _in_digits(match: re.Match[str]) -> str:
    return match[1] + str(sum(_VALUES[word] for word in re.split("[- ]", match[2].casefold())))


def _as_demand(match: re.Match[str]) -> str:
    return f"{match[1]}{'≥' if match[2] == '<' else '≤'} "


def _as_tolerance(match: re.Match[str]) -> str:
    percent = (Decimal(match[1]) - 1) * 100
    return f"{match[2]} {'-' if percent < 0 else '+'} {abs(percent):f}%"


_SEVERE = "(?:high|critical)"
_AMOUNT = r"[$€£]?-?\d[\d,.]*(?: ?[^\s\d<>≤≥,;]{1,12})?"
#: Each rewrites a phrase into the one form that the parser reads.
REWRITES: tuple[tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]], ...] = (
    (_pattern(r" ?(?:-+>|⟶|➜) ?"), " → "),
    (_pattern(r"\+/?-"), "±"),
    (_pattern(r"([^,;()]*\d[^,;()]*) \(warn(?:ing|s)?\)(?=[,;] .*\d)"), r"warn \1"),
    (_pattern(r"^any (?=[^,;(]*(?:finding|error|warning|violation|failure|cve|vuln))"), "no "),
    (_pattern(r"\b(?:treat )?warnings (?:are |treated )*as errors\b"), "0 warnings"),
    # A bare count in brackets, after a bar that is whole without it, says how things stand.
    (_pattern(r"(?:(?<=pass)|(?<=failures)|(?<=errors)|(?<=green)) \(~?[1-9][\d,]* [a-z]+\)"), ""),
    (_pattern(r" (?:vs\.?|versus|against) (?:the )?baseline \([^()]*\)"), ""),
    (_pattern(r"\b(\d+) ?/ ?\1 (?:tests? )?(?:tests?|pass(?:ing|ed)?)\b"), r"≥ \1 tests pass"),
    (_pattern(r"\b(\d+) ?/ ?\1 (?:test )?(?:files|suites)\b(?: pass\w*)?"), "all pass"),
    (_pattern(r"(?<=[a-z]) (?:across|in) [\d,]+ (?:test )?(?:files|suites)\b"), ""),
    (_pattern(r"\b(\d+(?:\.\d+)?) ?[×x] (baseline|base|main)\b"), _as_tolerance),
    # Severities alone say what fails.
    (_pattern(r"^(?:no |0 )?cvss(?: score)? ?(?:≥|>=?) ?[789](?:\.\d)?$"), "no high findings"),
    (
        _pattern(rf"^(?:any )?({_SEVERE}(?:(?:/|, | or | and ){_SEVERE})*)(?: severity)?$"),
        r"no \1",
    ),
    (_pattern(r"\b(warning|high|medium|moderate)s?(?:\+| or (?:worse|above|higher))"), r"\1"),
    (_pattern(r"(?<=\d%)/(?=\d+%)"), " / "),
    (_pattern(r"(?<=[,;] )(?:error|hard|block)s?:? (?=[<>] ?\d)"), "fails if "),
    (_pattern(r"\bfails (?:if|when) ([a-z ]{1,40} )([<>]) ?(?=\d)"), _as_demand),
    (_pattern(r"(?<![\w.] )(?<![\d.≥>])(\d[\d.]* ?% [a-z ]{1,25}) minimum$"), r"at least \1"),
    (_pattern(r"^(no|0) (?:files? )?(?:diffs?|changes|changed)(?: needed)?$"), r"\1 difference"),
    (_pattern(r"^([<>≤≥]=?)( ?[\d.,]+ ?[a-z%]*) / (?=[\d.,]+ ?[a-z%]*$)"), r"\1\2 / \1 "),
    (_pattern(r"([<>]) ="), r"\1="),
    (_pattern(r"\bzero\b(?!-)|\bnil\b"), "0"),
    # With no noun after it, "any" is itself what the bar forbids.
    (
        _pattern(r"\b(no|0|or)( new)? _?any(?=$|[,;.]| \(| (?:in|or|and|without) )"),
        r"\1\2 explicit any",
    ),
    (_pattern(r"(?-i:\bA(?:, B)? or ([BC])\b)"), r"\1 or better"),
    (_pattern(r"\bsub-?second\b"), "< 1 s"),
    (_pattern(r"\bsub-(?=\d)"), "< "),
    (_pattern(r"\bhalf an? (?=second|minute|hour)"), "0.5 "),
    (_pattern(r"\b(under|within|than|most|below) an? (?=second|minute|hour|day)"), r"\1 1 "),
    (
        _pattern(rf"(\b(?:least|most|than|under|within|exactly|below) |[<>≤≥=] )({_IN_WORDS})"),
        _in_digits,
    ),
    (_pattern(rf"^()({_IN_WORDS})(?=$| (?:second|minute|hour|day|percent)s?$)"), _in_digits),
    (
        _pattern(r"\b((?:support|handle|scale|sustain|serve)s?) up to (?=[\d,.]+\D*$)"),
        r"\1 at least ",
    ),
    (_pattern(rf"\bbetween ({_AMOUNT}) and (?=[$€£]?-?\d)"), r"\1 to "),
    (_pattern(r"(?<=[\d%s])\.{2,3}(?=\d)"), " to "),
    (
        _pattern(
            r"(?<![\w.-])(\d[\d,.]*(?: ?(?:%|(?!e-)[a-z]{1,3}))?) ?- ?(?=\d[\d,.]*(?![\d,.]*-))"
        ),
        r"\1 – ",
    ),
    (
        _pattern(rf"(?<![\w.])({_AMOUNT}) ?(<=?|≤) ?([a-z][\w ]{{0,40}}?) ?(?=[<≤])"),
        lambda match: f"{match[3]} {'>' if match[2] == '<' else '>='} {match[1]}; {match[3]} ",
    ),
    (_pattern(r" and (?=(?:above|up|over|below|under)(?:$|[,;.)]))"), " or "),
    (_pattern(r" \((min|max|minimum|maximum)\)"), r" \1"),
)
