"""The spine: which epic is meant, and where its document and its slice's lenses are."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from validate_core.api import Tree, YamlNode, did_you_mean, folder_of, join_path, parse_yaml
from validate_plugins.garura.settings import GaruraSettings, path_inside, read_settings

_ISSUE_REF = re.compile(r"#?\s*([0-9]{1,12})")
_BRANCH_ISSUE = re.compile(r"(?:issues?[-_]?|gh-|#)?([0-9]{1,12})(?:[-_].*)?", re.IGNORECASE)


@dataclass(frozen=True)
class Epic:
    node: YamlNode

    @property
    def ref(self) -> str:
        """Its id as typed, which may be a path."""
        return self.node["id"].text("").strip()

    @property
    def id(self) -> str:
        return last_segment(self.ref)

    @property
    def status(self) -> str:
        return keyword(self.node["status"].text(""))

    @property
    def issue(self) -> int | None:
        ref = self.node["issue_ref"]
        found = not (ref.is_mapping or ref.is_list) and _ISSUE_REF.fullmatch(ref.text("").strip())
        return int(found[1]) if found else None


@dataclass(frozen=True)
class Product:
    """The config and the spine, as one tree has them."""

    root: Path
    settings: GaruraSettings
    spine: YamlNode

    @classmethod
    def read(cls, tree: Tree, root: Path) -> Product:
        settings = read_settings(tree, root)
        return cls(root, settings, parse_yaml(tree.read_typed(settings.spine), settings.spine))

    @property
    def epics(self) -> list[Epic]:
        return epics_in(self.spine)

    def named(self, name: str) -> list[Epic]:
        """The epics with this id; failing that, with its last segment, or with this slug."""
        epics, wanted = self.epics, last_segment(name)
        return (
            [epic for epic in epics if epic.ref == name]
            or [epic for epic in epics if epic.id == wanted]
            or [epic for epic in epics if epic.node["slug"].text("") == wanted]
        )

    def for_branch(self, branch: str) -> list[Epic]:
        for issue in branch_issues(branch):
            if tracking := [epic for epic in self.epics if epic.issue == issue]:
                return [epic for epic in tracking if epic.status == "in_delivery"] or tracking
        return []

    def path(self, node: YamlNode) -> str:
        """A path of the spine's, from the repository root."""
        return path_inside(node, self.root, self.settings.product_os)

    def lens_folder(self, epic: Epic) -> str:
        ref = epic.node["slice_ref"]
        name, typed = last_segment(ref.text()), ref.text().strip()
        slices = [entry for entry in self.spine["slices"].items() if not entry.is_empty]
        ids = [last_segment(entry["id"].text("")) for entry in slices]
        found = [entry for entry, its_id in zip(slices, ids, strict=True) if its_id == name]
        if len(found) > 1:
            found = [entry for entry in found if _is_at(entry, typed)] or found
        if not found:
            raise ref.error(f"the spine has no slice `{name}`; {did_you_mean(name, ids)}")
        if len(found) > 1:
            raise ref.error(f"the slices on lines {_lines(found)} all have the id `{name}`")
        return join_path(folder_of(self.path(found[0]["record"])), f"{name}/lens")


def epics_in(spine: YamlNode) -> list[Epic]:
    return [Epic(node) for node in spine["epics"].items() if not node.is_empty]


def branch_issues(branch: str) -> list[int]:
    """The issue numbers that a branch name may stand for, the likeliest first."""
    found = map(_BRANCH_ISSUE.fullmatch, reversed(branch.split("/")))
    return [int(number[1]) for number in found if number]


def last_segment(ref: str) -> str:
    return ref.strip().replace("\\", "/").rstrip("/").rpartition("/")[2]


def keyword(typed: str) -> str:
    """A status or type as the framework spells it: "In delivery" is `in_delivery`."""
    return re.sub(r"[\s-]+", "_", typed.strip().lower())


def _is_at(entry: YamlNode, ref: str) -> bool:
    """Domains may each have a slice of one name; a `slice_ref` then starts with the domain."""
    domain = ref.partition("/")[0]
    return entry["id"].text() == ref or entry["record"].text("").startswith(f"{domain}/")


def _lines(nodes: Sequence[YamlNode]) -> str:
    return " and ".join(str(node.line) for node in nodes)
