"""The published packages that a workspace asks for."""

from __future__ import annotations

from validate_core.api import Tree
from validate_runners.common.npm.packages import Package, node_packages

_LOCAL = ("workspace:", "file:", "link:", "portal:")


def requested(tree: Tree, root: Package) -> dict[tuple[str, str], Package]:
    """Return each package and range that the workspace installs, with the member that asks."""
    members = [each for each in node_packages(tree) if each.root == root.folder] or [root]
    own_names = {member.name for member in members}
    found = {}
    for member in members:
        for key in ("dependencies", "devDependencies", "optionalDependencies"):
            listed = member.manifest.get(key)
            for name, wish in listed.items() if isinstance(listed, dict) else ():
                if isinstance(wish, str) and name not in own_names and not wish.startswith(_LOCAL):
                    found[name, wish] = member
    return found
