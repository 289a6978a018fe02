"""What a row's prose names: commands, tools, and platforms or versions to run on."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from typing import NamedTuple

from validate_core.gates.evidence_refs import is_manual
from validate_core.gates.patterns import word_set, words_of
from validate_core.gates.vocabulary import HEADINGS, Vocabulary
from validate_core.inputs.markdown import split_code_spans

#: Words for where, when and by whom a check is started. They name no tool.
_VENUES = word_set(
    "ci cd github gitlab action actions workflow pipeline job step stage jenkins circleci travis "
    "azure devops buildkite bitbucket hook husky lefthook staged pre post push pull request mr "
    "automatic automation auto manual local script command tool tooling runner plugin config "
    "configuration settings setting rules output log summary artifact dashboard branch "
    "protection main master nightly daily weekly validate built default same above below yes n "
    "none tbd todo ubuntu linux latest compiler linter scanner agent team exit hard soft fast "
    "teamcity drone bamboo harness semaphore woodpecker appveyor concourse tekton codebuild cirrus "
    "vercel netlify badge editor ide save bot service server cloud machine laptop developer dev "
    "author maintainer owner engineer person human lead sca metrics figures numbers diff compare "
    "comparison timer stopwatch counter guard guardrail barrier blocker monitor watch inspect "
    "analyzer analyser analyze verify enforce ensure confirm measure assert review audit search "
    "profile profiler flag option mode html json xml text terminal console table view page file "
    "harness framework driver fixture probe task target recipe routine process system stack "
    "standard usual normal regular native custom internal own existing current full quick "
    "continuous always once first last next then when after before during while until only also "
    "both either other others more less as is see use uses none nothing everything everyone "
    "warn warns informational advisory optional strict wc awk sed grep find cloc shell bash sh "
    "build deploy release merge queue repo repository project workspace package module unit"
)
_ORDINARY = re.compile(r".*(ly|ed|ing|tion|sion|ment|ance|ence|ity|sis)s?")
_SEGMENT = re.compile(r"[;,+&/:→]|\. | [-–—] |\b(?:and|or|then|via|with|using|by)\b", re.I)
_WORD = re.compile(r"[^\W\d_][\w.-]*[^\W_]")
#: A framework's name may end like a file's.
_FRAMEWORK = re.compile(r"(?!Node)[A-Z][a-z]+\.js")
_FILE_NAME = re.compile(rf"(?!{_FRAMEWORK.pattern}$).*\.\w{{2,4}}")
_SUBCOMMAND = re.compile(r"[a-z][\w-]+ (?!scan|analys|report|output|rule|config|result)[a-z]+")
_ORDER = re.compile(
    r"([A-Za-z][\w-]+) (?:test|build|check|lint|fmt|format|audit|deny|doc|bench|verify|validate)"
)
_GLOSS = re.compile(
    r" ?\((?:[^()<>≤≥%]*(?:`-[^`]+`|\b(?:config|mode|rules?|level|effort|preset)\b)[^()<>≤≥%]*)\)"
    r"|,? (?:incl\.|including) [^;%]*| — [^;%]*$"
)
_OPTIONS = re.compile(r"(?: +--?[a-zA-Z][\w-]*(?:=\S+| \d+\b)?)*")
_SUCCEEDS = re.compile(
    r"\W*(?:(?:must|should|shall|is|are|all|still|be|runs?|has) )*(?:pass|succe|clean|green|exit"
    r"|complete|report|return|show|find|produce|work|takes|finish|with(?:out)? |no |0 |zero |ok\b)",
    re.IGNORECASE,
)
_LEADS_TO_COMMAND = re.compile(r"(?:[(:–—]| -|\b(?:run|via|with|using|by)) *$", re.IGNORECASE)
_FORBIDS = re.compile(r"\b(?:no|not|never|avoid|without)(?: \w+){0,3}\W*$|n't", re.IGNORECASE)
_INTRODUCES_OTHER = re.compile(
    r"(?:\b(?:no|not|never|avoid|without|bans?|forbids?)(?: [\w-]+){0,2}|n't(?: \w+)?"
    r"|\b(?:(?:auto-?)?fix(?:ed)?(?: it)?(?: with| by| via)?|for|such as"
    r"|parses|reads|expects|like|e\.g\.|instead of))"
    r"[ :(]*$",
    re.IGNORECASE,
)
_PLATFORMS = {
    "linux": r"linux|ubuntu",
    "darwin": r"mac ?os|os ?x|macs?",
    "": r"windows|win(?:32|64)|freebsd|android|ios|safari|firefox|arm64|pypy|matrix"
    r"|cross-(?:platform|browser)"
    r"|(?:all|every|each|both|supported)(?: \w+){0,2} (?:platform|os|operating system|version"
    r"|interpreter|browser|architecture)(?:e?s)?",
}
_VERSIONS = re.compile(
    r"(?<![\w.])\d+\.\d+(?: ?(?:to|through|and|[-–,/]) ?\d+\.\d+)+(?![\d.]| ?(?:%|m?s\b|sec))"
)
_SEVERAL = re.compile(r"\d+(?:\.\d+)?(?:\+| ?(?:to|through|and|[-–,/]) ?\d+)")


class NamedTool(NamedTuple):
    name: str
    #: The options that follow it, with a space before each.
    options: str


def prose_of(cell: str) -> str:
    """Return the cell without its code spans."""
    return " ; ".join(split_code_spans(cell)[::2])


def without_brackets(text: str) -> str:
    return re.sub(r"\([^()]*\)", "", text)


def commands_in_sentence(cell: str) -> Iterator[str]:
    """Yield the spans that a bar says must succeed, and not those that it only speaks of."""
    parts = split_code_spans(cell)
    is_listed = False
    for before, code, after in zip(parts[::2], parts[1::2], parts[2::2], strict=False):
        is_alone = not words_of(re.sub(r"\b(and|then)\b", "", "".join(parts[::2])))
        is_listed = is_listed and bool(re.fullmatch(r"\W*(and|then)?\W*", before))
        rest = "".join(parts[parts.index(code) + 1 :: 2])
        opens = not words_of(before) and _SUCCEEDS.match(re.sub(r"^\W*(and\W+)*", "", rest))
        follows = _LEADS_TO_COMMAND.search(before) and not words_of(after)
        is_about_success = re.search(r"pass|succe|clean|error|fail|warning|%|\d", before, re.I)
        if follows and _FORBIDS.search(before) and not is_about_success:
            continue
        is_said = _SUCCEEDS.match(after) and not _FORBIDS.search(before)
        if is_listed := bool(is_alone or is_listed or opens or follows or is_said):
            yield code


def is_only_mentioned(span: str, how: str) -> bool:
    """Return whether the cell forbids the span, offers it as a fix, or gives it to a person."""
    before, _, after = how.partition(f"`{span}`")
    # After a command, one in brackets says what that does.
    if re.search(r"` ?\([^()]*$", before) and not re.search(r"\(\W*(\+|and|then|also)\W*$", before):
        return True
    before = prose_of(before.rpartition(";")[2])
    by_hand = re.match(r"\W*(manual|by hand)", after, re.IGNORECASE) and after[:1] != ";"
    return bool(_INTRODUCES_OTHER.search(before) or is_manual(before) or by_hand)


def unquoted_commands(how: str, vocabulary: Vocabulary) -> Iterator[str]:
    """Yield the parts of a cell that are command lines, although they are in no code span."""
    for part in re.split(r"[;()]|, | \+ | [-–—] |: |\b(?:in|on|via) ", prose_of(how)):
        first, *rest = part.split() or [""]
        has_option = any(re.match(r"--?[a-z]|\.$|\./", word) for word in rest)
        is_task = first in vocabulary.task_runners and 0 < len(rest) < 3
        # A tool with only options runs wherever the project has it run.
        if vocabulary.tool_pattern.fullmatch(first) and all(word[0] == "-" for word in rest):
            continue
        is_script = not rest and re.fullmatch(r"[\w./-]+\.(sh|py|mjs)", first)
        if first.startswith("./") or is_script or is_task or (has_option and first.islower()):
            yield part.strip()


def subcommands(how: str, vocabulary: Vocabulary) -> Iterator[str]:
    """Yield the parts of a cell that may be a program, although we know their words."""
    parts = map(str.strip, _SEGMENT.split(without_brackets(prose_of(how))))
    for part in (each for each in parts if not vocabulary.tool_pattern.search(each)):
        if re.fullmatch(r"(?!pre-)[a-z]+-[a-z]+", part) or (
            part == how and part.lower() in HEADINGS
        ):
            yield part.lower()
        elif order := _ORDER.fullmatch(part):
            first = {order[1].lower(), *vocabulary.canonical([order[1].lower()])}
            if first.isdisjoint(vocabulary.known_words | HEADINGS | _VENUES):
                yield part[0].lower() + part[1:]


def tools_in(cell: str, vocabulary: Vocabulary) -> Iterator[NamedTool]:
    prose = prose_of(cell)
    for found in vocabulary.tool_pattern.finditer(prose):
        # A test tool's name may stand for its format.
        is_format = re.match(r"[ -](xml|reports?|results)\b", prose[found.end() :], re.IGNORECASE)
        if is_format and vocabulary.runs_tests(vocabulary.tool_named(found[0])):
            continue
        # Another tool may be set to agree with it.
        if re.match(r"[ -](profile|compatib)", prose[found.end() :], re.IGNORECASE):
            continue
        options = _OPTIONS.match(prose, found.end())
        yield NamedTool(vocabulary.tool_named(found[0]), options[0] if options else "")


def without_glosses(text: str) -> str:
    """Return a bar without the words that only describe how its tool is set, or what it finds."""
    return _GLOSS.sub("", text).strip() or text


def without_options(cell: str, vocabulary: Vocabulary) -> str:
    pattern = rf"({vocabulary.tool_pattern.pattern}){_OPTIONS.pattern}"
    return re.sub(pattern, r"\1", cell, flags=re.IGNORECASE)


def is_unknown(word: str, vocabulary: Vocabulary) -> bool:
    """Return whether a word has no meaning in a bar, and so may be a name."""
    if _FRAMEWORK.fullmatch(word):
        return True
    words = words_of(word)
    rest = vocabulary.canonical(each for each in words if each not in _VENUES)
    if vocabulary.before_language_version.fullmatch(f"{word} "):
        return False
    return bool(rest - vocabulary.known_words - HEADINGS - _VENUES)


def unknown_names(how: str, vocabulary: Vocabulary) -> Iterator[str]:
    """Yield the words of "How checked" that look like the names of tools, and are none of ours.

    A name is spelt like one ("CodeQL"), or stands where one would: first or after "via", with
    nothing else to explain.
    """
    prose = vocabulary.tool_pattern.sub("tool", without_brackets(prose_of(how)))
    for segment in _SEGMENT.split(prose):
        if re.search(r"(?i) (hook|skill)s?\W*$", segment):
            continue
        if segment.strip().lower() in vocabulary.homonyms:
            yield segment.strip()
        words = [word for word in _WORD.findall(segment) if not _FILE_NAME.fullmatch(word)]
        unknown = [word for word in words if is_unknown(word, vocabulary)]
        for word in unknown:
            is_first = segment.split()[0].strip("\"'“") == word
            is_spelt = re.search(r"[a-z][A-Z]", word) or (word.istitle() and not is_first)
            is_spelt = is_spelt or (is_first and len(word) > 4 and word.isupper())
            # "buf lint" is a program and its subcommand.
            if is_first and _SUBCOMMAND.fullmatch(segment.strip()):
                yield from [segment.strip()] * (not _ORDINARY.fullmatch(word))
                break
            if is_spelt or (is_first and len(unknown) == 1 and not _ORDINARY.fullmatch(word)):
                yield word


def further_steps(how: str) -> Iterator[str]:
    """Yield the prose that "How checked" adds to a command: "`make a` + a diff of its output"."""
    for prose in split_code_spans(how)[::2]:
        step = re.split(r"[;(—]|\. ", prose)[0].strip()
        if re.match(r"(\+|&|and) +\w", step):
            yield from re.split(r" (?=\+ )", step)


def offers_a_choice(how: str) -> bool:
    """Return whether the cell lists tools of which a project has only some, as in "a / b"."""
    return bool(re.search(r"[\w)] ?/ ?\w| or ", prose_of(how)))


def without_this_platform(cell: str) -> str:
    here = _PLATFORMS.get(sys.platform)
    return re.sub(rf"(?<![\w`/])(?:{here})(?![\w`/])", "", cell, flags=re.I) if here else cell


def other_platform(title: str, text: str, how: str) -> str:
    """Return the words for a platform that the row is about and this machine is not."""
    elsewhere = [names for platform, names in _PLATFORMS.items() if platform != sys.platform]
    # That the team's CI is Linux doesn't make a row about Linux.
    in_how = [names for names in elsewhere if names != _PLATFORMS["linux"]]
    for cell, names in ((title, elsewhere), (text, elsewhere), (how, in_how)):
        if found := re.search(rf"\b(?:{'|'.join(names)})\b", prose_of(cell), re.IGNORECASE):
            return found[0]
    return ""


def versions(title: str, text: str, how: str, vocabulary: Vocabulary) -> str:
    """Return the words for the versions of a language that the row is about."""
    for cell in (title, text, how):
        prose = prose_of(cell)
        for number in re.finditer(r"(?<![\w.])\d", prose):
            if named := vocabulary.before_language_version.search(prose[: number.start()]):
                listed = _SEVERAL.match(prose, number.start())
                if listed or cell is not how:
                    return named[0] + re.split(r"[^\d\s.,/+–-]", prose[number.start() :])[0].strip()
        if found := _VERSIONS.search(prose):
            return found[0]
    return ""
