"""Pairing the diagnostics of a change with those of its base, surest matches first."""

from __future__ import annotations

import bisect
import functools
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence

from validate_core.change.code.new_code import new_code_of
from validate_core.change.diff import Change
from validate_core.execute import similarity
from validate_core.execute.occurrences import FileVersion, Occurrence

_Key = Callable[[Occurrence], Hashable]
_Test = Callable[[Occurrence], object]

#: How many candidates and neighbouring lines are looked at on each side. It keeps the time linear.
#: Safe: a finding whose match lies further off counts as new.
_REACH = 12
#: A line with fewer letters, such as `except:`, may well be written twice.
_DISTINCTIVE = 20


class DiagnosticMatcher:
    """Each old diagnostic explains at most one of today's."""

    def __init__(
        self, now: Sequence[Occurrence], before: Sequence[Occurrence], change: Change
    ) -> None:
        self._new_code = new_code_of(change)
        self._flagged = {(each.source.key, each.line, each.rule) for each in (*now, *before)}
        # A minified file has all its findings on one long line.
        self._as_at_base = functools.cache(self._with_old_names)
        self._successions: dict[Hashable, bool] = {}
        #: Those of each side that have no match.
        self.unmatched_new, self.unmatched_old = list(now), list(before)
        #: For each of today's that has a match, that match.
        self.matches: dict[Occurrence, Occurrence] = {}
        self._match_untouched()
        self._match_by_content()
        self._match_moved()
        self._match_edited()
        self._match_shifted()

    def _match_untouched(self) -> None:
        def is_reworded(old: Occurrence, new: Occurrence) -> bool:
            return self._has_same_subject(old, new) and self._has_stayed(old, new)

        sides = _is_untouched, _is_untouched
        self._pair(lambda s: (s.content, s.path, s.message), *sides, fits=self._has_stayed)
        self._pair(lambda s: (s.content, s.path), *sides, fits=is_reworded)

    def _match_by_content(self) -> None:
        def has_own_content(each: Occurrence) -> bool:
            return not each.is_known_by_line

        self._pair(lambda s: (s.content, s.path, s.message), has_own_content)
        self._pair(lambda s: (s.content, s.path), has_own_content)
        self._pair(lambda s: s.content, has_own_content)

    def _match_moved(self) -> None:
        """Match the same line elsewhere in its function, or moved out of it."""

        def in_function(each: Occurrence) -> Hashable:
            return each.content, each.path, each.function

        def may_differ(each: Occurrence) -> bool:
            return each.hunk is not None

        self._pair(lambda s: (in_function(s), s.message), may_differ)
        self._pair(lambda s: (in_function(s), s.message), old=may_differ)
        self._pair(in_function, may_differ, fits=self._has_same_subject)
        self._pair(lambda s: (s.content, s.message), self._is_carried, may_differ, self._has_left)
        self._pair(lambda s: s.content, self._is_carried, may_differ, self._has_left)

    def _match_edited(self) -> None:
        def is_reformatted(each: Occurrence) -> bool:
            return each.hunk is not None and each.hunk.layout_only

        def is_edited(each: Occurrence) -> bool:
            return each.hunk is not None and each.is_known_by_line

        def is_in_function(each: Occurrence) -> bool:
            return is_edited(each) and bool(each.function)

        self._pair(lambda s: (s.path, s.message), is_reformatted)
        sides = is_edited, is_edited
        self._pair(lambda s: (s.path, s.hunk, s.message), *sides, fits=self._is_edit)
        self._pair(lambda s: (s.path, s.hunk), *sides, fits=self._is_edit)
        sides = is_in_function, is_in_function
        self._pair(lambda s: self._as_at_base(s.function), *sides, fits=self._is_edit_after_move)

    def _match_shifted(self) -> None:
        """Match a finding at the start of a file or function, where a line came or went."""

        def is_put_in(each: Occurrence) -> bool:
            return each.hunk is not None and not each.hunk.old

        def is_taken_out(each: Occurrence) -> bool:
            return each.hunk is not None and not each.hunk.new

        # Git starts the empty side of a hunk at the line before it.
        def at_base(each: Occurrence) -> Hashable:
            return each.path, each.message, each.hunk.old.start + 1 if each.hunk else each.line

        def today(each: Occurrence) -> Hashable:
            return each.path, each.message, each.hunk.new.start + 1 if each.hunk else each.line

        self._pair(at_base, is_put_in, _is_untouched)
        self._pair(today, _is_untouched, is_taken_out)

    def _pair(
        self,
        key: _Key,
        new: _Test = bool,
        old: _Test = bool,
        fits: Callable[[Occurrence, Occurrence], bool] | None = None,
    ) -> None:
        """Match those that pass `new` to those that pass `old`, by rule and `key`."""
        rules = {each.rule for each in self.unmatched_new} & {
            each.rule for each in self.unmatched_old
        }
        to_match = [each for each in self.unmatched_new if each.rule in rules and new(each)]
        rules = {each.rule for each in to_match}
        candidates: dict[Hashable, list[Occurrence]] = defaultdict(list)
        for each in sorted(self.unmatched_old, key=_from_the_end):
            if each.rule in rules and old(each):
                candidates[each.rule, key(each)].append(each)
        matched: set[Occurrence] = set()
        for each in to_match if candidates else ():
            alike = candidates.get((each.rule, key(each)), [])
            for at in _candidate_indexes(alike, each):
                if fits is None or fits(alike[at], each):
                    self.matches[each] = alike.pop(at)
                    matched |= {each, self.matches[each]}
                    break
        self.unmatched_new = [each for each in self.unmatched_new if each not in matched]
        self.unmatched_old = [each for each in self.unmatched_old if each not in matched]

    def _with_old_names(self, text: str) -> str:
        return similarity.renamed(text, self._new_code.old_names)

    def _has_same_subject(self, old: Occurrence, new: Occurrence) -> bool:
        if not new.is_known_by_line or old.message == new.message:
            return True
        texts = (old.message, new.message, old.text, new.text)
        return similarity.has_same_subject(*map(self._as_at_base, texts))

    def _has_stayed(self, old: Occurrence, new: Occurrence) -> bool:
        """Return whether the line that git calls unchanged is still part of the same code.

        Git also keeps a line that a new function happens to share with the one it replaces.
        """
        edit = self._new_code.edit(new.path)
        if not edit or old.position is None or new.position is None or old.function == new.function:
            return True
        is_renamed = self._new_code.old_names.get(new.function) == old.function
        return is_renamed or not edit.is_rewritten(old.position, new.position)

    def _is_carried(self, each: Occurrence) -> bool:
        if each.hunk is None:
            return False
        if not each.function or sum(map(len, similarity.words_in(each.text))) >= _DISTINCTIVE:
            return True
        return self._is_same_statement(each)

    def _is_same_statement(self, each: Occurrence) -> bool:
        """Return whether it is in code that was there before, under this name or another."""
        edit = self._new_code.edit(each.path)
        if edit is None or each.position is None:
            return False
        is_renamed = each.function in self._new_code.old_names
        return is_renamed or each.position in edit.kept or self._is_moved(each, each.position)

    def _is_moved(self, each: Occurrence, position: int) -> bool:
        return self._new_code.is_moved(each.path, position)

    def _is_edit_after_move(self, old: Occurrence, new: Occurrence) -> bool:
        """Return whether `new` is an edit of `old` in a function that moved."""
        edit, version = self._new_code.edit(new.path), new.source.version
        assert edit and version and new.position is not None
        head = version.heads[new.position]
        has_moved = self._is_moved(new, head) or self._is_moved(new, head + 1)
        return has_moved and self._is_edit(old, new)

    def _is_edit(self, old: Occurrence, new: Occurrence) -> bool:
        """Return whether the line of `old` became that of `new`, with the same finding on it."""
        if old.message != new.message:
            messages = self._as_at_base(old.message), self._as_at_base(new.message)
            if not (self._has_same_subject(old, new) and similarity.says_no_more(*messages)):
                return False
        lines = old.rule, old.source, old.line, new.source, new.line
        if lines not in self._successions:
            self._successions[lines] = self._is_successor(old, new)
        return self._successions[lines]

    def _is_successor(self, old: Occurrence, new: Occurrence) -> bool:
        if similarity.is_swap(self._as_at_base(old.text), self._as_at_base(new.text)):
            return False
        if old.defines and new.defines:
            return self._as_at_base(old.defines) == self._as_at_base(new.defines)
        before, after = self._words(old.source, old.line), self._words(new.source, new.line)
        overlap = similarity.overlap(before, after)
        is_extended = overlap and (before <= after or after <= before)
        if is_extended and _is_reflowed(old, new):
            return True
        if not (overlap > 0.5 or is_extended or _is_in_its_place(old, new)):
            return False
        return not (self._has_better_match(new, before) or self._has_better_match(old, after))

    def _has_better_match(self, each: Occurrence, words: frozenset[str]) -> bool:
        """Return whether a clean line near `each` is a better match for the line with `words`."""
        own = self._words(each.source, each.line)
        for theirs in self._clean_lines(each.source, each.line, each.rule):
            overlap = similarity.overlap(words, theirs)
            # Two findings of one rule share its pattern, so what they don't share tells more.
            has_the_rest = overlap >= 0.5 and (words - own) & theirs
            if has_the_rest or (overlap and overlap >= similarity.overlap(words, own)):
                return True
        return False

    def _has_left(self, old: Occurrence, new: Occurrence) -> bool:
        """Return whether the line of `old` went away, and was not fixed where it stood."""
        if not self._has_same_subject(old, new):
            return False
        if old.hunk is None or not old.hunk.new or self._is_same_statement(new):
            return True
        words = self._words(old.source, old.line)
        lines = self._clean_lines(old.source.today, old.hunk.new.start + _offset(old), old.rule)
        return not any(similarity.overlap(words, theirs) > 0.5 for theirs in lines)

    def _clean_lines(self, source: FileVersion, around: int, rule: str) -> Iterator[frozenset[str]]:
        """Yield the words of the edited lines nearby that have no finding of `rule`."""
        for line in range(around - _REACH, around + _REACH + 1):
            if (source.key, line, rule) not in self._flagged and source.hunk_at(line):
                yield self._words(source, line)

    def _words(self, source: FileVersion, line: int) -> frozenset[str]:
        return similarity.words_in(self._as_at_base(source.text(line)))


