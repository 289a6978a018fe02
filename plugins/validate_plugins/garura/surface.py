"""The epic's surface: the spine's type, the document's target and pages, and `validate.yaml`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from validate_core.api import (
    Finding,
    Section,
    Surface,
    Tree,
    code_spans,
    fingerprint,
    parse_markdown,
    slug,
)
from validate_plugins.garura.run_lens import local_start
from validate_plugins.garura.spine import Epic, Product, keyword

_SERVED = ("web_dashboard", "server_api")
#: The tests measure these, so they need nothing of the epic's document.
_TESTED = ("library", "service_read_model")
_URL = re.compile(r"(?:https?://|\b(?=(?:localhost|127\.0\.0\.1):))[^\s`\"'<>()]+")
_QUOTED = re.compile(r'"([^"]+)"|“([^”]+)”|`([^`]+)`|(?<!\w)[\'‘](.+?)[\'’](?!\w)')
_BLANK = re.compile(r"<[\w -]+>|\.\.\.|…")
_UNQUOTED_COMMAND = re.compile(
    r"(\./\S+|(python[\d.]*|node|bash|sh|java|ruby) (-\S+|\S+\.\w+)|(npm|pnpm|yarn|uv|poetry|go"
    r"|cargo|dotnet) (run|start)|npx \S+|[\w-]+ --?[a-z][\w-]*)( [^,;()]*)?(?<!\.)"
)
_NOTHING = ("", "none", "n-a", "na", "nothing")


class SurfaceField(NamedTuple):
    text: str = ""
    place: str = ""
    #: The entries of a list under it.
    items: tuple[str, ...] = ()


class SurfaceSection(NamedTuple):
    """What stands under `## Surface` in the epic's document."""

    type: SurfaceField = SurfaceField()
    target: SurfaceField = SurfaceField()
    must_open: SurfaceField = SurfaceField()


def surface_of(
    product: Product, epic: Epic, tree: Tree, declared: Surface | None
) -> tuple[Surface, tuple[Finding, ...]]:
    """The surface to measure, and a finding for each other type that a file gives it."""
    described = _surface_section(product, epic, tree)
    in_spine = epic.node["surface_type"]
    types = [
        (keyword(in_spine.text("")), in_spine.place),
        (_type_in(described.type.text), described.type.place),
    ]
    surface_type, place = next((given for given in types if given[0]), types[0])
    if declared:
        types.append((keyword(declared.type), declared.declared_at or "validate.yaml"))
    differing = [given for given in types if surface_type and given[0] not in ("", surface_type)]
    if declared is None or types[-1] in differing:
        declared = Surface(surface_type, declared_at=place)
    pages = _pages(described.must_open) if surface_type in (*_SERVED, "cli") else ()
    needs_start = surface_type in _SERVED and not declared.start
    if needs_start and (start := local_start(tree, product.lens_folder(epic))):
        declared = replace(declared, start=start.command, start_at=start.place)
    surface = replace(
        declared,
        type=surface_type,
        target=declared.target or _target(surface_type, described.target.text),
        must_open=tuple(dict.fromkeys([*declared.must_open, *pages])),
        declared_at=declared.declared_at if surface_type else place,
    )
    return surface, tuple(_mismatch(surface_type, place, *other) for other in differing)


def _surface_section(product: Product, epic: Epic, tree: Tree) -> SurfaceSection:
    doc = epic.node["doc"]
    if doc.is_empty:
        return SurfaceSection()
    if not (path := tree.find_typed(product.path(doc))):
        if keyword(epic.node["surface_type"].text("")) in _TESTED:
            # Safe: the tests measure this type, and need nothing of the document.
            return SurfaceSection()
        raise doc.error(f"the epic's document {product.path(doc)} does not exist")
    document = parse_markdown(tree.read_typed(path), path)
    sections = document.find("Surface", "Surfaces", "User surface")
    # The epic's own title may begin with the word too.
    sections = tuple(found for found in sections if slug(found.title) == "surface") or sections
    fields = dict(reversed([entry for found in sections for entry in _fields(found, path)]))
    return SurfaceSection(
        *(
            next((fields[label] for label in labels if label in fields), SurfaceField())
            for labels in (
                ("type", "surface-type"),
                ("human-run-target", "run-target", "target"),
                ("must-open",),
            )
        )
    )


def _fields(section: Section, path: str) -> Iterator[tuple[str, SurfaceField]]:
    for part in section.walk():
        for bullet in part.bullets:
            items = tuple(child.text for child in bullet.children)
            label = bullet.label or bullet.text
            text = bullet.value if bullet.label else ""
            yield slug(label), SurfaceField(text, f"{path}:{bullet.line}", items)
        for paragraph in part.paragraphs:
            label, _, text = paragraph.text.partition(":")
            yield slug(label), SurfaceField(text.strip(), f"{path}:{paragraph.line}")


def _type_in(text: str) -> str:
    """Without the remark that may follow it, as in "cli (a terminal command)"."""
    return keyword(re.split(r"[(,.;:#—–]| - ", text)[0].strip("`\"' "))


def _target(kind: str, text: str) -> str | None:
    """The address or command in what a person wrote; None if it is only prose."""
    if kind in _SERVED:
        found = _URL.search(re.sub("<port>", "{port}", text, flags=re.IGNORECASE))
        url = found[0].rstrip(".,;:") if found else None
        return url if url is None or "://" in url else f"http://{url}"
    commands = code_spans(text) or ((text,) if _UNQUOTED_COMMAND.fullmatch(text) else ())
    if kind != "cli" or not commands or _BLANK.search(commands[0]):
        return None
    return commands[0].removeprefix("$ ")


def _pages(field: SurfaceField) -> tuple[str, ...]:
    names: list[str] = []
    for text in (field.text, *field.items):
        quoted = ["".join(groups) for groups in _QUOTED.findall(text)]
        # A name with no quotes among quoted ones is still a name; a remark in brackets isn't.
        bare = [part for part in re.split("[,;]", _QUOTED.sub("\0", text)) if "\0" not in part]
        if slug(re.split(r"[(—–]| - ", text)[0]) not in _NOTHING or quoted:
            names += quoted + ([] if quoted and re.search(r"[(—–]", text) else bare)
    return tuple(name for name in (name.strip(" [].") for name in names) if name)


def _mismatch(surface_type: str, type_place: str, other: str, place: str) -> Finding:
    citation = f"this gives the surface the type `{other}`, but {type_place} says `{surface_type}`"
    known = fingerprint("surface-mismatch", surface_type, other, place.rpartition(":")[0])
    advice = f"The epic's type rules: make this `{surface_type}`."
    return Finding("surface-mismatch", "surface", citation, place, known, advice=advice)
