"""The values of a task's fields, however people type them."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence

from validate_core.api import Field, InputError, Line, did_you_mean, slug, split_code_spans
from validate_plugins.claims.board.model import DROPPED, UNDER_WAY, TaskDependency
from validate_plugins.claims.command_spans import BRACKETS

_STATUSES = ("planned", "ready", *UNDER_WAY, "done", "blocked", "failed", *DROPPED)
#: What boards show for a parent.
_ALIASES = {"in_progress": "running", "pending": "planned"}
STATUS_WORD = re.compile(
    "(?<![a-z])(?:{})(?![a-z])".format("|".join((*_STATUSES, *_ALIASES)).replace("_", r"\\?[ _-]")),
    re.IGNORECASE,
)
_QUALIFIER = re.compile(r"[-_]\w|\?|(?<=ready) for\b", re.IGNORECASE)
_NOTHING = ("", "none", "n-a", "na", "nil", "no", "nothing", "no-dependencies", "无")
_NOT_YET = (
    *("tbd", "todo", "pending", "empty", "none-yet", "not-yet", "not-started", "待填", "待补充"),
    *("to-be-filled", "to-be-filled-in", "to-be-added", "filled-after-completion"),
)
WORD = r"[A-Za-z0-9]+(?:[._-][A-Za-z0-9]+)*"
_LIKE_AN_ID = re.compile(r"[A-Za-z]+[0-9]\w*[._-]\w\S*|[A-Z]+-?[0-9]\S*")
_RANGE = re.compile(r"\s*(?:\.\.+|…|~|～|–|to|through)\s*")
_FRAMEWORK = re.compile(r"(?:Node|Next|Nuxt|Vue|React|Express|Three|Chart|D3)\.js")
_FILE = re.compile(r"[\w.*/@\[\]-]*(?:[\w*]\.(?:[a-z]\w{1,7}|[ch])|(?:Make|Docker)file)|\.\w+")


def is_nothing(text: str) -> bool:
    return slug(BRACKETS.sub("", text)) in _NOTHING or slug(text).startswith("none-")


def is_placeholder(text: str) -> bool:
    return slug(text) in _NOTHING + _NOT_YET or re.fullmatch(r"<[^<>:]*>", text) is not None


def is_filled(field: Field | None) -> bool:
    if field is None:
        return False
    fenced = any(fence.content.strip() for fence in field.fences)
    return fenced or not all(is_placeholder(entry.text) for entry in field.entries)


def first_entry(field: Field | None) -> Line | None:
    return field.entries[0] if field and field.entries else None


def status_in(entry: Line, path: str) -> str:
    text = re.sub(r"^[\W_]+", "", entry.text)
    found = STATUS_WORD.match(text)
    others = found and re.match(r"\W*(\||/|→|->|or\b)\W*(.*)", text[found.end() :])
    # "done-locally" is not done, and "ready for review" is not ready to start.
    is_qualified = found and _QUALIFIER.match(text, found.end())
    if not found or is_qualified or (others and STATUS_WORD.match(others[2])):
        hint = f"give one of {', '.join(_STATUSES)}" if found else did_you_mean(text, _STATUSES)
        raise InputError(f"`{entry.text}` is no status; {hint}", path, entry.line)
    name = slug(found[0]).replace("-", "_")
    return _ALIASES.get(name, name)


def milestone_in(text: str) -> str:
    """ "M1 - Core", "m01" and "Milestone 1" are all M1."""
    text = re.sub(r"^milestone\W*(?=m?[0-9])", "", text.replace("`", "").strip(), flags=re.I)
    if found := re.match(r"m?0*([0-9]+(?:\.[0-9]+)*[a-z]?)(?![a-z0-9])", text, re.IGNORECASE):
        return f"M{found[1].upper()}"
    return "" if is_nothing(text) else slug(re.split(r"\s[-–—]\s|[:：(（]", text)[0]).upper()


def layer_in(entry: Line | None, path: str) -> str | None:
    """Its number, so that "L1 - Core" is "1", or else its name."""
    if entry is None or is_nothing(entry.text) or slug(entry.text) in ("all", "any", *_NOT_YET):
        return None
    if found := re.match(r"\W*(?:layer|l)?\W*([0-9]{1,6})\b(?!\s?[,/+&-]\s?\d)", entry.text, re.I):
        return str(int(found[1]))
    name = BRACKETS.sub("", entry.text)
    if not re.search(r"[0-9,/|]", name):
        return slug(name)
    raise InputError(f"`{entry.text}` is no layer; write one number or name", path, entry.line)


def parent_in(entry: Line | None, ids: Mapping[str, str]) -> str | None:
    """`ids` are the tasks' by their upper case. Other text, such as a title, is no task."""
    word = re.search(WORD, entry.text) if entry else None
    if word is None:
        return None
    is_like_ours = re.match(r"M[0-9]\w*-T", word[0]) is not None
    return ids.get(word[0].upper(), word[0] if is_like_ours else None)


def dependencies_in(
    field: Field | None, ids: Mapping[str, str], members: Mapping[str, Sequence[str]]
) -> Iterator[TaskDependency]:
    """`members` are the tasks that a milestone's id stands for."""
    for entry in field.entries if field else ():
        if not is_nothing(entry.text):
            text = BRACKETS.sub(" ", entry.text).replace("`", "")
            names = list(_named(text, ids, members)) or [entry.text]
            yield from (TaskDependency(name, entry.line) for name in dict.fromkeys(names))


def _named(
    text: str, ids: Mapping[str, str], members: Mapping[str, Sequence[str]]
) -> Iterator[str]:
    last, end, in_remark = None, 0, False
    for word in re.finditer(WORD, text):
        gap, name = text[end : word.start()], ids.get(word[0].upper())
        in_remark = in_remark or bool(end and re.search(r"\s[-–—]\s|[:：—]", gap))
        if name and last and _RANGE.fullmatch(gap):
            order = list(ids.values())
            yield from order[order.index(last) : order.index(name)]
        if name:
            yield name
        elif word[0].upper() in members and not in_remark:
            yield from members[word[0].upper()]
        elif _LIKE_AN_ID.fullmatch(word[0]) and (not in_remark or "-T" in word[0]):
            yield word[0]
        else:
            continue
        last, end = name, word.end()


def files_in(field: Field | None) -> Iterator[str]:
    """A folder ends in a slash."""
    for entry in field.entries if field else ():
        for number, part in enumerate(split_code_spans(entry.text.replace("\\", "/"))):
            is_code = number % 2 == 1
            for word in [part] if is_code else re.findall(r"[\w.*/@-]+", part, re.ASCII):
                name = word.partition(":")[0].rstrip(".")
                is_path = is_code and "/" in name[1:] and name[0] != "/" and " " not in name
                if is_path or (_FILE.fullmatch(name) and not _FRAMEWORK.fullmatch(name)):
                    yield posixpath.normpath(name) + "/" * name.endswith("/")
