"""The keys of `.garura/core/config.yaml` that a round uses."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from validate_core.api import Tree, YamlNode, join_path, parse_yaml
from validate_plugins.garura import CONFIG


class Switch(NamedTuple):
    on: bool = True
    #: The key that decided it; empty if none is set.
    key: str = ""


_UNSET = Switch()


@dataclass(frozen=True)
class GaruraSettings:
    """Folders are from the repository root."""

    issues: str = ".garura/project/issues"
    product: str = ".garura/product"
    #: The project's own learnings.
    knowledge: str | None = None
    checkpoint: Switch = _UNSET
    evidence: Switch = _UNSET
    platform: str = ""
    #: "owner/name" on that platform.
    project: str = ""

    @property
    def product_os(self) -> str:
        return join_path(self.product, "product-os")

    @property
    def spine(self) -> str:
        return join_path(self.product_os, "_spine.yaml")


def on_disk(root: Path) -> Tree:
    """Reads typed files as they are now, whether or not git ignores them."""
    return Tree.on_disk(root, {})


def read_settings(tree: Tree, root: Path) -> GaruraSettings:
    file = parse_yaml(tree.read_typed(CONFIG), CONFIG, lenient=True)
    if file.is_mapping:
        parts = [_with_entries(file, [entry]) for entry in reversed(file.raw.value)]
    else:
        parts = [file]

    def find(key: str) -> YamlNode:
        """Under a repeated top-level key, the last value that is set."""
        found = (look_up(part, key) for part in parts)
        return next((node for node in found if not node.is_empty), parse_yaml("", CONFIG))

    def switch(*keys: str) -> Switch:
        key = next((key for key in keys if not find(key).is_empty), "")
        return Switch(find(key).flag(True), key) if key else _UNSET

    owner, name, memory, platform = (
        find(key).text("").strip()
        for key in ("github.owner", "github.name", "ltm.project-target", "platform")
    )
    return GaruraSettings(
        issues=path_inside(find("stm.base-path"), root, default=GaruraSettings.issues),
        product=path_inside(find("product.base-path"), root, default=GaruraSettings.product),
        knowledge=join_path(os.path.expanduser(memory), "knowledge") if memory else None,
        checkpoint=switch("gates.plays.validate", "gates.classes.standard", "gates.default"),
        evidence=switch("evidence.plays.validate", "evidence.record"),
        platform=platform,
        project=f"{owner}/{name}" if owner and name else "",
    )


def path_inside(node: YamlNode, root: Path, folder: str = ".", default: str | None = None) -> str:
    """The path that `node` gives from `folder`, as the repository spells it."""
    typed = node.text(default).strip()
    if (path := within(typed.replace("\\", "/"), root, folder)) is None:
        raise node.error(f"{node.label} must be a path inside the repository, not `{typed}`")
    return path


def within(typed: str, root: Path, folder: str = ".") -> str | None:
    """`typed` from the root; None if it leads out of the repository."""
    if "\0" in typed:
        return None
    path = join_path(folder, typed)
    if path.startswith("/"):
        path = os.path.relpath(os.path.realpath(path), root)
    return None if path.split("/")[0] == ".." else path


def _with_entries(mapping: YamlNode, entries: list[object]) -> YamlNode:
    return replace(mapping, raw=type(mapping.raw)(mapping.raw.tag, entries))


def look_up(node: YamlNode, key: str) -> YamlNode:
    """`a.b-c` may be typed nested or with its dots, as `b_c`, and in any letter case."""
    entries = {name.lower().replace("_", "-"): value for name, value in node.mapping().items()}
    first, _, rest = key.partition(".")
    if key not in entries and first in entries:
        return look_up(entries[first], rest)
    return entries.get(key) or parse_yaml("", CONFIG)
