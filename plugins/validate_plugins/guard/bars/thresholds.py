"""The rule `threshold-lowered`: a tool's own threshold that is looser than at the base."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from validate_core.api import Finding, GuardContext, Tree, folder_of, is_within
from validate_plugins.guard.bars.limits import ThresholdValue, limits_in
from validate_plugins.guard.bars.locations import ASK_A_PERSON
from validate_plugins.guard.configs import ConfigEdit, Setting, config_edits, is_config, settings_in
from validate_plugins.guard.findings import suspect_pattern
from validate_plugins.guard.known_tools import family_of


def findings(context: GuardContext) -> list[Finding]:
    """Return a finding for each threshold that the change eases or removes."""
    found: list[Finding] = []
    for edit in context.shared(config_edits):
        is_folder_left = context.change.tree.under(folder_of(edit.file.path))
        if is_folder_left and any(limits_in((*edit.added, *edit.removed))):
            before, after = _by_name(edit.before), _by_name(edit.after)
            for name, old_limits in before.items():
                found += _compare(old_limits, after.get(name, []), edit, context)
            for name in sorted(after.keys() - before.keys()):
                found += _check_new(after[name][-1], edit, context)
    return found


def _compare(
    old_limits: list[ThresholdValue],
    new_limits: list[ThresholdValue],
    edit: ConfigEdit,
    context: GuardContext,
) -> Iterator[Finding]:
    """Compare the limits of one name on both sides: the strictest with the strictest, and so on."""
    if len(new_limits) < len(old_limits):
        new_limits = new_limits + _moved_or_inherited(old_limits[0].name, edit, context)
    new_limits = sorted(new_limits, key=lambda limit: -limit.strictness)
    for rank, old in enumerate(old_limits):
        if new_limits:
            new = new_limits[min(rank, len(new_limits) - 1)]
            if new.strictness < old.strictness:
                yield _finding(old, new, blocks=True)
                return
        elif old.default_strictness < old.strictness and not _asks_nothing(old):
            yield _finding(old, None, blocks=not _may_be_replaced(old, edit, context))
            return


def _check_new(new: ThresholdValue, edit: ConfigEdit, context: GuardContext) -> Iterator[Finding]:
    """Check a limit that its file lacked against the folders above, and the tool's default."""
    if old := _overridden(new, edit, context):
        yield _finding(old, new, blocks=True)
    elif new.strictness < new.default_strictness and _was_in_use(new, edit):
        citation = f"{new.setting} eases {new.name}"
        yield _finding_at(new.setting, citation, (new.name, new.strictness), blocks=True)


def _asks_nothing(limit: ThresholdValue) -> bool:
    return limit.threshold.kind == "floor" and limit.strictness == 0


def _by_name(settings: Sequence[Setting]) -> dict[str, list[ThresholdValue]]:
    found = defaultdict(list)
    for limit in sorted(limits_in(settings), key=lambda limit: -limit.strictness):
        found[limit.name].append(limit)
    return dict(found)


def _nearest(name: str, own_path: str, tree: Tree) -> ThresholdValue | None:
    """Return the limit of that name in the nearest other file in the same folder or above."""
    others = (path for path in tree.files if is_within(own_path, folder_of(path)))
    paths = [path for path in others if path != own_path and is_config(path)]
    for path in sorted(paths, key=lambda path: -path.count("/")):
        for limit in limits_in(settings_in(tree, path) or ()):
            if limit.name == name:
                return limit
    return None


def _moved_or_inherited(name: str, edit: ConfigEdit, context: GuardContext) -> list[ThresholdValue]:
    others = (other for other in context.shared(config_edits) if other is not edit)
    moved = [limit for other in others for limit in limits_in(other.added) if limit.name == name]
    if moved:
        return moved
    inherited = _nearest(name, edit.file.path, context.change.tree)
    return [inherited] if inherited else []


def _overridden(
    new: ThresholdValue, edit: ConfigEdit, context: GuardContext
) -> ThresholdValue | None:
    """Return a stricter limit that governed the same files, and that `new` takes over from."""
    path, base_tree = edit.file.path, context.change.base_tree
    if not path.endswith(new.threshold.overrides_in) or not base_tree.under(new.setting.folder):
        return None
    old = _nearest(new.name, path, base_tree)
    if old is None or any(old.setting in other.removed for other in context.shared(config_edits)):
        return None
    return old if new.strictness < old.strictness else None


def _was_in_use(new: ThresholdValue, edit: ConfigEdit) -> bool:
    """Return whether the file knew the tool before. One that is adopted gently was never strict."""
    name, family = new.tool.name, family_of(new.tool)
    return any(old.family == family or name in f"{old.key} {old.value}" for old in edit.before)


def _may_be_replaced(old: ThresholdValue, edit: ConfigEdit, context: GuardContext) -> bool:
    """Return whether a preset, a variable or another tool may have taken over a removed limit."""
    edits = context.shared(config_edits)
    added = [setting for each in edits for setting in each.added]
    for new in added:
        if new.key == "extends" or (new.key == old.setting.key and "$" in new.value):
            return True
    if any(setting.family == old.setting.family for setting in edit.after):
        return False
    old_families = {setting.family for each in edits for setting in each.before}
    return any(limit.setting.family not in old_families for limit in limits_in(added))


def _finding(old: ThresholdValue, new: ThresholdValue | None, *, blocks: bool) -> Finding:
    citation = f"{old.name} was removed: it was {old.setting}"
    if new:
        citation = f"{old.name} was eased from {old.setting} to {new.setting}"
    content = old.name, old.strictness, new and new.strictness
    return _finding_at((new or old).setting, citation, content, blocks=blocks)


def _finding_at(setting: Setting, citation: str, content: object, *, blocks: bool) -> Finding:
    return suspect_pattern(
        "threshold-lowered", setting.place, citation, content, blocks=blocks, advice=ASK_A_PERSON
    )
