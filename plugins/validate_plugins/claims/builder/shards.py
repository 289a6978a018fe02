"""Shard manifests: every target file in exactly one shard, and every shard done."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from validate_core.api import (
    Document,
    Finding,
    InputError,
    Location,
    Section,
    Table,
    YamlNode,
    code_spans,
    matcher,
    parse_markdown,
    parse_yaml,
    read_fields,
    slug,
)
from validate_plugins.claims.builder.blocks import blocks_in, is_nothing, text_of
from validate_plugins.claims.builder.findings import finding
from validate_plugins.claims.builder.model import LocatedText
from validate_plugins.claims.builder.project import BuilderProject

_TARGETS = ("Target files", "Targets", "Target set", "Target", "Files in scope", "Scope")
_FILES = ("Files", "File", "Target files", "Target file", "Paths", "Path", "Targets", "Scope")
_HEAD = re.compile(r"\W*shard[\s#-]+(?!manifest|plan|status)(\w+)\s*(?:[^\w\s].*|$)", re.I)
_DONE = re.compile(r"(done|completed?|finished|merged|pass(ed)?|verified|yes)(-|$)")


class _ManifestShard(NamedTuple):
    name: str
    files: Sequence[str]
    status: str
    place: Location


class ShardManifest(NamedTuple):
    targets: Sequence[LocatedText]
    shards: Sequence[_ManifestShard]


def manifests_of(
    project: BuilderProject, documents: Mapping[str, Document]
) -> Iterator[ShardManifest]:
    """Sections of the project's documents, and its files in docs/ that are named for shards."""
    for path, document in documents.items():
        inside = 0
        for section in document.walk():
            if (
                section.line > inside
                and re.search(r"(?i)\bshards?\b", section.title)
                and section.level > 1
            ):
                inside, manifest = section.end_line, _in_markdown(section, path)
                if manifest.shards:
                    yield manifest
                elif "manifest" in section.title.lower() and section.tables():
                    raise _unreadable(path, section.line)
    prefix = re.escape(project.document("intent")[: -len("intent.md")])
    own = re.compile(rf"({prefix}|docs/)shards?([-_.]manifest)?\.(md|ya?ml|json)", re.IGNORECASE)
    for path in filter(own.fullmatch, project.tree.files):
        text = project.tree.read_typed(path)
        if path.lower().endswith(".md"):
            manifest = _in_markdown(parse_markdown(text, path), path)
        else:
            manifest = _in_yaml(parse_yaml(text.expandtabs(2), path))
        if manifest.shards:
            yield manifest
        elif not re.fullmatch(r"(?i)docs/shards?\.md", path):
            raise _unreadable(path, 1)


def _unreadable(path: str, line: int) -> InputError:
    return InputError(
        "no shard can be read; write a table `| Shard | Files | Status |`", path, line
    )


def _in_markdown(top: Section, path: str) -> ShardManifest:
    shards = [s for section in top.walk() for table in section.tables() for s in _rows(table)]
    blocks = list(blocks_in(top, _HEAD))
    for block in blocks:
        fields = read_fields(block.sections, {"Files": _FILES[1:], "Status": ()}, path)
        if "Files" in fields:
            files, status = (text_of(fields.get(label)) for label in ("Files", "Status"))
            shards.append(
                _ManifestShard(block.head[1], _paths(files), status, Location(path, block.line))
            )
    targets: list[LocatedText] = []
    for section in top.walk():
        if not any(section.line == block.line for block in blocks):
            labels = {_TARGETS[0]: _TARGETS[1:]}
            for field in read_fields([Section(0, "", 0), section], labels, path).values():
                entries = [(entry.text, entry.line) for entry in field.entries[:1]]
                entries += [(each.text, each.line) for each in field.entries[1:] if each.opens_item]
                entries += [(fence.content, fence.line) for fence in field.fences]
                targets += [
                    LocatedText(p, Location(path, line))
                    for text, line in entries
                    for p in _paths(text)
                ]
    return ShardManifest(targets, shards)


def _rows(table: Table) -> Iterator[_ManifestShard]:
    name, files = table.column("Shard", "Shard ID", "ID"), table.column(*_FILES)
    if name is not None and files is not None:
        for row in table.rows():
            status = row.cell(table.column("Status", "State", "Done"))
            yield _ManifestShard(
                row.cell(name), _paths(row.cell(files)), status, Location(table.name, row.line)
            )


def _paths(text: str) -> list[str]:
    words = re.split(r"[\s,;]+", re.sub(r"\([^()]*\)", "", text))
    plain = [word.rstrip(".") for word in words if re.search(r"/|\*|\.\w|file$", word)]
    return [] if is_nothing(text) else list(code_spans(text)) or plain


def _in_yaml(top: YamlNode) -> ShardManifest:
    listed = [top[key] for key in ("targets", "target_files", "files")] if top.is_mapping else []
    targets = [
        LocatedText(p, Location(top.path, node.line)) for node in listed for p in node.texts()
    ]
    all_shards = top["shards"] if top.is_mapping else top
    numbered = {} if all_shards.is_mapping else dict(enumerate(all_shards.items(), 1))
    shards = []
    for key, node in (numbered or all_shards.mapping()).items():
        name = node["id"].text(node["name"].text(node["shard"].text(str(key))))
        status = node["status"].text("done" if node["done"].flag(False) else "")
        shards.append(
            _ManifestShard(name, node["files"].texts(), status, Location(top.path, node.line))
        )
    return ShardManifest(targets, shards)


def findings_of(manifest: ShardManifest, project: BuilderProject) -> Iterator[Finding]:
    owners: dict[str, _ManifestShard] = {}
    for shard in manifest.shards:
        if is_nothing(shard.name):
            continue
        if not (_DONE.match(slug(shard.status)) or shard.status.strip() in ("✅", "✓", "✔", "[x]")):
            message = f"the shard {shard.name} is not done: {shard.status or 'it has no status'}"
            yield finding("shard-not-done", shard.name, shard.place, message)
        for path in (path for given in shard.files for path in _expanded(given, project)):
            first = owners.setdefault(path, shard)
            if first.name != shard.name:
                message = f"{path} is in two shards: {first.name} and {shard.name}"
                yield finding("shard-overlap", shard.name, shard.place, message)
    unowned = [
        LocatedText(p, s.place) for s in manifest.shards if is_nothing(s.name) for p in s.files
    ]
    for target in (*manifest.targets, *unowned):
        for path in _expanded(target.text, project):
            if path not in owners:
                yield finding(
                    "shard-gap", "shards", target.place, f"the target {path} is in no shard"
                )
    if not manifest.targets:
        # Safe: it claims no set of targets, and each shard that it lists must be done.
        message = "the shard manifest lists no `Target files`, so one that no shard has goes unseen"
        yield finding("shard-note", "shards", manifest.shards[0].place, message, blocks=False)


def _expanded(given: str, project: BuilderProject) -> Sequence[str]:
    """A folder or a pattern stands for its files. A file that was removed stands for itself."""
    name = posixpath.normpath(given.replace("\\", "/"))
    for path in (name, posixpath.normpath(f"{project.cwd}/{name}")):
        if path in project.tree:
            return [path]
        if found := list(filter(matcher([path]), project.tree.files)):
            return found
    return [name]
