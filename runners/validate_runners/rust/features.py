"""The features that a change's code is behind. A plain `cargo test` never compiles that code."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from validate_core.api import Change, Job, Tree, is_within, join_path, settings, syntax
from validate_runners.rust import attributes, workspaces
from validate_runners.rust.messages import Artifact, Build
from validate_runners.rust.modules import Modules


def missing(job: Job, build: Build, modules: Modules) -> list[str]:
    """Return the features that the changed code needs, and that the build did without."""
    change, tree = job.settings.change, job.settings.tree
    changed = {path for path in change.paths if path.endswith(".rs")}
    found = set()
    for folder in {artifact.folder for artifact in build.artifacts}:
        manifest = workspaces.manifest_of(tree, folder)
        paths = {path for path in changed if is_within(path, folder)}
        is_member = workspaces.root_of(tree, folder) == workspaces.root_of(tree, job.check.cwd)
        if not (paths and is_member and "features" in manifest):
            continue
        artifacts = [each for each in build.artifacts if each.folder == folder]
        enabled = {feature for each in artifacts for feature in each.features}
        needed = set(_of_changed_items(artifacts, paths, enabled, change, modules))
        for source, required in _optional_tests(tree, folder):
            if source in paths or not needed.isdisjoint(required):
                needed.update(required)
        declared = {
            *settings.table(manifest, "features"),
            *settings.table(manifest, "dependencies"),
        }
        package = settings.lookup(manifest, "package", "name")
        # Before the 2021 edition, Cargo refuses the name of the package that it is started in.
        prefix = "" if folder == job.check.cwd else f"{package}/"
        found |= {f"{prefix}{feature}" for feature in (needed & declared) - enabled}
    return sorted(found)


def _of_changed_items(
    artifacts: Sequence[Artifact],
    paths: Collection[str],
    enabled: Collection[str],
    change: Change,
    modules: Modules,
) -> Iterator[str]:
    for root in {each.source for each in artifacts}:
        for path, declarations in modules.files(root):
            if path in paths:
                for item in (*declarations, *_changed_items(path, change)):
                    yield from attributes.features_needed(item, enabled)


def _changed_items(path: str, change: Change) -> Iterator[syntax.Node]:
    """Yield the nodes around each edited line, on both sides, so that a deleted test counts."""
    hunks = [hunk for hunk in change.hunks(path) if not hunk.layout_only]
    sides = (
        (change.tree.read_bytes(path), [hunk.new for hunk in hunks]),
        (change.base_tree.read_bytes(change.old_path(path) or ""), [hunk.old for hunk in hunks]),
    )
    for content, spans in sides:
        lines = {line for span in spans for line in span}
        root = syntax.parse_raw(content, ".rs") if b"feature" in content else None
        pending = [root] if root else []
        while pending:
            node = pending.pop()
            if not lines.isdisjoint(range(syntax.line_of(node), node.end_point[0] + 2)):
                yield node
                pending += syntax.parts(node)


def _optional_tests(tree: Tree, folder: str) -> Iterator[tuple[str, list[str]]]:
    """Yield the file and the `required-features` of each test target that has any."""
    for target in workspaces.manifest_of(tree, folder).get("test", ()):
        if target.get("test", True) and (required := target.get("required-features")):
            yield join_path(folder, target.get("path", f"tests/{target['name']}.rs")), required