def _is_untouched(each: Occurrence) -> bool:
    return each.hunk is None


def _offset(each: Occurrence) -> int:
    """Return how far into its hunk it lies."""
    hunk = each.hunk
    return each.line - each.source.side(hunk).start if hunk else each.line


def _from_the_end(each: Occurrence) -> int:
    return -_offset(each)


def _candidate_indexes(alike: Sequence[Occurrence], new: Occurrence) -> list[int]:
    """Return the indexes of the first few candidates, and of those at the offset of `new`."""
    level = bisect.bisect_left(alike, _from_the_end(new), key=_from_the_end)
    first = range(len(alike) - 1, len(alike) - 1 - _REACH, -1)
    near = range(level - _REACH, level + _REACH)
    return [at for at in dict.fromkeys((*first, *near)) if 0 <= at < len(alike)]


def _is_reflowed(old: Occurrence, new: Occurrence) -> bool:
    """Return whether one line became a statement of several lines, or the reverse."""
    if not (old.statement and new.statement):
        return False
    has_same_start = old.statement.tokens[:2] == new.statement.tokens[:2]
    return has_same_start and (len(old.statement.lines) == 1) != (len(new.statement.lines) == 1)


def _is_in_its_place(old: Occurrence, new: Occurrence) -> bool:
    """Return whether the hunk replaces line for line, and these two have similar tokens."""
    hunk = new.hunk
    if hunk is None or hunk != old.hunk or len(hunk.old) != len(hunk.new):
        return False
    return _offset(old) == _offset(new) and similarity.has_same_shape(old.text, new.text)
