"""Finding the profiles, and reading one with the base that it extends."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from validate_core.api import (
    Document,
    InputError,
    Location,
    Section,
    Tree,
    parse_markdown,
    parse_yaml,
    read_fields,
)
from validate_plugins.claims.builder.blocks import is_placeholder, text_of
from validate_plugins.claims.builder.files import DOMAINS
from validate_plugins.claims.builder.gate_parser import read_gates
from validate_plugins.claims.builder.model import LocatedText, Profile
from validate_plugins.claims.builder.probe_parser import read_checks, read_pitfalls

_METADATA = {
    # Known, so that it isn't taken for a misspelt Profile ID.
    "Profile": (),
    "Profile ID": (),
    "Match Keywords": ("Keywords",),
    "Use When": (),
    "Do Not Use When": ("Don't Use When",),
    "Last Verified": (),
}
_EXTENDS = re.compile(r"^ *extends *:", re.MULTILINE | re.IGNORECASE)
_BODY = ("Verification Commands", "Common Pitfalls", "Local Pitfalls", "Local Overrides")


def profile_paths(root: Path) -> list[str]:
    names = sorted(path.name for path in (root / DOMAINS).glob("*.[mM][dD]"))
    return [f"{DOMAINS}/{n}" for n in names if n.lower() not in ("_template.md", "readme.md")]


def read_profile(tree: Tree, path: str, extended_by: tuple[str, ...] = ()) -> Profile:
    text = tree.read_typed(path)
    document = parse_markdown(text, path)
    base = Profile("", "")
    if link := next(_links(document, text, path), None):
        base = read_profile(
            tree, _base_path(link, tree, (*extended_by, path)), (*extended_by, path)
        )
    elif (local := document.find(*_BODY[2:])) and not _stands_alone(document):
        raise InputError("no YAML block says `extends: <id>`", path, local[0].line)
    overrides = document.find("Local Overrides")

    def is_replaced(*titles: str) -> bool:
        return any(_says_something(found) for each in overrides for found in each.find(*titles))

    inherited = () if is_replaced("Verification Commands") else base.gates
    gates = {gate.number: gate for gate in inherited} | read_gates(document, path, text.split("\n"))
    pitfalls = () if is_replaced("Common Pitfalls", "Pitfalls") else base.pitfalls
    return Profile(
        Path(path).stem,
        path,
        {**base.metadata, **_metadata(document, path)},
        tuple(gate for _, gate in sorted(gates.items()) if gate),
        (*(() if is_replaced("Automated Checks") else base.checks), *read_checks(document, path)),
        (*pitfalls, *read_pitfalls(document, path)),
    )


def _stands_alone(document: Document) -> bool:
    overriding = [s.line for each in document.find("Local Overrides") for s in each.walk()]
    return any(each.line not in overriding for each in document.find(*_BODY[:2]))


def _says_something(section: Section) -> bool:
    written = any(not is_placeholder(line.text) for line in section.lines)
    return bool(written or section.subsections or section.rendered_tables)


def _links(document: Document, text: str, path: str) -> Iterator[LocatedText]:
    """Further down, a block that has `extends` is an example of some tool's settings."""
    body = min((section.line for section in document.find(*_BODY)), default=document.end_line + 1)
    front = re.match(r"---[ \t]*\n((?:[\w #-].*\n)+?)---", text)
    blocks = [(1, front[1])] if front else []
    for section in document.walk():
        is_link = "link" in section.title.lower().split()
        blocks += [(f.line, f.content) for f in section.fences if f.line < body or is_link]
    for line, content in blocks:
        if _EXTENDS.search(content):
            for key, node in parse_yaml("\n" * line + content, path).mapping().items():
                if key.lower() == "extends":
                    yield LocatedText(node.text(), Location(path, node.line))
    for section in document.walk():
        for each in section.lines:
            if each.line < body and (
                found := re.match(r"`?extends: *`?([^\s`]+)", each.text, re.I)
            ):
                yield LocatedText(found[1], Location(path, each.line))


def _base_path(link: LocatedText, tree: Tree, chain: tuple[str, ...]) -> str:
    wanted = f"catalog/{link.text.removeprefix('catalog/').removesuffix('.md')}.md"
    path = None if ".." in wanted else tree.find_typed(wanted, f"framework/{wanted}")
    if path is None:
        raise link.error(f"it extends `{link.text}`, and there is no {wanted}")
    if path in chain:
        raise link.error("profiles extend each other: " + " extends ".join((*chain, path)))
    return path


def _metadata(document: Document, path: str) -> dict[str, LocatedText]:
    titled = document.find("Selection Metadata", *_METADATA)
    labelled = re.compile(rf"\W*({'|'.join(_METADATA)})\W*[:：]", re.IGNORECASE)
    found: dict[str, LocatedText] = {}
    for section in document.walk():
        is_titled = any(section is each for each in titled)
        if is_titled or section.level < 2 or any(labelled.match(x.text) for x in section.lines):
            for label, field in read_fields([Section(0, "", 0), section], _METADATA, path).items():
                found[label] = LocatedText(text_of(field), Location(path, field.head.line))
            for row in (row for table in section.rendered_tables for row in table.all_rows):
                if label_cell := labelled.fullmatch(row.cells[0].rstrip(":") + ":"):
                    label = next(
                        each for each in _METADATA if each.lower() == label_cell[1].lower()
                    )
                    found[label] = LocatedText(row.cells[-1], Location(path, row.line))
    return {label: typed for label, typed in found.items() if not is_placeholder(typed.text)}
